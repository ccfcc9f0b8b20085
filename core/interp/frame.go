package interp

import (
	"github.com/passlens/passlens/core/ir"
)

// Frame holds the values of one execution of a region. Those that are counted go when their last reader has run. The
// frame is used again for later executions, so the others stay until they are computed anew.
type Frame struct {
	plan   *plan
	parent *Frame
	thread Thread
	values []Value
	// readers counts, for each slot, those that are still to come. It is 0 while a counted slot is empty.
	readers []int32
	calls   []directCall
	// idle is the source and the target for the operands that a call lacks.
	idle [2]uint64
	// entered marks the blocks that have ever run.
	entered []bool
	// links counts how often the calls were linked to other frames, and parentLinks is the parent's count as of then.
	links, parentLinks int
	// shadowed is the frame of the same region that was running when this one was entered.
	shadowed *Frame
}

// Enter makes the frame of a region that has a block. The parent is the frame of the op's own region, or nil for a
// function.
func (t Thread) Enter(parent *Frame, region *ir.Region, arguments []Value) *Frame {
	return t.enter(parent, t.planOf(region), arguments)
}

func (t *Thread) enter(parent *Frame, p *plan, arguments []Value) *Frame {
	var f *Frame
	if last := len(p.spare) - 1; last >= 0 {
		f, p.spare = p.spare[last], p.spare[:last]
	} else {
		f = newFrame(p)
	}
	f.thread = *t
	if f.links == 0 || f.parent != parent || parent != nil && parent.links != f.parentLinks {
		f.link(parent)
	}
	f.shadowed, p.active = p.active, f
	t.enterBlock(f, p.blocks[0], arguments)
	return f
}

func newFrame(p *plan) *Frame {
	f := &Frame{
		plan: p, values: make([]Value, len(p.readers)), readers: make([]int32, len(p.readers)),
		calls: make([]directCall, p.direct), entered: make([]bool, len(p.blocks)),
	}
	for slot, readers := range p.readers {
		if readers == uncounted {
			f.readers[slot] = uncounted
		}
	}
	return f
}

func (t *Thread) enterBlock(f *Frame, b *block, arguments []Value) {
	t.Path = t.Path*0x9e3779b97f4a7c15 + uint64(b.ID()) + 1
	t.Blocks++
	f.entered[b.index] = true
	if f.plan.hosted {
		t.define(f, b.arguments, b.Args(), arguments)
		return
	}
	slots := f.values[b.arguments:][:len(arguments)]
	for i := range slots {
		slots[i].Bits, slots[i].Object = arguments[i].Bits, arguments[i].Object
	}
}

// KeepValues lets the steps of a frame that was just entered run again: no value goes with its last reader.
func (f *Frame) KeepValues() {
	for slot, readers := range f.plan.readers {
		if readers > 0 {
			f.plan.readers[slot] = forever
		}
	}
}

// Steps returns those of the frame's first block.
func (f *Frame) Steps() []Step { return f.plan.blocks[0].steps }

// Leave returns the operands of the terminator that ends a frame, and lets go of the frame.
func (t Thread) Leave(f *Frame, terminator *Step) ([]Value, error) {
	results, err := t.Operands(f, terminator, nil)
	t.Finish(f, terminator, nil)
	t.end(f)
	t.left, t.hasLeft = append(t.left[:0], results...), true
	return results, err
}

func (t *Thread) end(f *Frame) {
	p := f.plan
	if p.hosted {
		for slot := range f.values {
			t.empty(f, int32(slot))
		}
	}
	p.active, p.spare = f.shadowed, append(p.spare, f)
}

// find returns the value at a place, or nil if it has none.
func (f *Frame) find(at place) *Value {
	for out := at.out; out > 0 && f != nil; out-- {
		f = f.parent
	}
	if f == nil || f.readers[at.slot] == 0 {
		return nil
	}
	return &f.values[at.slot]
}

// Operands appends the values of a step's operands to a list, with a claim on each.
func (t Thread) Operands(f *Frame, step *Step, values []Value) ([]Value, error) {
	for i, at := range step.operands {
		value := f.find(at)
		if value == nil {
			return nil, t.Faultf(step.Op, "needs a value that was never computed, as operand #%d", i)
		}
		t.claim(*value)
		values = append(values, *value)
	}
	return values, nil
}

// Read returns the value of entry i of a step's Reads.
func (f *Frame) Read(step *Step, i int) Value { return f.values[step.read[i]] }

// Finish gives a step's results their values, and lets go of what it was the last to read.
func (t Thread) Finish(f *Frame, step *Step, results []Value) {
	t.define(f, step.results, step.Op.Results(), results)
	t.noteReached(step.Op)
	t.release(f, step)
}

func (t *Thread) noteReached(op *ir.Op) {
	if t.Site == nil {
		t.Reached[op.ID()] = true
	}
}

func (t *Thread) release(f *Frame, step *Step) {
	for _, slot := range step.read {
		switch readers := f.readers[slot]; {
		case readers == 1:
			t.empty(f, slot)
		case readers > 1:
			f.readers[slot]--
		}
	}
}

// define fills the slots from first on.
func (t *Thread) define(f *Frame, first int32, names []*ir.Value, values []Value) {
	for i, value := range values {
		slot := first + int32(i)
		readers := f.plan.readers[slot]
		if readers != uncounted {
			t.Host.Defined(names[i], value, readers != 0)
			if readers != 0 {
				t.claim(value)
			}
			t.empty(f, slot)
		}
		if readers != 0 {
			f.values[slot], f.readers[slot] = value, readers
		}
	}
}

func (t *Thread) empty(f *Frame, slot int32) {
	if f.readers[slot] == uncounted {
		return
	}
	if f.values[slot].Object != nil {
		t.Host.Released(f.values[slot])
		t.drop(f.values[slot])
	}
	f.values[slot], f.readers[slot] = Value{}, 0
}
