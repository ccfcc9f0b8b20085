package passes

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/pass"
)

func TestTheSolverTellsHowTheLatticeSettles(t *testing.T) {
	program, err := pass.Load(`
func.func @f(%again: i1) {
  %one = arith.constant 1 : i32
  cf.br ^loop(%one : i32)
^loop(%x: i32):
  %next = arith.addi %one, %x : i32
  cf.cond_br %again, ^loop(%next : i32), ^done
^done:
  return
}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	before := program.Changes()
	analysis.PropagateConstants(program.Root().Body().First(), func(f analysis.Finding) {
		what := "reaches a block"
		if f.Value != nil {
			what = [...]string{"", fmt.Sprint("gives ", f.Lattice.Value.Int()), "makes a value vary"}[f.Lattice.Level]
		}
		got = append(got, f.Cause.Name()+" "+what)
	})
	want := []string{
		"func.func reaches a block", "func.func makes a value vary", "arith.constant gives 1",
		"cf.br reaches a block", "cf.br gives 1", "arith.addi gives 2",
		"cf.cond_br makes a value vary", "cf.cond_br reaches a block", "arith.addi makes a value vary",
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
	if program.Changes() != before {
		t.Error("the solver changed the program")
	}
}
