package engine

import (
	"slices"
	"time"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// otherRun is the run that the one in view is compared with.
type otherRun struct {
	*project.Session
	document *document
	// plan is the one that was adopted last, and traces are of the plans that tracedPlans has.
	plan        *project.Plan
	traces      [2]*compare.Trace
	tracedPlans [2]project.Plan
	// rows are those that the page was last given, when so many steps had been read.
	rows compare.Rows
	read int
}

// otherRun refuses the request if there is none. The run may have steps still to come.
func (e *Engine) otherRun() *otherRun {
	plan, o := e.asked.Other, &e.other
	if plan == nil || e.document == nil {
		refuse("there is no other run to compare with")
	}
	if plan == o.plan {
		return o
	}
	d, module, err := e.document.sets.find(plan.Set, plan.Module)
	if err == nil && (o.Session == nil || o.Module != module) {
		*o = otherRun{Session: project.NewSession(module), document: d}
	}
	if err == nil {
		err = o.Adopt(*plan)
	}
	if err != nil {
		refuse("the other run cannot be read: %v", err)
	}
	o.plan = plan
	return o
}

// traces returns those of the other run and of the one in view. What has been read of a dump is kept with its document.
func (e *Engine) traces() (other, own *compare.Trace) {
	o := e.otherRun()
	documents := [2]*document{o.document, e.document}
	for side, session := range [2]*project.Session{o.Session, e.run()} {
		if o.traces[side] == nil || !sameSteps(session.Plan, o.tracedPlans[side]) {
			o.traces[side], o.tracedPlans[side] = documents[side].traceOf(session), session.Plan
		}
	}
	return o.traces[protocol.OtherSide], o.traces[protocol.OwnSide]
}

func sameSteps(a, b project.Plan) bool {
	sameStart := a.Input == b.Input && a.HandOver == b.HandOver && a.From == b.From
	return sameStart && slices.EqualFunc(a.Entries, b.Entries, project.Entry.Equal)
}

func (d *document) traceOf(session *project.Session) *compare.Trace {
	if session.Run != session.Module.Run {
		return &compare.Trace{Run: session}
	}
	if d.traces[session.Module] == nil {
		d.traces[session.Module] = &compare.Trace{Run: session.Run, CutOff: d.contents.CutOff != nil}
	}
	return d.traces[session.Module]
}

func (e *Engine) compareRuns(hasRows bool) (protocol.Comparison, error) {
	deadline := time.Now().Add(slice)
	e.step(0)
	o := e.otherRun()
	for !o.Done() && time.Now().Before(deadline) {
		o.Advance()
	}
	if !o.Done() {
		return protocol.Comparison{Total: o.Len() + e.run().Len()}, nil
	}
	other, own := e.traces()
	for compare.Advance(other, own) && time.Now().Before(deadline) {
	}
	reply := protocol.Comparison{
		Read: other.Read() + own.Read(), Total: o.Len() + e.run().Len(), Done: other.Done() && own.Done(),
	}
	if !hasRows {
		o.rows, o.read = nil, 0
	}
	// Aligning many rows takes longer than a slice, so it waits until a fair share more has been read.
	if !reply.Done && reply.Read-o.read < min(o.read, reply.Total/20) {
		return reply, nil
	}
	rows := compare.Align(other, own)
	reply.HasRows, reply.Kept, reply.Outcome = true, sharedEnds(o.rows, rows), rows.Outcome()
	fresh := rows[reply.Kept[0] : len(rows)-reply.Kept[1]]
	reply.Rows = ir.Map(fresh, func(row compare.Row) protocol.Row { return rowOf(row, o.Run, e.run()) })
	o.rows, o.read = rows, reply.Read
	return reply, nil
}

// sharedEnds counts the rows with which two lists begin alike, and those with which they end so.
func sharedEnds(a, b compare.Rows) (ends [2]int) {
	shorter := min(len(a), len(b))
	for ends[0] < shorter && a[ends[0]] == b[ends[0]] {
		ends[0]++
	}
	for ends[0]+ends[1] < shorter && a[len(a)-1-ends[1]] == b[len(b)-1-ends[1]] {
		ends[1]++
	}
	return ends
}

func rowOf(row compare.Row, runs ...history.Run) protocol.Row {
	named := protocol.Row{Row: row}
	for side, run := range runs {
		if row.Has[side] {
			heading := run.Heading(row.Steps[side])
			named.Names[side], named.Changed[side] = heading.Name, heading.Changed
		}
	}
	return named
}

// otherStep runs the other run as far as it takes, and returns its last step for one beyond that.
func (e *Engine) otherStep(step int) int {
	o := e.otherRun()
	for step >= o.Len() && !o.Done() {
		o.Advance()
	}
	return max(0, min(step, o.Len()-1))
}

// crossing names a moment across two runs.
type crossing struct {
	own   *history.Step
	other *project.Plan
	step  int
}

// momentAcross leads from a step of the other run to one of the run in view, whose IDs it has. What cannot be compared
// gets no marks.
func (e *Engine) momentAcross(at protocol.At) *moment {
	step, otherStep := e.step(at.Step), e.otherStep(at.Other-1)
	return e.crossings.get(crossing{step, e.asked.Other, otherStep}, func() *moment {
		after := e.state(step.After)
		m := &moment{before: after, after: after, across: true}
		m.fault, m.printed = faultOfStep(step), step.Printed != nil
		if other, own := e.traces(); compare.Judge(other, own, [2]int{otherStep, at.Step}) == compare.Different {
			m.before = e.renumbered(e.other.Step(otherStep).After, after)
		}
		m.wasValid = e.other.Step(otherStep).Err == nil
		m.diff = history.Compare(m.before.Snapshot, after.Snapshot)
		return m
	})
}

// renumbered gives the other run's IR the IDs of a state, also in the programs that are embedded in it.
func (e *Engine) renumbered(other *ir.Snapshot, own *state) *state {
	unpacked := nested.NewShelf(other).View(other).Unpacked
	pairing := compare.Pair(unpacked, own.unpacked())
	if timeline := e.run().AtHand(); timeline != nil {
		pairing.Avoid(timeline.Last().After)
	}
	renumbered := newState(pairing.Renumber(other), nil)
	if unpacked != other {
		whole := pairing.Renumber(unpacked)
		renumbered.unpacked = func() *ir.Snapshot { return whole }
	}
	return renumbered
}
