package engine

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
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

func (e *Engine) follow(plan project.Plan) (protocol.Timeline, error) {
	if e.document == nil {
		refuse("no document is open")
	}
	start := time.Now()
	e.asked = plan
	if err := e.chooseModule(plan.Module); err != nil {
		return protocol.Timeline{}, err
	}
	if err := e.adopt(plan); err != nil {
		return protocol.Timeline{}, err
	}
	if e.showsDump() {
		return e.document.dump.list(), nil
	}
	for e.canGoOn() && time.Since(start) < slice {
		e.runEntry(plan.Entries[e.entriesRun()])
	}
	timeline := protocol.Timeline{Ready: len(e.timeline.Steps), Done: !e.canGoOn()}
	for i, step := range e.timeline.Steps {
		timeline.Steps = append(timeline.Steps, protocol.Step{Name: step.Name, Entry: i - 1, Changed: step.Changed(),
			Counts: countsOf(step.Diff()), Rewrites: step.Rewrites, Remarks: len(step.Remarks), Fault: faultOf(step.Err)})
	}
	for i := e.entriesRun(); i < len(plan.Entries); i++ {
		timeline.Steps = append(timeline.Steps, protocol.Step{Name: entryName(plan.Entries[i]), Entry: i})
	}
	return timeline, nil
}

// adopt drops the steps that a new plan does not share with the present one. If its input does not parse, all stays.
func (e *Engine) adopt(plan project.Plan) error {
	if e.unread = nil; e.document.dump != nil && !plan.HandOver {
		e.timeline, e.plan = nil, plan
		return nil
	}
	if e.timeline == nil || plan.Input != e.plan.Input || plan.From != e.plan.From {
		program, err := e.input(plan)
		if err == nil {
			e.timeline, e.plan = history.Start(program), plan
		}
		return err
	}
	shared := 0
	for shared < min(e.entriesRun(), len(plan.Entries)) && plan.Entries[shared] == e.plan.Entries[shared] {
		shared++
	}
	if shared < e.entriesRun() {
		e.timeline = e.timeline.Branch(1 + shared)
	}
	e.plan = plan
	return nil
}

func (e *Engine) input(plan project.Plan) (*ir.Program, error) {
	if e.document.dump != nil && plan.Input == "" {
		return e.document.dump.handOver(plan.From), nil
	}
	text := cmp.Or(plan.Input, e.document.Text)
	program, err := syntax.Parse(text)
	if err != nil {
		e.unread = &protocol.Text{Text: text, Fault: faultOf(err)}
	}
	return program, err
}

func (e *Engine) entriesRun() int { return len(e.timeline.Steps) - 1 }

// canGoOn is false after a failed step, unless an edit comes next, which may mend it.
func (e *Engine) canGoOn() bool {
	next := e.entriesRun()
	return next < len(e.plan.Entries) && (e.timeline.Last().Err == nil || e.plan.Entries[next].Pass == "")
}

// runEntry adds exactly one step.
func (e *Engine) runEntry(entry project.Entry) {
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

func entryName(entry project.Entry) string {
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
	if e.showsDump() {
		return e.document.dump.step(i)
	}
	if e.timeline == nil || i < 0 || i >= len(e.timeline.Steps) {
		refuse("step %d has not run", i)
	}
	return e.timeline.Steps[i]
}

func (e *Engine) detailsOf(step *history.Step) *history.Details {
	return e.details.get(step, step.Details)
}

// steps returns the timeline. For a large dump that has not been read whole, that is nil.
func (e *Engine) steps() *history.Timeline {
	if e.showsDump() {
		return e.document.dump.whole
	}
	return e.timeline
}

// allSteps returns the timeline, whatever that costs.
func (e *Engine) allSteps() *history.Timeline {
	if e.step(0); e.showsDump() {
		return e.document.dump.readWhole()
	}
	return e.timeline
}
