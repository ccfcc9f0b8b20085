package engine

import (
	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/web/protocol"
)

// maxEagerOps is the most ops, over all its steps, of a dump that is parsed whole as it opens.
const maxEagerOps = 40_000

// dumpView is a compiler's dump as far as it has been read.
type dumpView struct {
	*dump.Dump
	// whole is nil until every step has been parsed.
	whole  *history.Timeline
	checks recent[*history.Step, *history.Step]
}

func init() { handle(protocol.ReadDump, (*Engine).readDump) }

// showsDump says whether the steps are a compiler's, and not those of our passes.
func (e *Engine) showsDump() bool {
	return e.document != nil && e.document.dump != nil && !e.plan.HandOver
}

func (e *Engine) readDump(protocol.None) (protocol.None, error) {
	if e.showsDump() {
		e.document.dump.readWhole()
	}
	return protocol.None{}, nil
}

func (d *dumpView) readWhole() *history.Timeline {
	if d.whole == nil {
		d.whole = d.Timeline()
	}
	return d.whole
}

func (d *dumpView) step(i int) *history.Step {
	switch {
	case i < 0 || i > len(d.Passes):
		refuse("the dump has no step %d", i)
	case d.whole != nil:
		return d.whole.Steps[i]
	}
	return d.Step(i)
}

// check returns a step from the result of our pass to that of the dump's.
func (d *dumpView) check(i int) *history.Step {
	return d.checks.get(d.step(i), func() *history.Step {
		step, err := d.Check(i)
		if err != nil {
			refuse("our pass cannot be compared: %s", faultOf(err).Message)
		}
		return step
	})
}

func (d *dumpView) list() protocol.Timeline {
	if d.whole == nil {
		ops, changed := 0, 0
		for range d.step(0).After.Root.Walk() {
			ops++
		}
		for _, p := range d.Passes {
			if p.Changed {
				changed++
			}
		}
		if ops*changed <= maxEagerOps {
			d.readWhole()
		}
	}
	steps := []protocol.Step{{Name: history.InputName, Entry: -1, Fault: dumpFault(d.step(0).Err)}}
	for i, p := range d.Passes {
		row := protocol.Step{Name: p.Name, Function: p.Function, Nested: p.Depth > 0, Entry: -1, Changed: p.Changed}
		row.Note, row.Ours = p.Note, d.CanCheck(i+1)
		if d.whole != nil {
			row.Counts, row.Fault = countsOf(d.step(i+1).Diff()), dumpFault(d.step(i+1).Err)
		}
		if row.Fault == nil && p.Problem != "" {
			row.Fault = &protocol.Fault{Message: p.Problem}
		}
		steps = append(steps, row)
	}
	timeline := protocol.Timeline{Steps: steps, Ready: len(steps), Done: true, Unread: d.whole == nil}
	if d.Caveat != "" {
		timeline.Caveats = append(timeline.Caveats, d.Caveat)
	}
	if d.CutOff != nil {
		timeline.Caveats = append(timeline.Caveats, d.CutOff.Error())
	}
	return timeline
}

// dumpFault keeps the place in the message, since the page does not show the dump's files.
func dumpFault(err error) *protocol.Fault {
	if unreadable, is := err.(*dump.Error); is {
		return &protocol.Fault{Message: unreadable.Error()}
	}
	fault := faultOf(err)
	if fault != nil {
		fault.Line, fault.Column = 0, 0
	}
	return fault
}
