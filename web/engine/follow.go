package engine

import (
	"cmp"
	"time"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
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
	step, err := project.OnePass(c.Pass)
	if err != nil {
		return "", err
	}
	step.Options = c.Options
	_, err = project.OnePass(step.String())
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
	run := e.timeline
	for run.CanGoOn(plan.Entries) && time.Since(start) < slice {
		run.Add(plan.Entries[run.Count()])
	}
	timeline := protocol.Timeline{Ready: len(run.Steps), Done: !run.CanGoOn(plan.Entries)}
	for i, step := range run.Steps {
		timeline.Steps = append(timeline.Steps, protocol.Step{Name: step.Name, Entry: i - 1, Changed: step.Changed(),
			Counts: countsOf(step.Diff()), Rewrites: step.Rewrites, Remarks: len(step.Remarks), Fault: faultOf(step.Err)})
	}
	for i, unplaced := range run.Unplaced {
		if unplaced != nil {
			timeline.Steps[i+1].Unplaced = &protocol.Fault{Message: unplaced.Reason, Op: protocol.ID(unplaced.Op)}
		}
	}
	for i := run.Count(); i < len(plan.Entries); i++ {
		timeline.Steps = append(timeline.Steps, protocol.Step{Name: plan.Entries[i].Title(), Entry: i})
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
			e.timeline, e.plan = project.Start(program), plan
		}
		return err
	}
	e.timeline.Keep(project.Shared(plan.Entries, e.plan.Entries))
	e.plan = plan
	return nil
}

func (e *Engine) input(plan project.Plan) (*ir.Program, error) {
	if e.document.dump != nil && plan.Input == "" {
		return project.HandOver(e.document.dump.step(plan.From).After), nil
	}
	text := cmp.Or(plan.Input, e.document.Text)
	program, err := syntax.Parse(text)
	if err != nil {
		e.unread = &protocol.Text{Text: text, Fault: faultOf(err)}
	}
	return program, err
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
	if e.timeline == nil {
		return nil
	}
	return e.timeline.Timeline
}

// allSteps returns the timeline, whatever that costs.
func (e *Engine) allSteps() *history.Timeline {
	if e.step(0); e.showsDump() {
		return e.document.dump.readWhole()
	}
	return e.timeline.Timeline
}
