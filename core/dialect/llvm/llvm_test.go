package llvm_test

import (
	"compress/gzip"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/dialect/dialecttest"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

func TestForms(t *testing.T) {
	dialecttest.Forms(t, "testdata/forms.txtar")
	dialecttest.Forms(t, "testdata/intrinsics.txtar")
}

func TestPrograms(t *testing.T) { dialecttest.Programs(t, "testdata/programs.txtar") }

func TestTypesOfOtherVersionsKeepTheirText(t *testing.T) {
	for _, text := range []string{
		"!llvm.ptr<f32>", "!llvm.i32", "!llvm.vec<4 x ptr>", `!llvm.struct<"list", (ptr<struct<"list">>, i32)>`,
	} {
		if got, err := syntax.ParseType(text); err != nil || got.String() != text {
			t.Errorf("%s: got %s and %v", text, got, err)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	const depth = 2 * syntax.MaxNesting
	text := "!llvm." + strings.Repeat("array<1 x ", depth) + "i8" + strings.Repeat(">", depth)
	if _, err := syntax.ParseType(text); err == nil {
		t.Error("got no error")
	}
}

// recording returns the numbers that machine code printed, and the programs that must print them too.
func recording(t *testing.T, name string) (printed []string, programs []txtar.File) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err == nil && strings.HasSuffix(name, ".gz") {
		data, err = unpack(string(data))
	}
	if err != nil {
		t.Fatal(err)
	}
	files := txtar.Parse(data).Files
	return strings.Fields(string(files[0].Data)), files[1:]
}

func unpack(packed string) ([]byte, error) {
	reader, err := gzip.NewReader(strings.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// prints runs @main, and returns each number that it records.
func prints(text string) (numbers []*tensor.Tensor, err error) {
	program, err := pass.Load(text)
	if err != nil {
		return nil, err
	}
	thread := interp.Start(program.Root(), interp.Options{MaxElements: 1 << 20, MaxIterations: 100})
	main := thread.Symbols.Lookup("main")
	if main == nil {
		return nil, errors.New("there is no @main")
	}
	_, err = thread.Call(main, main, nil)
	for _, record := range thread.Records {
		for i := range record.Tensor.Len() {
			numbers = append(numbers, record.Tensor.Span(i, 1))
		}
	}
	return numbers, err
}

func isPrintedAs(number *tensor.Tensor, word string) bool {
	if !number.Elem.IsFloat() {
		return word == strconv.FormatInt(number.Int(0), 10) || word == strconv.FormatUint(uint64(number.Int(0)), 10)
	}
	got := number.At(0)
	want, err := strconv.ParseFloat(word, 64)
	if strings.HasSuffix(word, "nan") {
		return math.IsNaN(got)
	}
	return err == nil && (got == want || math.Abs(got-want) <= 1e-5*max(1, math.Abs(want)))
}

func TestEachStepPrintsAsMachineCode(t *testing.T) {
	for _, name := range []string{"machine.txtar", "arithmetic.txtar.gz", "memory.txtar.gz"} {
		want, programs := recording(t, name)
		for _, program := range programs {
			t.Run(name+"/"+program.Name, func(t *testing.T) {
				got, err := prints(string(program.Data))
				if err != nil || len(got) != len(want) {
					t.Fatalf("got %d numbers and %v, want %d", len(got), err, len(want))
				}
				for i, number := range got {
					if !isPrintedAs(number, want[i]) {
						t.Errorf("number %d: got %v, want %s", i, number.At(0), want[i])
					}
				}
			})
		}
	}
}

// A changed type or number may leave a program valid. Then its run may fail, but only with an error on an op.
func TestChangedProgramsDoNotPanic(t *testing.T) {
	changeable := regexp.MustCompile(`vector<\w+>|!llvm\.ptr\b|\b(?:[if]\d+|\d+)\b`)
	others := strings.Fields("i1 i64 i128 f32 f80 !llvm.ptr vector<1xi1> vector<3xf32> !llvm.struct<()> 0 1 7 2147483647")
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"machine.txtar", "memory.txtar.gz"} {
		_, programs := recording(t, name)
		text := string(programs[len(programs)-1].Data)
		places := changeable.FindAllStringIndex(text, -1)
		for range 150 {
			place, other := places[random.IntN(len(places))], others[random.IntN(len(others))]
			changed := text[:place[0]] + other + text[place[1]:]
			if random.IntN(2) == 0 {
				changed = strings.ReplaceAll(text, text[place[0]:place[1]], other)
			}
			if _, err := prints(changed); err != nil && !errors.As(err, new(*ir.Error)) {
				t.Errorf("%s for %s: the error has no place: %v", other, text[place[0]:place[1]], err)
			}
		}
	}
}
