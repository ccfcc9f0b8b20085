package lesson

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// Trial is a program on which a task tries the learner's script.
type Trial struct {
	Title, Text string
	Expected    []Expectation
}

// Expectation is how many ops of a name the script must leave, perhaps only of those directly inside ops of another.
type Expectation struct {
	Count      int
	Op, Inside string
}

// TrialError says how a script has failed on a trial.
type TrialError struct {
	// Index is that of the trial in its task.
	Index int
	error
}

const expectMark = "// expect:"

var expectation = regexp.MustCompile(`^(\d{1,9}) (\S+\.\S+)(?: in (\S+\.\S+))?$`)

// readTrial takes the lines of a block that begins on the line after another.
func readTrial(title string, lines []string, opening int) (Trial, error) {
	trial := Trial{Title: title}
	for i, line := range lines {
		list, isExpectation := strings.CutPrefix(strings.TrimSpace(line), expectMark)
		if !isExpectation {
			trial.Text += line + "\n"
			continue
		}
		for item := range strings.SplitSeq(list, ",") {
			parts := expectation.FindStringSubmatch(strings.Join(strings.Fields(item), " "))
			if parts == nil {
				return trial, faultAt(opening+1+i, "expected a count and an op, as in \"0 arith.muli in scf.for\"")
			}
			count, _ := strconv.Atoi(parts[1]) // nine digits fit
			trial.Expected = append(trial.Expected, Expectation{count, parts[2], parts[3]})
		}
	}
	// The expectations are comments, so with them the lines are those of the file.
	_, err := pass.Load(strings.Join(lines, "\n"))
	if fault, is := errors.AsType[*ir.Error](err); is {
		return trial, faultAt(opening+int(fault.Line), "in the trial: %s", fault.Message)
	}
	return trial, err
}

func (a Attempt) passesTrials(name string) error {
	script := a.Desk.Script(name)
	if script == nil {
		return fmt.Errorf("the pipeline has no script %s"+resetHint, name)
	}
	for i, trial := range a.Trials {
		if err := trial.judge(script); err != nil {
			return &TrialError{i, fmt.Errorf("on “%s”, %w", trial.Title, err)}
		}
	}
	return nil
}

// judge looks at the numbers first, since a wrong result matters more than a missed chance.
func (t Trial) judge(script *pass.Pass) error {
	program, err := pass.Load(t.Text)
	if err != nil {
		return err
	}
	timeline := history.Start(program)
	timeline.Run(pass.Step{Pass: script})
	step := timeline.Last()
	if step.Err != nil {
		return errors.New(step.Fault().Message)
	}
	if step.Changed() {
		if err := keepsNumbers(timeline); err != nil {
			return err
		}
	}
	for _, expected := range t.Expected {
		if count := expected.countIn(step.After.Root); count != expected.Count {
			return fmt.Errorf("the script leaves %d %s, where there should be %d", count, expected.what(), expected.Count)
		}
	}
	return nil
}

func keepsNumbers(timeline *history.Timeline) error {
	verdict, err := check.Steps(context.Background(), timeline, check.Options{})
	switch {
	case err != nil:
		return err
	case verdict.Outcome == check.Inconclusive:
		return errors.New("the numbers cannot be compared: " + verdict.Reason)
	case verdict.Rewrite > 0:
		return fmt.Errorf("“%s” changes the numbers: %s", verdict.RewriteName, verdict.Reason)
	}
	return unless(verdict.Outcome == check.Same, "the script changes the numbers: %s", verdict.Reason)
}

func (e Expectation) what() string {
	if e.Inside == "" {
		return e.Op
	}
	return e.Op + " in " + e.Inside
}

func (e Expectation) countIn(root *ir.Node) (count int) {
	for parent := range root.Walk() {
		for op := range parent.Children() {
			if op.Name() == e.Op && (e.Inside == "" || parent.Name() == e.Inside) {
				count++
			}
		}
	}
	return count
}
