package tflite

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/core/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mustLoad(t *testing.T, file string) *ir.Program {
	t.Helper()
	model, err := Open(read.File{Text: file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	program := must(model.Load(read.Ends{}))
	if err := verify.Op(program.Root()); err != nil {
		t.Fatal(err)
	}
	return program
}

// recorded returns the files that testdata/record.py wrote, by their paths less the extension.
func recorded() map[string]string {
	files := map[string]string{}
	for _, path := range must(filepath.Glob("testdata/*.tflite")) {
		files[strings.TrimSuffix(path, ".tflite")] = string(must(os.ReadFile(path)))
	}
	return files
}

func TestModelsAgainstTensorFlow(t *testing.T) {
	for name, file := range recorded() {
		t.Run(filepath.Base(name), func(t *testing.T) {
			var want struct {
				Ops       []string
				Results   [][]float64
				Tolerance float64
			}
			answer := must(os.ReadFile(name + ".json"))
			if err := json.Unmarshal(answer, &want); err != nil {
				t.Fatal(err)
			}
			program := mustLoad(t, file)
			var ops []string
			for op := range program.Root().Walk() {
				if op.Dialect() != "builtin" && op.Dialect() != "func" {
					ops = append(ops, op.Name())
				}
			}
			if difference := cmp.Diff(want.Ops, ops); difference != "" {
				t.Errorf("the ops differ:\n%s", difference)
			}
			snapshot := program.Freeze()
			report, err := tpu.Run(t.Context(), snapshot, must(tpu.ParseArguments(snapshot, "", answer)), tpu.Options{F32: true})
			if err != nil || len(report.Results) != len(want.Results) {
				t.Fatalf("the run fails, or has other results: %v", err)
			}
			for k, result := range report.Results {
				got := make([]float64, result.Len())
				for i := range got {
					got[i] = result.At(int64(i))
				}
				if !slices.EqualFunc(got, want.Results[k], func(a, b float64) bool { return math.Abs(a-b) <= want.Tolerance }) {
					t.Errorf("result %d is %v, want %v", k, got, want.Results[k])
				}
			}
			if _, err := tpu.Estimate(snapshot, tpu.Options{}); err != nil {
				t.Errorf("it has no estimate: %v", err)
			}
		})
	}
}

func TestNamesAndSignature(t *testing.T) {
	root := mustLoad(t, recorded()["testdata/small"]).Root()
	if name := root.Find("tfl.max_pool_2d")[0].Loc().Name(); name != "features/MaxPool2d" {
		t.Errorf("the pooling is called %q", name)
	}
	text := syntax.Print(root, syntax.Options{})
	for _, want := range []string{`@main(`, `path = ["x"]`, `path = ["output_0"]`, `names = ["serving_default"]`} {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in\n%s", want, text)
		}
	}
}

// padded is a file whose start is followed by bytes that are made up when they are read.
type padded string

func (p padded) ReadAt(out []byte, at int64) (int, error) {
	for i := range out {
		out[i] = byte((at + int64(i)) >> 4)
	}
	copy(out, p[min(at, int64(len(p))):])
	return len(out), nil
}

func TestWeightsStayInTheFile(t *testing.T) {
	const offset, count = 5 << 30, 8 << 20
	long := fields{tensorShape: int32s{count}}
	buffers := parts{fields{}, fields{bufferOffset: inline(offset), bufferSize: inline(4 * count)}}
	start := oneOp("ADD", nil, long, long.with(tensorBuffer, inline(1)), long).with(modelBuffers, buffers).file()

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	model := must(Open(read.File{Large: io.NewSectionReader(padded(start), 0, offset+4*count)}, nil))
	program := must(model.Load(read.Ends{}))
	must(tpu.Estimate(program.Freeze(), tpu.Options{}))
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > count {
		t.Errorf("%d bytes of weights took %d of memory", 4*count, taken)
	}
	if got := program.Root().Find(plainConstant)[0].Attr("value").Raw()[16:20]; got != "\x01\x01\x01\x01" {
		t.Errorf("the fifth weight has the bytes %q", got)
	}
}

// checkAnyBytes wants a fault, or else a program that can be verified and printed.
func checkAnyBytes(t *testing.T, file string) {
	model, err := Open(read.File{Text: file}, nil)
	if err != nil {
		if _, isFault := errors.AsType[*read.Fault](err); !isFault {
			t.Fatalf("the error %v does not say where", err)
		}
		return
	}
	root := must(model.Load(read.Ends{})).Root()
	text := syntax.Print(root, syntax.Options{Generic: verify.Op(root) != nil, Locations: true})
	if _, err := syntax.Parse(text); err != nil && !strings.Contains(text, "!quant.uniform<i64") {
		t.Fatalf("its text cannot be read: %v\n%s", err, text)
	}
}

func TestCutAndDamagedFiles(t *testing.T) {
	for _, file := range recorded() {
		random := rand.New(rand.NewPCG(1, uint64(len(file))))
		for size := range len(file) {
			checkAnyBytes(t, file[:size])
		}
		for range 200 {
			damaged := []byte(file)
			for range 1 + random.IntN(3) {
				damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			}
			checkAnyBytes(t, string(damaged))
		}
	}
}

func FuzzLite(f *testing.F) {
	for _, file := range recorded() {
		f.Add(file)
	}
	for _, seed := range append(validFiles(), corruptFiles()...) {
		f.Add(seed.model.file())
	}
	f.Fuzz(checkAnyBytes)
}
