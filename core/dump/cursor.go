package dump

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
)

// viewBytes is how much IR, as text, is kept parsed around the step in view.
const viewBytes = 16 << 20

// cursor parses the states of a dump, and gives their ops the IDs that they have in a neighbour. It keeps only the
// latest.
type cursor struct {
	dump     *Dump
	numberer match.Numberer
	opened   recent[*state, *reading]
	steps    recent[int, *history.Step]
	// latest was opened last; a step far from all that are open takes its IDs from there.
	latest     *ir.Snapshot
	latestStep int
	// mostValues is the most that one state has had.
	mostValues ir.ID
}

// reading is a parsed state.
type reading struct {
	snapshot *ir.Snapshot
	// link is the neighbour that it has its IDs from.
	link *ir.Snapshot
}

func newCursor(d *Dump, room int) *cursor {
	c := &cursor{dump: d}
	c.opened.room, c.opened.least, c.steps.least = room, 2, 1
	if room > 0 {
		c.opened.least, c.steps.least = 4, 4
	}
	return c
}

// hasHighIDs reports whether so many ops have come and gone that tables by ID are mostly empty.
func (c *cursor) hasHighIDs() bool {
	const sparse, few = 8, 1 << 16
	return c.latest != nil && c.latest.MaxValueID() > few+sparse*c.mostValues
}

func (c *cursor) step(n int) *history.Step {
	d := c.dump
	if n == 0 {
		input := c.step(1).Before
		step := history.NewStep(history.InputName, input, input)
		step.Printed, step.Err = new(d.Heading(0)), d.Passes[0].before.err
		return step
	}
	p := &d.Passes[n-1]
	before, after := c.sides(n)
	c.latest, c.latestStep = after, n
	step, known := c.steps.Get(n)
	if known && step.Before == before && step.After == after {
		return step
	}
	step = match.NewStep(p.Name, before, after)
	step.Printed, step.Unprinted, step.Err = new(d.Heading(n)), p.Unprinted, p.after.err
	if p.failed {
		step.Err = &ir.Error{Pos: ir.Pos{Line: 1, Col: 1}, Op: step.Culprit(), Message: p.Problem}
	}
	c.steps.Put(n, step, 0)
	return step
}

// sides returns the IR before and after a pass, with IDs that agree. One that cannot be read is taken to be the other.
func (c *cursor) sides(n int) (_, _ *ir.Snapshot) {
	before := c.readable(n - 1)
	after := c.open(c.dump.Passes[n-1].after, before.ir())
	switch {
	case before == nil && after == nil:
		empty := c.numberer.Renumber(nil, emptyModule())
		return empty, empty
	case before == nil:
		return after.snapshot, after.snapshot
	case after == nil:
		return before.snapshot, before.snapshot
	}
	if before.link != after.snapshot {
		c.relink(after, before.snapshot)
	}
	return before.snapshot, after.snapshot
}

func (r *reading) ir() *ir.Snapshot {
	if r == nil {
		return nil
	}
	return r.snapshot
}

// readable opens the state before Passes[i], or the latest earlier one that can be read. It returns nil if none can.
func (c *cursor) readable(i int) *reading {
	passes := c.dump.Passes
	neighbour, _ := c.opened.Get(passes[i].after)
	for _, p := range slices.Backward(passes[:i+1]) {
		if r := c.open(p.before, neighbour.ir()); r != nil {
			return r
		}
	}
	return nil
}

// open parses a state unless it is kept. It returns nil if the state cannot be read.
func (c *cursor) open(s *state, neighbour *ir.Snapshot) *reading {
	if r, known := c.opened.Get(s); known || s.err != nil {
		return r
	}
	parsed, err := s.parse()
	if err != nil {
		s.err = err
		return nil
	}
	if neighbour == nil {
		neighbour = c.latest
	}
	r, size := &reading{c.numberer.Renumber(neighbour, parsed), neighbour}, 0
	for _, part := range parsed.Source().Parts {
		size += len(part.Text)
	}
	c.mostValues = max(c.mostValues, parsed.MaxValueID())
	c.opened.Put(s, r, size)
	return r
}

// relink gives a reading the IDs of a neighbour, unless it has them.
func (c *cursor) relink(r *reading, neighbour *ir.Snapshot) {
	if r.snapshot != neighbour && r.link != neighbour {
		r.snapshot, r.link = c.numberer.Renumber(neighbour, r.snapshot), neighbour
	}
}

// all returns every step. An op has one ID through all of them, which is the one that it has in the latest.
func (c *cursor) all() []*history.Step {
	c.opened.room = math.MaxInt
	passes, from := c.dump.Passes, max(c.latestStep, 1)
	steps := make([]*history.Step, len(passes)+1)
	steps[from] = c.step(from)
	follow := func(s *state, neighbour *ir.Snapshot) *ir.Snapshot {
		r := c.open(s, neighbour)
		if r == nil {
			return neighbour
		}
		c.relink(r, neighbour)
		return r.snapshot
	}
	for n := from + 1; n < len(steps); n++ {
		follow(passes[n-1].after, follow(passes[n-1].before, steps[n-1].After))
		steps[n] = c.step(n)
	}
	for n := from - 1; n > 0; n-- {
		follow(passes[n-1].before, follow(passes[n-1].after, steps[n+1].Before))
		steps[n] = c.step(n)
	}
	steps[0] = c.step(0)
	return steps
}
