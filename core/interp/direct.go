package interp

import (
	"github.com/passlens/passlens/core/opspec"
)

// directCall runs a step without the host. All is looked up beforehand, and results go straight to their slots, since
// a lowered program runs millions of small ops.
type directCall struct {
	// The first scalar operands are copied whether or not the op has so many, which is faster than counting them. They
	// go apart from objects, since a wide read of what was just written in halves stalls the processor.
	scalars [3]transfer[uint64]
	others  []transfer[Value]
	// isQuiet says that nothing is left to do after the op has run.
	isQuiet, ran bool
	opspec.Call
	site site
}

// transfer leads from a slot to an operand.
type transfer[T uint64 | Value] struct{ from, to *T }

// link gives a frame its parent, and points its direct calls at their operands.
func (f *Frame) link(parent *Frame) {
	f.parent = parent
	f.links++
	if parent != nil {
		f.parentLinks = parent.links
	}
	if len(f.calls) == 0 {
		return
	}
	for _, b := range f.plan.blocks {
		for i := range b.steps {
			if step := &b.steps[i]; step.call >= 0 {
				f.linkCall(&f.calls[step.call], step)
			}
		}
	}
}

func (f *Frame) linkCall(c *directCall, step *Step) {
	if c.Op == nil {
		end := int(step.results) + step.Op.NumResults()
		c.site = site{thread: &f.thread, frame: f, op: step.Op}
		c.Call = opspec.Call{
			Op: step.Op, In: make([]Value, len(step.operands)), Out: f.values[step.results:end:end],
			Settings: f.thread.Settings, Machine: &c.site, Keep: &step.eval,
		}
	}
	for i := range c.scalars {
		c.scalars[i] = transfer[uint64]{&f.idle[0], &f.idle[1]}
	}
	scalars := c.scalars[:0]
	c.others = c.others[:0]
	for i, at := range step.operands {
		switch source := f.find(at); {
		case source == nil:
			step.eval = neverComputed
		case IsScalar(step.Op.Operand(i).Type()) && len(scalars) < len(c.scalars):
			scalars = append(scalars, transfer[uint64]{&source.Bits, &c.In[i].Bits})
		default:
			c.others = append(c.others, transfer[Value]{source, &c.In[i]})
		}
	}
	onlyLeaves := step.Op.Def().Known && step.Op.Next() == nil && len(step.Op.Successors()) == 0
	if step.eval == nil && !onlyLeaves {
		step.eval = noEvaluator
	}
}

func noEvaluator(*opspec.Call) error { return ErrNoEvaluator }

func neverComputed(*opspec.Call) error { return errNeverComputed }

// runSteps runs some steps of a block. Of those that are direct, only a terminator that leaves may lack an evaluator.
func (t *Thread) runSteps(f *Frame, steps []Step) error {
	r := t.Run
	for i := range steps {
		step := &steps[i]
		if step.call < 0 {
			if err := t.Step(f, step); err != nil {
				return err
			}
			continue
		}
		if r.Ops++; r.Ops >= r.due {
			if err := t.checkpoint(step); err != nil {
				return err
			}
		}
		c := &f.calls[step.call]
		*c.scalars[0].to = *c.scalars[0].from
		*c.scalars[1].to = *c.scalars[1].from
		*c.scalars[2].to = *c.scalars[2].from
		for _, other := range c.others {
			other.to.Bits, other.to.Object = other.from.Bits, other.from.Object
		}
		if step.eval != nil {
			if err := step.eval(&c.Call); err != nil {
				return t.faultAt(step, err)
			}
		}
		if !c.isQuiet {
			t.finishDirect(f, step, c)
		}
	}
	return nil
}

func (t *Thread) finishDirect(f *Frame, step *Step, c *directCall) {
	c.ran, c.isQuiet = true, step.after == nil && step.read == nil
	t.noteReached(step.Op)
	if step.after != nil {
		step.after(&c.Call)
	}
	t.release(f, step)
}
