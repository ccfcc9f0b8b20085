package interp

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// plan is what is worked out once for a region. Each of its values has a slot in a frame.
type plan struct {
	region *ir.Region
	blocks map[*ir.Block][]Step
	entry  []Step
	// readers counts, for each slot, the steps that use its value. It is forever where a branch may come back to them.
	readers []int32
	spare   []*Frame
}

const forever = -1

// Step is an op, with the places of its values.
type Step struct {
	Op *ir.Op
	// Reads lists the values of the op's own region that it or anything inside it uses.
	Reads []*ir.Value

	eval     opspec.Evaluator
	operands []place
	read     []int32 // the slots of Reads
	results  int32   // the slot of the first
}

// place is a slot of the frame that lies so many regions further out.
type place struct{ out, slot int32 }

func (r *Run) planOf(region *ir.Region) *plan {
	if known := r.plans[region]; known != nil {
		return known
	}
	p := &plan{region: region}
	r.plans[region] = p
	for _, block := range region.Blocks() {
		r.addSlots(p, block.Args())
		for op := range block.Ops() {
			r.addSlots(p, op.Results())
		}
	}
	p.entry = r.stepsOf(p, region.Entry())
	if len(region.Blocks()) == 1 {
		return p
	}
	p.blocks = map[*ir.Block][]Step{}
	for _, block := range region.Blocks()[1:] {
		p.blocks[block] = r.stepsOf(p, block)
	}
	for slot := range p.readers {
		p.readers[slot] = forever
	}
	return p
}

func (r *Run) addSlots(p *plan, values []*ir.Value) {
	for _, value := range values {
		r.slots[value] = int32(len(p.readers))
		p.readers = append(p.readers, 0)
	}
}

func (r *Run) stepsOf(p *plan, block *ir.Block) []Step {
	steps := make([]Step, 0, block.Len())
	for op := range block.Ops() {
		step := Step{Op: op, eval: opspec.Of(op).Eval, operands: make([]place, op.NumOperands())}
		if op.NumResults() > 0 {
			step.results = r.slots[op.Result(0)]
		}
		for i := range step.operands {
			step.operands[i] = r.placeOf(op.Operand(i), p.region)
		}
		for inner := range op.Walk() {
			r.noteReads(p, &step, inner)
		}
		steps = append(steps, step)
	}
	return steps
}

func (r *Run) noteReads(p *plan, step *Step, user *ir.Op) {
	for i := range user.NumOperands() {
		if value := user.Operand(i); value.Block().Region() == p.region {
			slot := r.slots[value]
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
