// Package arraytest tests dialects against what mlir-opt and machine code make of the same text. The script record.py
// in this folder writes their answers into the files.
package arraytest

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Forms checks that the two files of an archive, a custom and a generic form, are each printed as the other.
func Forms(t *testing.T, path string) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	check(t, err)
	for _, from := range archive.Files {
		program, err := pass.Load(string(from.Data))
		check(t, err)
		for _, to := range archive.Files {
			got := strings.Split(syntax.Print(program.Root(), syntax.Options{Generic: to.Name == "generic"}), "\n")
			for i, want := range strings.Split(strings.TrimSpace(string(to.Data)), "\n") {
				if i >= len(got) || got[i] != want {
					t.Fatalf("%s as %s: want\n%s\ngot\n%s", from.Name, to.Name, want, got[min(i, len(got)-1)])
				}
			}
		}
	}
}

// Mangled checks that no text makes the parser or the verifier panic which is the custom form in such an archive, less
// one word or bracket, or with one digit changed.
func Mangled(t *testing.T, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	text := string(txtar.Parse(data).Files[0].Data)
	const tries = 400
	for try := range tries {
		at := try * 7919 % len(text)
		end := at + max(strings.IndexAny(text[at:], " ,()[]<>{}\n"), 1)
		_, _ = pass.Load(text[:at] + text[end:])
		if digit := strings.IndexAny(text[at:], "0123456789"); digit >= 0 {
			_, _ = pass.Load(text[:at+digit] + strconv.Itoa(try%7) + text[at+digit+1:])
		}
	}
}

// Programs runs the function @f of each file in an archive. One line ends in "// gives: NUMBERS", which are those that
// it prints and then those of its results, or in "// invalid: WORDS" or "// fails: WORDS" for an error on that line.
func Programs(t *testing.T, path string) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	check(t, err)
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			before, rest, _ := strings.Cut(string(file.Data), "// ")
			line, _, _ := strings.Cut(rest, "\n")
			outcome, want, _ := strings.Cut(line, ": ")
			program, err := pass.Load(string(file.Data))
			var got []float64
			if outcome != "invalid" {
				check(t, err)
				got, err = run(program.Root())
			}
			place := fmt.Sprint(strings.Count(before, "\n")+1, ":")
			switch {
			case outcome == "gives" && (err != nil || !slices.EqualFunc(got, strings.Fields(want), isClose)):
				t.Errorf("got %.6g and the error %v\nwant %s", got, err, want)
			case outcome == "gives":
			case err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), want):
				t.Errorf("got %v, want an error at %s with %q", err, place, want)
			}
		})
	}
}

// isClose allows for the six digits with which machine code prints a float. It prints integers whole.
func isClose(got float64, text string) bool {
	want, err := strconv.ParseFloat(strings.Replace(text, "-nan", "nan", 1), 64)
	if err != nil || got == want || math.IsNaN(got) || math.IsNaN(want) {
		return err == nil && math.IsNaN(got) == math.IsNaN(want)
	}
	return math.Abs(got-want) <= min(1e-5*max(math.Abs(want), 1), 0.5)
}

func run(root *ir.Op) (numbers []float64, err error) {
	fn := root.Body().Last()
	thread := interp.Start(root, interp.Options{MaxIterations: 100})
	var arguments []interp.Value
	for i, t := range ir.TypesOf(fn.Body().Args()) {
		argument := interp.ValueOf(t, sample(i, t))
		if t.IsMemRef() {
			if argument.Object, err = thread.Space.BufferOf(interp.Static, sample(i, t)); err != nil {
				return nil, err
			}
		}
		arguments = append(arguments, argument)
	}
	results, err := thread.Call(fn, fn, arguments)
	outputs := ir.Map(thread.Records, func(record interp.Record) *tensor.Tensor { return record.Tensor })
	for i, result := range results {
		outputs = append(outputs, interp.TensorOf(fn.Body().Last().Operand(i).Type(), result))
	}
	for _, output := range outputs {
		for at := range output.Len() {
			numbers = append(numbers, output.At(at))
		}
	}
	return numbers, err
}

// sample returns the numbers that record.py gives to an argument.
func sample(argument int, t *ir.Type) *tensor.Tensor {
	values := make([]float64, ir.Product(t.Shape()))
	for i := range values {
		values[i] = float64((7*i+3*argument+i*i/3)%13 - 6)
		if t.Elem().IsFloat() {
			values[i] /= 4
		} else if t.Elem() == ir.I1 {
			values[i] = min(max(values[i], 0), 1)
		}
	}
	return tensor.Of(t.Elem(), t.Shape(), values...)
}
