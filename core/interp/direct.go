package interp

import (
	"github.com/passlens/passlens/core/opspec"
)

// directCall runs a step without the host. All is looked up beforehand, and results go straight to their slots, since
// a lowered program runs millions of small ops.
type directCall struct {
	opspec.Call
	sources []*Value
	site    site
	ran     bool
}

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
		c.sources = make([]*Value, len(step.operands))
	}
	for i, at := range step.operands {
		if c.sources[i] = f.find(at); c.sources[i] == nil {
			step.eval, c.sources[i] = neverComputed, new(Value)
		}
	}
	if step.eval == nil && !(step.Op.Def().Known && step.Op.Next() == nil && len(step.Op.Successors()) == 0) {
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
		in := c.In[:len(c.sources)]
		for k, source := range c.sources {
			in[k] = *source
		}
		if step.eval != nil {
			if err := step.eval(&c.Call); err != nil {
				return t.faultAt(step, err)
			}
		}
		if !c.ran || step.after != nil || step.read != nil {
			t.finishDirect(f, step, c)
		}
	}
	return nil
}

func (t *Thread) finishDirect(f *Frame, step *Step, c *directCall) {
	c.ran = true
	t.noteReached(step.Op)
	if step.after != nil {
		step.after(&c.Call)
	}
	t.release(f, step)
}
