// Package graphtest has what the tests of the readers of TensorFlow's files share.
package graphtest

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/core/verify"
)

// Case is what TensorFlow computes for a file.
type Case struct {
	Arguments json.RawMessage
	Results   [][]float64
	Fetches   []string
	Function  string
}

// Must returns a value, or ends the test with the error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Cases returns those of the package's testdata, by the names of their files.
func Cases(t testing.TB) (cases map[string]Case) {
	if err := json.Unmarshal(Must(os.ReadFile("testdata/results.json"))(t), &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

// Unpack returns the files in one of the testdata.
func Unpack(t testing.TB, name string) []read.File {
	text := string(Must(os.ReadFile("testdata/" + name))(t))
	return Must(read.Files(read.File{Name: name, Text: text}))(t).Files
}

// Load returns the valid program of the model among some files, which are told apart as the user's are.
func Load(ends read.Ends, files ...read.File) (*ir.Program, error) {
	contents, err := catalog.Readers()[0].Read(files)
	if err != nil {
		return nil, err
	}
	program, err := contents.Modules[0].Model.Load(ends)
	if err != nil {
		return nil, err
	}
	return program, verify.Program(program)
}

// Transform runs a pipeline.
func Transform(t *testing.T, program *ir.Program, pipeline string) {
	t.Helper()
	if err := Must(pass.Parse(pipeline))(t).Run(program); err != nil {
		t.Fatal(err)
	}
}

// Run returns what a program gives for the case's arguments.
func (c Case) Run(t *testing.T, program *ir.Program) ([]*tensor.Tensor, error) {
	snapshot := program.Freeze()
	arguments := Must(tpu.ParseArguments(snapshot, c.Function, []byte(`{"arguments":`+string(c.Arguments)+`}`)))(t)
	report, err := tpu.Run(t.Context(), snapshot, arguments, tpu.Options{F32: true, Function: c.Function})
	if err != nil {
		return nil, err
	}
	return report.Results, nil
}

// Check holds a program against TensorFlow's results.
func (c Case) Check(t *testing.T, program *ir.Program) {
	t.Helper()
	isClose := func(got, want float64) bool { return math.Abs(got-want) <= 1e-4*max(1, math.Abs(want)) }
	agrees := func(got, want []float64) bool { return slices.EqualFunc(got, want, isClose) }
	numbers := func(x *tensor.Tensor) []float64 { return ir.Map(tensor.Count(x.Len()), x.At) }
	if got := ir.Map(Must(c.Run(t, program))(t), numbers); !slices.EqualFunc(got, c.Results, agrees) {
		t.Errorf("got %v, want %v", got, c.Results)
	}
}

// Exercise does with a model that may be damaged what a user would. Any error is fine, but no panic.
func Exercise(model *read.Model, err error) (isValid bool) {
	if err != nil {
		return false
	}
	program, err := model.Load(read.Ends{})
	if err != nil {
		return false
	}
	isValid = verify.Program(program) == nil
	syntax.Print(program.Root(), syntax.Options{Generic: !isValid})
	if isValid {
		_, _ = graphdef.Export(program, true)
	}
	return isValid
}

// Damaged returns a text cut off at so many places, and as many copies with a few bytes changed.
func Damaged(text string, count int) (copies []string) {
	random := rand.New(rand.NewPCG(1, uint64(len(text))))
	for i := range count {
		changed := []byte(text)
		for range 1 + random.IntN(3) {
			changed[random.IntN(len(changed))] ^= 1 << random.IntN(8)
		}
		copies = append(copies, text[:i*len(text)/count], string(changed))
	}
	return copies
}
