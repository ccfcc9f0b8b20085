package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sim"
	"github.com/passlens/passlens/web/protocol"
)

func init() {
	handle(protocol.Stage, (*Engine).stage)
	handle(protocol.Grade, (*Engine).grade)
}

// condition is a key of a lesson's task. Its test says what is amiss, without giving the solution away.
type condition struct {
	key string
	// typed says that it is about an answer that the user gives.
	typed bool
	test  func(e *Engine, attempt protocol.Attempt, wanted string) error
}

var conditions = []condition{
	{"step", false, (*Engine).isAtStep},
	{"rewrite", false, (*Engine).isAtRewrite},
	{"select", false, (*Engine).hasSelected},
	{"has", false, func(e *Engine, _ protocol.Attempt, query string) error { return e.endsWith(query, true) }},
	{"lacks", false, func(e *Engine, _ protocol.Attempt, query string) error { return e.endsWith(query, false) }},
	{"check", false, (*Engine).agreesWithCheck},
	{"count", true, (*Engine).hasCounted},
	{"value", true, (*Engine).hasRead},
	{"result", true, (*Engine).hasRun},
	{"answer", true, func(_ *Engine, attempt protocol.Attempt, answer string) error { return answers(attempt, answer) }},
}

func (e *Engine) grade(attempt protocol.Attempt) (protocol.None, error) {
	for _, c := range conditions {
		if wanted := attempt.Conditions[c.key]; wanted != "" {
			if err := c.test(e, attempt, wanted); err != nil {
				return protocol.None{}, err
			}
		}
	}
	return protocol.None{}, nil
}

func (e *Engine) stage(scene protocol.Scene) (protocol.Place, error) {
	place := protocol.Place{At: protocol.At{Step: e.stepNamed(scene.Step)}}
	if scene.Select != "" {
		place.Op = e.firstMatch(place.At, scene.Select)
	}
	return place, nil
}

// stepNamed takes a number, "last", or the name of a pass, of which it finds the first run that changed the IR.
func (e *Engine) stepNamed(name string) int {
	steps := e.allSteps().Steps
	if number, err := strconv.Atoi(cmp.Or(name, "0")); err == nil {
		e.step(number)
		return number
	}
	if name == "last" {
		return len(steps) - 1
	}
	found := -1
	for i, step := range slices.Backward(steps) {
		if step.Name == name && (found < 0 || step.Changed() || !steps[found].Changed()) {
			found = i
		}
	}
	if found < 0 {
		refuse("no step is named %s; reset the lesson's program", name)
	}
	return found
}

func (e *Engine) matches(at protocol.At, query string) []protocol.ID {
	found, err := e.search(protocol.Query{At: at, Text: query})
	if err != nil {
		refuse("the lesson's search %q: %s", query, err)
	}
	return found.Ops
}

func (e *Engine) firstMatch(at protocol.At, query string) protocol.ID {
	ops := e.matches(at, query)
	if len(ops) == 0 {
		refuse("step %d has no op that matches %q; reset the lesson's program", at.Step, query)
	}
	return ops[0]
}

// subject is the moment that a task's question is about.
func (e *Engine) subject(attempt protocol.Attempt) protocol.At {
	return protocol.At{Step: e.stepNamed(attempt.Conditions["at"])}
}

func unless(holds bool, format string, arguments ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, arguments...)
}

func (e *Engine) isAtStep(attempt protocol.Attempt, name string) error {
	return unless(attempt.Step == e.stepNamed(name), "%s is not the step that is asked for", e.step(attempt.Step).Name)
}

func (e *Engine) isAtRewrite(attempt protocol.Attempt, name string) error {
	detail, _ := e.describe(attempt.At)
	if detail.Rewrite == nil {
		return errors.New("this is a whole step; step into the pass")
	}
	return unless(strings.Contains(detail.Rewrite.Name, name), "%s is not the rewrite that is asked for", detail.Rewrite.Name)
}

