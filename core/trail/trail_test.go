package trail_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/trail"
)

// forgetful is a run that parses each step anew, so that no ID lasts. In step n, a.op is called a.op_n; and between
// the steps, unprinted passes put a marker before it.
type forgetful struct {
	history.Timeline
	t *testing.T
}

func (*forgetful) Len() int                  { return 6 }
func (*forgetful) AtHand() *history.Timeline { return nil }

func (*forgetful) Heading(int) history.Heading    { return history.Heading{Changed: true} }
func (f *forgetful) Alone(step int) *history.Step { return f.Step(step) }

func (f *forgetful) Step(step int) *history.Step {
	parse := func(version int) *ir.Snapshot {
		text := "func.func @f(%x: f32) -> f32 {\n"
		for i := range step {
			text += fmt.Sprintf("\"a.marker\"() {n = %d} : () -> ()\n", i)
		}
		text += fmt.Sprintf("%%r = \"a.op_%d\"(%%x) : (f32) -> f32\nreturn %%r : f32\n}", version)
		program, err := syntax.Parse(text)
		if err != nil {
			f.t.Fatal(err)
		}
		return program.Freeze()
	}
	before := parse(max(step-1, 0))
	return match.NewStep("", before, match.Renumber(before, parse(step)))
}

func TestATrailNeedsNoLastingIDs(t *testing.T) {
	catalog.Install()
	run := &forgetful{t: t}
	for _, budget := range []int{0, 1} {
		ops := slices.Collect(run.Step(2).After.Root.Walk())
		followed := trail.Follow(run, 2, ops[len(ops)-2].ID)
		followed.Budget = budget
		for _, step := range []int{5, 0, 3} {
			kin := followed.At(step)
			lead := trail.Nodes(run.Step(step).After, kin.Lead)
			if len(lead) != 1 || lead[0].Name() != fmt.Sprint("a.op_", step) {
				t.Fatalf("with a budget of %d, step %d has %v", budget, step, lead)
			}
			if leaps := budget > 0 && step != 3; kin.Leapt != leaps {
				t.Errorf("with a budget of %d, Leapt is %v at step %d", budget, kin.Leapt, step)
			}
		}
	}
}

func TestEachOpHasItsMaker(t *testing.T) {
	catalog.Install()
	if got, want := trail.Makers(&forgetful{t: t}, 3), []int{0, 0, 1, 2, 3, 3, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
