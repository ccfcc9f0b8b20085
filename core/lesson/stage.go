package lesson

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// Desk is the debugger as the user has it, which scenes and tasks are about.
type Desk interface {
	// Steps returns all steps. There is at least one.
	Steps() []*history.Step
	// Search returns the ops of a step that the search box finds.
	Search(step int, query string) ([]ir.ID, error)
	// Inspect returns what the inspector shows under a name for an op.
	Inspect(step int, op ir.ID, name string) (value string, found bool)
	// Rewrite names the rewrite in view. It returns false if the view is of a whole step.
	Rewrite() (name string, inside bool)
	// Selected names the selected op, and says whether a search finds it. The name is "" if none is selected.
	Selected(query string) (name string, matches bool, err error)
	// Check runs all steps, and returns the first step and op whose numbers differ. The step is 0 if none does.
	Check() (step int, op ir.ID, err error)
	// Script returns the pipeline's script of a name, or nil.
	Script(name string) *pass.Pass
	// Result returns the mean of a result of the last run, as the page shows it.
	Result(index int) (mean string, found bool)
}

// resetHint ends the errors that may come from the user's changes to the program.
const resetHint = "; reset the lesson's program"

// Stage finds the step and the op that a scene names. The op is 0 if it selects none.
func Stage(desk Desk, scene Scene) (step int, op ir.ID, err error) {
	step, err = stepNamed(desk.Steps(), scene.Step)
	if err != nil || scene.Select == "" {
		return step, 0, err
	}
	op, err = firstMatch(desk, step, scene.Select)
	return step, op, err
}

// stepNamed takes a number, "last", or the name of a pass, of which it finds the first run that changed the IR.
func stepNamed(steps []*history.Step, name string) (int, error) {
	if name == "last" {
		return len(steps) - 1, nil
	}
	if number, err := strconv.Atoi(cmp.Or(name, "0")); err == nil {
		return number, unless(0 <= number && number < len(steps), "step %d has not run", number)
	}
	found := slices.IndexFunc(steps, func(step *history.Step) bool { return step.Name == name && step.Changed() })
	if found < 0 {
		found = slices.IndexFunc(steps, func(step *history.Step) bool { return step.Name == name })
	}
	return found, unless(found >= 0, "no step is named %s"+resetHint, name)
}

func firstMatch(desk Desk, step int, query string) (ir.ID, error) {
	ops, err := desk.Search(step, query)
	if err != nil {
		return 0, err
	}
	if len(ops) == 0 {
		return 0, fmt.Errorf("step %d has no op that matches %q"+resetHint, step, query)
	}
	return ops[0], nil
}

func unless(holds bool, message string, arguments ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(message, arguments...)
}
