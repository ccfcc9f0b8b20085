package interp

import (
	"github.com/passlens/passlens/core/ir"
)

// Frame holds the values of one execution of a region, each until its last reader has run.
type Frame struct {
	plan   *plan
	parent *Frame
	slots  []slot
}

type slot struct {
	value Value
	// readers counts those that are still to come. It is 0 while the slot is empty.
	readers int32
}

// Enter makes the frame of a region that has a block. The parent is the frame of the op's own region, or nil for a
// function.
func (t Thread) Enter(parent *Frame, region *ir.Region, arguments []Value) *Frame {
	p := t.planOf(region)
	var f *Frame
	if last := len(p.spare) - 1; last >= 0 {
		f, p.spare = p.spare[last], p.spare[:last]
	} else {
		f = &Frame{plan: p, slots: make([]slot, len(p.readers))}
	}
	f.parent = parent
	t.visit(region.Entry())
	t.define(f, 0, region.Entry().Args(), arguments)
	return f
}

// Steps returns those of the frame's first block.
func (f *Frame) Steps() []Step { return f.plan.entry }

// Leave returns the operands of the terminator that ends a frame, and lets go of the frame.
func (t Thread) Leave(f *Frame, terminator *Step) ([]Value, error) {
	results, err := t.Operands(f, terminator, nil)
	t.Finish(f, terminator, nil)
	for i := range f.slots {
		t.empty(&f.slots[i])
	}
	f.plan.spare = append(f.plan.spare, f)
	return results, err
}

// Operands appends the values of a step's operands to a list.
func (t Thread) Operands(f *Frame, step *Step, values []Value) ([]Value, error) {
	for i, at := range step.operands {
		home := f
		for out := at.out; out > 0 && home != nil; out-- {
			home = home.parent
		}
		if home == nil || home.slots[at.slot].readers == 0 {
			return nil, t.Faultf(step.Op, "needs a value that was never computed, as operand #%d", i)
		}
		values = append(values, home.slots[at.slot].value)
	}
	return values, nil
}

// Read returns the value of entry i of a step's Reads.
func (f *Frame) Read(step *Step, i int) Value { return f.slots[step.read[i]].value }

// Finish gives a step's results their values, and lets go of what it was the last to read.
func (t Thread) Finish(f *Frame, step *Step, results []Value) {
	t.define(f, step.results, step.Op.Results(), results)
	if t.Site == nil {
		t.Reached[step.Op.ID()] = true
	}
	for _, at := range step.read {
		switch s := &f.slots[at]; {
		case s.readers == 1:
			t.empty(s)
		case s.readers > 1:
			s.readers--
		}
	}
}

// define fills the slots from first on.
func (t Thread) define(f *Frame, first int32, names []*ir.Value, values []Value) {
	for i, value := range values {
		s := &f.slots[int(first)+i]
		readers := f.plan.readers[int(first)+i]
		if t.Host != nil {
			t.Host.Defined(names[i], value, readers != 0)
		}
		t.empty(s)
		if readers != 0 {
			*s = slot{value, readers}
		}
	}
}

func (t Thread) empty(s *slot) {
	if s.readers != 0 && t.Host != nil && s.value.Object != nil {
		t.Host.Released(s.value)
	}
	*s = slot{}
}
