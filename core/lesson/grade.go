package lesson

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Attempt is the view and the answer with which the user submits a task.
type Attempt struct {
	Desk Desk
	// Step is in view, and Op is selected.
	Step   int
	Op     ir.ID
	Answer string
	// Conditions and Trials are those of the task.
	Conditions map[string]string
	Trials     []Trial
}

// condition is a key of a task. Its test says what is amiss, without giving the solution away.
type condition struct {
	key string
	// typed says that it is about an answer that the user gives.
	typed bool
	test  func(attempt Attempt, wanted string) error
}

var conditions = []condition{
	{"step", false, Attempt.isAtStep},
	{"rewrite", false, Attempt.isAtRewrite},
	{"select", false, Attempt.hasSelected},
	{"script", false, Attempt.passesTrials},
	{"has", false, func(a Attempt, query string) error { return a.endsWith(query, true) }},
	{"lacks", false, func(a Attempt, query string) error { return a.endsWith(query, false) }},
	{"check", false, Attempt.agreesWithCheck},
	{"count", true, Attempt.hasCounted},
	{"value", true, Attempt.hasRead},
	{"result", true, Attempt.hasRun},
	{"answer", true, Attempt.answers},
}

// Grade returns why the attempt does not solve its task, or nil.
func (a Attempt) Grade() error {
	for _, c := range conditions {
		wanted := a.Conditions[c.key]
		if wanted == "" {
			continue
		}
		if err := c.test(a, wanted); err != nil {
			return err
		}
	}
	return nil
}

// subject is the step that the task's question is about.
func (a Attempt) subject() (int, error) { return stepNamed(a.Desk.Steps(), a.Conditions["at"]) }

// stepName names the step in view.
func (a Attempt) stepName() string {
	steps := a.Desk.Steps()
	if a.Step < 0 || a.Step >= len(steps) {
		return "this"
	}
	return steps[a.Step].Name
}

func (a Attempt) isAtStep(name string) error {
	wanted, err := stepNamed(a.Desk.Steps(), name)
	if err != nil {
		return err
	}
	return unless(a.Step == wanted, "%s is not the step that is asked for", a.stepName())
}

func (a Attempt) isAtRewrite(wanted string) error {
	name, inside := a.Desk.Rewrite()
	if !inside {
		return errors.New("this is a whole step; step into the pass")
	}
	return unless(strings.Contains(name, wanted), "%s is not the rewrite that is asked for", name)
}

func (a Attempt) hasSelected(query string) error {
	name, matches, err := a.Desk.Selected(query)
	if err != nil {
		return err
	}
	if name == "" {
		return errors.New("no op is selected")
	}
	return unless(matches, "the selected %s is not the op that is asked for", name)
}

func (a Attempt) endsWith(query string, present bool) error {
	steps := a.Desk.Steps()
	last := len(steps) - 1
	if steps[last].Err != nil {
		return errors.New("the last step has an error")
	}
	ops, err := a.Desk.Search(last, query)
	if err != nil {
		return err
	}
	isPresent := len(ops) > 0
	return unless(isPresent == present, "the last step's IR is not yet as asked")
}

func (a Attempt) agreesWithCheck(what string) error {
	step, op, err := a.Desk.Check()
	switch {
	case err != nil:
		return err
	case what == "same":
		return unless(step == 0, "a step changes the numbers")
	case step == 0:
		return errors.New("no step changes the numbers" + resetHint)
	case step != a.Step:
		return fmt.Errorf("%s is not the first step that changes the numbers", a.stepName())
	}
	return unless(what != "op" || op == a.Op, "the selection is not the first op whose value differs")
}

func (a Attempt) hasCounted(query string) error {
	step, err := a.subject()
	if err != nil {
		return err
	}
	ops, err := a.Desk.Search(step, query)
	if err != nil {
		return err
	}
	return a.answers(strconv.Itoa(len(ops)))
}

func (a Attempt) hasRead(name string) error {
	step, err := a.subject()
	if err != nil {
		return err
	}
	op, err := firstMatch(a.Desk, step, a.Conditions["of"])
	if err != nil {
		return err
	}
	value, found := a.Desk.Inspect(step, op, name)
	if !found {
		return fmt.Errorf("the op that the task is about has no %s"+resetHint, name)
	}
	return a.answers(value)
}

func (a Attempt) hasRun(index string) error {
	i, err := strconv.Atoi(index)
	mean, found := a.Desk.Result(i)
	if err != nil || !found {
		return fmt.Errorf("no run has given a result %s yet", index)
	}
	return a.answers(mean)
}

func (a Attempt) answers(right string) error {
	given, want := plain(a.Answer), plain(right)
	if given == "" {
		return errors.New("give an answer first")
	}
	return unless(given == want || isNear(given, want), "%.200s is not right", strings.TrimSpace(a.Answer))
}

// plain drops case, spaces, quotes and an attribute's type.
func plain(answer string) string {
	answer, _, _ = strings.Cut(answer, " : ")
	answer = strings.NewReplacer(" ", "", `"`, "", "−", "-").Replace(answer)
	return strings.ToLower(answer)
}

// isNear takes an equal number, and for a fraction one that is within 1%.
func isNear(given, want string) bool {
	x, errGiven := strconv.ParseFloat(given, 64)
	y, errWant := strconv.ParseFloat(want, 64)
	if errGiven != nil || errWant != nil {
		return false
	}
	isFraction := y != math.Trunc(y)
	return x == y || isFraction && math.Abs(x-y) <= math.Abs(y)/100
}
