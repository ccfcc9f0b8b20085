package interp

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// plan is what is worked out once for a region. Each of its values has a slot in a frame.
type plan struct {
	region *ir.Region
	// blocks starts with the entry.
	blocks []*block
	// readers counts, for each slot, the steps that use its value. It is forever where a branch may come back to them,
	// and uncounted for a value that the host has no part in.
	readers []int32
	// hosted says that some slot is counted. direct counts the steps that run without the host.
	hosted bool
	direct int
	// active is the innermost frame that is running, and spare has those that have ended.
	active *Frame
	spare  []*Frame
}

// planKey tells apart the two ways in which one function may be run.
type planKey struct {
	region  *ir.Region
	isInner bool
}

const (
	forever   = -1
	uncounted = -2
)

type block struct {
	*ir.Block
	index     int
	steps     []Step
	arguments int32 // the slot of the first
	// next has a block for each successor of the last step.
	next []*block
}

// Step is an op, with the places of its values.
type Step struct {
	Op *ir.Op
	// Reads lists the counted values of the op's own region that it or anything inside it uses.
	Reads []*ir.Value

	eval     opspec.Evaluator
	operands []place
	read     []int32 // the slots of Reads
	results  int32   // the slot of the first
	// call is the step's place among the calls of a frame, or -1 if it goes through the host.
	call  int32
	after func(*opspec.Call)
}

// place is a slot of the frame that lies so many regions further out.
type place struct{ out, slot int32 }

func (t *Thread) planOf(region *ir.Region) *plan {
	key := planKey{region, t.isInner}
	if known := t.plans[key]; known != nil {
		return known
	}
	p := &plan{region: region}
	t.plans[key] = p
	blocks := map[*ir.Block]*block{}
	for i, b := range region.Blocks() {
		blocks[b] = &block{Block: b, index: i, arguments: int32(len(p.readers))}
		p.blocks = append(p.blocks, blocks[b])
		t.addSlots(p, b.Args())
		for op := range b.Ops() {
			t.addSlots(p, op.Results())
		}
	}
	for _, b := range p.blocks {
		for op := range b.Ops() {
			b.steps = append(b.steps, t.stepOf(p, op))
		}
		b.next = ir.Map(b.Successors(), func(successor *ir.Block) *block { return blocks[successor] })
	}
	for slot, readers := range p.readers {
		if len(p.blocks) > 1 && readers != uncounted {
			p.readers[slot] = forever
		}
	}
	return p
}

// isHosted reports whether the host has a part in a value.
func (t *Thread) isHosted(value *ir.Value) bool {
	return t.Host != nil && (!t.OnlyTensorsHosted || value.Type().IsTensor())
}

func (t *Thread) addSlots(p *plan, values []*ir.Value) {
	for _, value := range values {
		t.slots[value] = int32(len(p.readers))
		if t.isHosted(value) {
			p.readers, p.hosted = append(p.readers, 0), true
		} else {
			p.readers = append(p.readers, uncounted)
		}
	}
}

func (t *Thread) stepOf(p *plan, op *ir.Op) Step {
	step := Step{Op: op, eval: opspec.Of(op).Eval, operands: make([]place, op.NumOperands()), call: -1}
	if op.NumResults() > 0 {
		step.results = t.slots[op.Result(0)]
	}
	for i := range step.operands {
		step.operands[i] = t.placeOf(op.Operand(i), p.region)
	}
	if p.hosted {
		for inner := range op.Walk() {
			t.noteReads(p, &step, inner)
		}
	}
	if t.isDirect(op) {
		step.call = int32(p.direct)
		if slices.ContainsFunc(op.Operands(), func(v *ir.Value) bool { return comesLater(v, op) }) {
			step.eval = neverComputed
		}
		p.direct++
		if t.After != nil && !t.isInner {
			step.after = t.After(op)
		}
	}
	return step
}

func comesLater(v *ir.Value, user *ir.Op) bool {
	return !v.IsArg() && v.Block() == user.Block() && !v.Def().IsBefore(user)
}

func (t *Thread) isDirect(op *ir.Op) bool {
	if t.Host != nil && !t.OnlyTensorsHosted {
		return false
	}
	return !slices.ContainsFunc(op.Operands(), t.isHosted) && !slices.ContainsFunc(op.Results(), t.isHosted)
}

func (r *Run) noteReads(p *plan, step *Step, user *ir.Op) {
	for i := range user.NumOperands() {
		value := user.Operand(i)
		if value.Block().Region() != p.region {
			continue
		}
		if slot := r.slots[value]; p.readers[slot] != uncounted {
			step.Reads, step.read = append(step.Reads, value), append(step.read, slot)
			p.readers[slot]++
		}
	}
}

// placeOf finds a value from a region. The regions around that one have their plans, since they are running. A value
// that is in none of them, in IR that is not valid, gets a place beyond all frames.
func (r *Run) placeOf(value *ir.Value, from *ir.Region) place {
	at := place{slot: r.slots[value]}
	for home := value.Block().Region(); from != home; at.out++ {
		if from.Parent().Block() == nil {
			return place{out: at.out + 1}
		}
		from = from.Parent().Block().Region()
	}
	return at
}