// hasSelected also takes an op that the step in view has removed.
func (e *Engine) hasSelected(attempt protocol.Attempt, query string) error {
	m, at := e.moment(attempt.At), attempt.At
	node := m.node(ir.ID(attempt.Op))
	if node == nil {
		return errors.New("no op is selected")
	}
	if m.after.node(node.ID) == nil {
		at = protocol.At{Step: max(0, at.Step-1)}
	}
	return unless(slices.Contains(e.matches(at, query), attempt.Op), "the selected %s is not the op that is asked for", node.Name())
}

func (e *Engine) endsWith(query string, present bool) error {
	last := protocol.At{Step: e.stepNamed("last")}
	if e.step(last.Step).Err != nil {
		return errors.New("the last step has an error")
	}
	return unless(len(e.matches(last, query)) > 0 == present, "the last step's IR is not yet as asked")
}

func (e *Engine) agreesWithCheck(attempt protocol.Attempt, what string) error {
	verdict, err := e.checkSteps(protocol.RunRequest{Choice: e.plan.Inputs})
	switch {
	case err != nil:
		return err
	case verdict.Outcome == protocol.Inconclusive:
		return errors.New("the check is inconclusive: " + verdict.Findings[0])
	case what == "same":
		return unless(verdict.Step == 0, "a step changes the numbers")
	case verdict.Step == 0:
		return errors.New("no step changes the numbers; reset the lesson's program")
	case verdict.Step != attempt.Step:
		return fmt.Errorf("%s is not the first step that changes the numbers", e.step(attempt.Step).Name)
	}
	return unless(what != "op" || verdict.Op == attempt.Op, "the selection is not the first op whose value differs")
}

func (e *Engine) hasCounted(attempt protocol.Attempt, query string) error {
	return answers(attempt, strconv.Itoa(len(e.matches(e.subject(attempt), query))))
}

// hasRead looks for the name among the rows that the inspector shows for an op, and among their fields.
func (e *Engine) hasRead(attempt protocol.Attempt, name string) error {
	at := e.subject(attempt)
	op, _ := e.inspect(protocol.Place{At: at, Op: e.firstMatch(at, attempt.Conditions["of"])})
	rows := op.Attrs
	for _, attr := range op.Attrs {
		rows = append(rows, attr.Fields...)
	}
	for _, result := range op.Results {
		rows = append(append(rows, protocol.Attr{Name: "type", Value: result.Type}), result.Fields...)
	}
	found := slices.IndexFunc(rows, func(row protocol.Attr) bool { return row.Name == name })
	if found < 0 {
		return fmt.Errorf("%s has no %s; reset the lesson's program", op.Name, name)
	}
	return answers(attempt, cmp.Or(rows[found].Value, rows[found].Old))
}

func (e *Engine) hasRun(attempt protocol.Attempt, index string) error {
	i, err := strconv.Atoi(index)
	if report := e.lastRun.report; err == nil && report != nil && 0 <= i && i < len(report.Results) && report.Results[i] != nil {
		return answers(attempt, figure(sim.Summarize(report.Results[i]).Mean))
	}
	return fmt.Errorf("no run has given a result %s yet", index)
}

// answers ignores case, spaces, quotes and an attribute's type, and takes a fraction that is within 1%.
func answers(attempt protocol.Attempt, right string) error {
	plain := func(text string) string {
		text, _, _ = strings.Cut(text, " : ")
		return strings.ToLower(strings.NewReplacer(" ", "", `"`, "", "−", "-").Replace(text))
	}
	given, want := plain(attempt.Answer), plain(right)
	if given == "" {
		return errors.New("give an answer first")
	}
	x, errGiven := strconv.ParseFloat(given, 64)
	y, errWant := strconv.ParseFloat(want, 64)
	near := errGiven == nil && errWant == nil && (x == y || y != math.Trunc(y) && math.Abs(x-y) <= math.Abs(y)/100)
	return unless(given == want || near, "%s is not right", shorten(strings.TrimSpace(attempt.Answer), briefValue))
}
