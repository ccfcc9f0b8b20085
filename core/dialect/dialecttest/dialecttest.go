// Package dialecttest holds the specs of a dialect against what mlir-opt printed, and what machine code computed.
package dialecttest

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

func files(t *testing.T, path string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

// Forms checks an archive of one program as mlir-opt prints it, first in custom form and then in generic form. Each
// must print as both, and damage to it must cause no panic.
func Forms(t *testing.T, path string) {
	t.Helper()
	forms := files(t, path)
	for _, from := range forms {
		program, err := pass.Load(string(from.Data))
		if err != nil {
			t.Fatalf("%s: %v", from.Name, err)
		}
		for i, to := range forms {
			got := syntax.Print(program.Root(), syntax.Options{Generic: i > 0})
			if difference := cmp.Diff(string(to.Data), got); difference != "" {
				t.Errorf("from %s to %s:\n%s", from.Name, to.Name, difference)
			}
		}
		damaged(string(from.Data))
	}
}

// damaged reads a text with each of its words left out in turn, and prints what is still valid.
func damaged(text string) {
	words := strings.SplitAfter(text, " ")
	start := 0
	for _, word := range words {
		if strings.TrimSpace(word) != "" {
			if program, err := pass.Load(text[:start] + text[start+len(word):]); err == nil {
				syntax.Print(program.Root(), syntax.Options{})
			}
		}
		start += len(word)
	}
}

// Programs checks an archive of programs, each with one of these comments:
//
//	// gives: NUMBERS    its last function returns these scalars, to six digits
//	// refused: WORDS    it is not valid, for a fault in this line
//	// fails: WORDS      it is valid, and a run fails in this line
func Programs(t *testing.T, path string) {
	t.Helper()
	for _, file := range files(t, path) {
		t.Run(file.Name, func(t *testing.T) { checkProgram(t, string(file.Data)) })
	}
}

func checkProgram(t *testing.T, text string) {
	before, rest, _ := strings.Cut(text, "// ")
	comment, _, _ := strings.Cut(rest, "\n")
	outcome, want, _ := strings.Cut(comment, ": ")
	program, err := pass.Load(text)
	var got []float64
	if outcome != "refused" {
		if err != nil {
			t.Fatal(err)
		}
		got, err = run(program)
	}
	place := fmt.Sprint(strings.Count(before, "\n")+1, ":")
	switch {
	case outcome == "gives" && (err != nil || !areClose(got, strings.Fields(want))):
		t.Errorf("got %v and %v, want %s", got, err, want)
	case outcome == "gives":
	case err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), want):
		t.Errorf("got %v, want an error at %s with %q", err, place, want)
	}
}

func run(program *ir.Program) (numbers []float64, err error) {
	fn := program.Root().Body().Last()
	results, err := interp.Start(program.Root(), interp.Options{MaxIterations: 100}).Call(fn, fn, nil)
	for i, result := range results {
		switch t := fn.Attr("function_type").Type().Results()[i]; {
		case t.IsFloat():
			numbers = append(numbers, result.Float())
		case t == ir.I1:
			numbers = append(numbers, float64(result.Bits&1))
		default:
			numbers = append(numbers, float64(result.Int()))
		}
	}
	return numbers, err
}

func areClose(got []float64, want []string) bool {
	for i, word := range want {
		number, err := strconv.ParseFloat(word, 64)
		if err != nil || i >= len(got) {
			return false
		}
		tolerance := 1e-5 * math.Abs(number)
		if !strings.Contains(word, ".") {
			tolerance = 0
		}
		if fmt.Sprint(got[i]) != fmt.Sprint(number) && !(math.Abs(got[i]-number) <= tolerance) {
			return false
		}
	}
	return len(got) == len(want)
}
