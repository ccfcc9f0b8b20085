package engine

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// slice is how long one request runs passes, so that the page can show progress and have other requests answered.
const slice = 150 * time.Millisecond

func init() {
	handle(protocol.Follow, (*Engine).follow)
	handle(protocol.Configure, (*Engine).configure)
}

func (*Engine) configure(c protocol.Configuration) (string, error) {
	step, err := onePass(c.Pass)
	if err != nil {
		return "", err
	}
	step.Options = c.Options
	_, err = onePass(step.String())
	return step.String(), err
}

func (e *Engine) follow(plan protocol.Plan) (protocol.Timeline, error) {
	if e.document == nil {
		refuse("no document is open")
	}
	start := time.Now()
	if err := e.adopt(plan); err != nil {
		return protocol.Timeline{}, err
	}
	for e.canGoOn() && time.Since(start) < slice {
		e.runEntry(plan.Entries[e.entriesRun()])
	}
	timeline := protocol.Timeline{Ready: len(e.timeline.Steps), Done: !e.canGoOn()}
	for i, step := range e.timeline.Steps {
		timeline.Steps = append(timeline.Steps, protocol.Step{Name: step.Name, Entry: max(-1, i-e.plan.From-1), Changed: step.Changed(),
			Counts: countsOf(step.Diff()), Rewrites: step.Rewrites, Fault: faultOf(step.Err)})
	}
	for i := e.entriesRun(); i < len(plan.Entries); i++ {
		timeline.Steps = append(timeline.Steps, protocol.Step{Name: entryName(plan.Entries[i]), Entry: i})
	}
	return timeline, nil
}

// adopt drops the steps that a new plan does not share with the present one. If its input does not parse, all stays.
func (e *Engine) adopt(plan protocol.Plan) error {
	plan.From, e.unread = 0, nil
	if e.timeline == nil || plan.Input != e.plan.Input {
		program, err := syntax.Parse(cmp.Or(plan.Input, e.document.Text))
		if err != nil {
			e.unread = &protocol.Text{Text: cmp.Or(plan.Input, e.document.Text), Fault: faultOf(err)}
			return err
		}
		e.timeline, e.plan = history.Start(program), plan
		return nil
	}
	shared := 0
	for shared < min(e.entriesRun(), len(plan.Entries)) && plan.Entries[shared] == e.plan.Entries[shared] {
		shared++
	}
	if shared < e.entriesRun() {
		e.timeline = e.timeline.Branch(plan.From + 1 + shared)
	}
	e.plan = plan
	return nil
}

func (e *Engine) entriesRun() int { return len(e.timeline.Steps) - 1 - e.plan.From }

// canGoOn is false after a failed step, unless an edit comes next, which may mend it.
func (e *Engine) canGoOn() bool {
	next := e.entriesRun()
	return next < len(e.plan.Entries) && (e.timeline.Last().Err == nil || e.plan.Entries[next].Pass == "")
}

// runEntry adds exactly one step.
func (e *Engine) runEntry(entry protocol.Entry) {
	last, count := e.timeline.Last(), len(e.timeline.Steps)
	err := last.Err
	switch {
	case entry.Off:
	case entry.Pass == "":
		err = runEdit(e.timeline, entry.Edit)
	default:
		var step pass.Step
		if step, err = onePass(entry.Pass); err == nil {
			e.timeline.Run(step)
		}
	}
	if len(e.timeline.Steps) == count {
		idle := history.NewStep(entryName(entry), last.After, last.After)
		idle.Err = err
		e.timeline.Steps = append(e.timeline.Steps, idle)
	}
}

func onePass(text string) (pass.Step, error) {
	pipeline, err := pass.Parse(text)
	if err != nil {
		return pass.Step{}, err
	}
	if len(pipeline) != 1 {
		return pass.Step{}, fmt.Errorf("expected one pass, found %q", text)
	}
	return pipeline[0], nil
}

func entryName(entry protocol.Entry) string {
	if entry.Pass == "" {
		return editName(entry.Edit)
	}
	name, _, _ := strings.Cut(entry.Pass, "{")
	return strings.TrimRight(name[strings.LastIndex(name, "(")+1:], ")")
}

func countsOf(diff *history.Diff) protocol.Counts {
	return protocol.Counts{Added: len(diff.Added), Removed: len(diff.Removed), Modified: len(diff.Modified), Moved: len(diff.Moved)}
}

// step refuses the request if there is no such step.
func (e *Engine) step(i int) *history.Step {
	if e.timeline == nil || i < 0 || i >= len(e.timeline.Steps) {
		refuse("step %d has not run", i)
	}
	return e.timeline.Steps[i]
}

func (e *Engine) detailsOf(step *history.Step) *history.Details {
	return e.details.get(step, step.Details)
}
