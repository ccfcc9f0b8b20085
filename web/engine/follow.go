package engine

import (
	"time"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// slice is how long one request runs passes, so that the page can show progress and have other requests answered.
const slice = 150 * time.Millisecond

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
	start := time.Now()
	e.asked = plan
	if err := e.chooseModule(plan.Module); err != nil {
		return protocol.Timeline{}, err
	}
	e.unread = nil
	run := e.run()
	if err := run.Adopt(plan); err != nil {
		e.unread = &protocol.Text{Text: run.Text(plan), Fault: faultOf(err)}
		return protocol.Timeline{}, err
	}
	for !run.Done() && time.Since(start) < slice {
		run.Advance()
	}
	timeline := timelineOf(run)
	if timeline.Unread {
		timeline.Uncounted, timeline.Huge = e.uncounted(), run.Size() > maxWholeBytes
		for i, row := range e.counted {
			timeline.Steps[i] = row
		}
	}
	if cutOff := e.document.contents.CutOff; cutOff != nil {
		timeline.Caveats = append(timeline.Caveats, cutOff.Error())
	}
	return timeline, nil
}

func timelineOf(run *project.Session) protocol.Timeline {
	timeline := protocol.Timeline{Ready: run.Len(), Done: run.Done(), Unread: run.AtHand() == nil}
	for i := range run.Len() {
		var step *history.Step
		if i == 0 || !timeline.Unread {
			step = run.Step(i)
		}
		timeline.Steps = append(timeline.Steps, stepRow(run, i, step))
	}
	for i, entry := range run.Entries() {
		if i+1 == len(timeline.Steps) {
			timeline.Steps = append(timeline.Steps, protocol.Step{Name: entry.Title()})
		}
		timeline.Steps[i+1].Entry = i
	}
	if run.Caveat() != "" {
		timeline.Caveats = []string{run.Caveat()}
	}
	return timeline
}

// stepRow takes nil for a step that has not been read.
func stepRow(run *project.Session, i int, step *history.Step) protocol.Step {
	heading := run.Heading(i)
	row := protocol.Step{
		Name: heading.Name, Entry: -1, Changed: heading.Changed,
		Group: heading.Group, InnerGroup: heading.InnerGroup,
		Function: heading.Function, Nested: heading.Nested, Note: heading.Note, Ours: heading.Against != nil,
	}
	if step != nil {
		row.Counts, row.Fault = countsOf(step.Diff()), faultOfStep(step)
		row.Rewrites, row.Remarks = step.Rewrites, len(step.Remarks)
		row.Dialects = step.Dialects()
		for _, note := range history.Strangers(step, i) {
			row.Strangers = append(row.Strangers, protocol.Fault{Message: note.Text, Op: protocol.ID(note.Op)})
		}
	}
	addSaid(&row, heading.Said)
	if row.Fault == nil && heading.Problem != "" {
		row.Fault = &protocol.Fault{Message: heading.Problem}
	}
	if unplaced := run.Unplaced(i); unplaced != nil {
		row.Unplaced = &protocol.Fault{Message: unplaced.Reason, Op: protocol.ID(unplaced.Op)}
	}
	return row
}

// faultOfStep gives a line only if that is one of the input. The page does not show a compiler's files.
func faultOfStep(step *history.Step) *protocol.Fault {
	fault := faultOf(step.Err)
	if fault == nil || step.Printed == nil {
		return fault
	}
	return &protocol.Fault{Message: step.Problem(), Op: fault.Op}
}

func (e *Engine) readWhole(protocol.None) (protocol.None, error) {
	e.allSteps()
	return protocol.None{}, nil
}

func countsOf(diff *history.Diff) protocol.Counts {
	return protocol.Counts{Added: len(diff.Added), Removed: len(diff.Removed), Modified: len(diff.Modified), Moved: len(diff.Moved)}
}

// step refuses the request if there is no such step.
func (e *Engine) step(i int) *history.Step {
	if i < 0 || i >= e.run().Len() {
		refuse("step %d has not run", i)
	}
	return e.run().Step(i)
}

// maxWholeBytes is the size of the largest dump whose steps fit in the page's memory all at once.
const maxWholeBytes = 512 << 20

// allSteps returns the timeline, whatever that costs. It refuses the request if that has no step, or cannot be held.
func (e *Engine) allSteps() *history.Timeline {
	if e.run().Size() > maxWholeBytes {
		refuse("that needs all steps at once, and the page holds those of a log of up to %d MiB", maxWholeBytes>>20)
	}
	e.step(0)
	return e.run().Whole()
}

// againstOurs returns a step from the result of our pass to that of another compiler's.
func (e *Engine) againstOurs(theirs *history.Step) *history.Step {
	return e.comparisons.get(theirs, func() *history.Step {
		compare := theirs.Heading().Against
		if compare == nil {
			refuse("our pass cannot be compared: Passlens has none of this name, or the dump lacks its input or result")
		}
		step, err := compare()
		if err != nil {
			refuse("our pass cannot be compared: %s", faultOf(err).Message)
		}
		return step
	})
}

func (e *Engine) detailsOf(step *history.Step) *history.Details {
	return e.details.get(step, step.Details)
}
