package bytecode_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/bytecode"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileOf(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func samples() []string { return ir.Map(must(filepath.Glob("testdata/*.mlirbc")), filepath.Base) }

func load(data string) (*ir.Program, error) {
	model, err := bytecode.Open(read.File{Text: data}, nil)
	if err != nil {
		return nil, err
	}
	return model.Load(read.Ends{})
}

func TestAFileIsTheProgramThatItsWriterReads(t *testing.T) {
	for _, name := range samples() {
		stem, _, _ := strings.Cut(name, ".")
		options, reference := syntax.Options{Generic: true, Locations: true, InlineLocations: true}, stem+".txt"
		switch stem {
		case "foreign":
			continue
		case "tensorflow":
			options.Locations, reference = false, stem+".mlir"
		}
		program, want := must(load(fileOf(name))), must(syntax.ParseDump(fileOf(reference)))
		if err := verify.Program(program); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if diff := cmp.Diff(syntax.Print(want.Root(), options), syntax.Print(program.Root(), options)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEachLoadIsANewCopy(t *testing.T) {
	model := must(bytecode.Open(read.File{Text: fileOf("hlo.v6.mlirbc")}, nil))
	first := must(model.Load(read.Ends{})).Root()
	want := syntax.Print(first, syntax.Options{})
	first.Body().First().Erase()
	if got := syntax.Print(must(model.Load(read.Ends{})).Root(), syntax.Options{}); got != want {
		t.Errorf("the second copy is\n%s", got)
	}
}

func TestWhatIsNotKnownKeepsItsBytes(t *testing.T) {
	text := syntax.Print(must(load(fileOf("foreign.v6.mlirbc"))).Root(), syntax.Options{})
	wanted := []string{`"complex.add"(%arg0, %arg0) <{passlens.undecoded = "0x`, `!passlens.bytecode<"quant", "0x0D`}
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in\n%s", want, text)
		}
	}
	if again := syntax.Print(must(syntax.Parse(text)).Root(), syntax.Options{}); again != text {
		t.Errorf("the text\n%s\nreads as\n%s", text, again)
	}
}

func TestPropertiesOfAnotherVersionAreNotGuessed(t *testing.T) {
	// Under this name of the same length, the properties of a comparison fit no layout.
	program := must(load(strings.Replace(fileOf("upstream.v6.mlirbc"), "cmpi\x00", "addi\x00", 1)))
	text := syntax.Print(program.Root(), syntax.Options{})
	if !strings.Contains(text, `"arith.addi"(`) || !strings.Contains(text, "passlens.undecoded") {
		t.Errorf("got\n%s", text)
	}
	if err := verify.Program(must(syntax.Parse(text))); err != nil {
		t.Error(err)
	}
}

func TestOnlyAnExportedFunctionIsTakenForOne(t *testing.T) {
	for _, name := range append(samples(), "hlo.mlir") {
		if got := read.IsExported(name, fileOf(name)); got != (name == "exported.jax.mlirbc") {
			t.Errorf("%s: %v", name, got)
		}
	}
}

// survive checks that some bytes give a fault within them, or a program whose text can be read again.
func survive(t *testing.T, data string) (isRead bool) {
	t.Helper()
	program, err := load(data)
	if err != nil {
		fault, isFault := errors.AsType[*read.Fault](err)
		if !isFault || fault.Offset < 0 || fault.Offset > int64(len(data)) {
			t.Fatalf("%v has no place in %q", err, data)
		}
		return false
	}
	isValid := verify.Program(program) == nil
	for _, generic := range []bool{true, !isValid} {
		text := syntax.Print(program.Root(), syntax.Options{Generic: generic, Locations: true})
		if _, err := syntax.ParseDump(text); isValid && generic && err != nil {
			t.Fatalf("%v in what was printed of %q:\n%s", err, data, text)
		}
	}
	return true
}

func TestAFileThatIsCutOffIsAFault(t *testing.T) {
	for _, name := range []string{"upstream.v0.mlirbc", "upstream.v6.mlirbc", "portable_hlo.1.17.0.mlirbc"} {
		data := fileOf(name)
		for size := range len(data) {
			if survive(t, data[:size]) {
				t.Errorf("%d bytes of %s are read", size, name)
			}
		}
	}
}

func TestChangedBytesGiveAFaultOrAProgram(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range samples() {
		original := fileOf(name)
		for range 300 {
			data := []byte(original)
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			survive(t, string(data))
		}
	}
}

func FuzzBytecode(f *testing.F) {
	for _, name := range samples() {
		f.Add(fileOf(name))
	}
	f.Fuzz(func(t *testing.T, data string) { survive(t, data) })
}
