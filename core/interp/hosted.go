package interp

import "github.com/passlens/passlens/core/opspec"

// Step runs one op that is no terminator, through the host.
func (t Thread) Step(f *Frame, step *Step) error {
	c := t.borrow()
	defer t.giveBack(c)
	if err := t.prepare(f, step, c); err != nil {
		return err
	}
	c.claimed = append(c.claimed, c.In...)
	t.beginStep()
	if err := t.Host.Execute(t, f, &c.Call); err != nil {
		return t.faultAt(step, err)
	}
	t.Finish(f, step, c.Out)
	t.endStep(c)
	return nil
}

// prepare fills in a call's op and operands.
func (t *Thread) prepare(f *Frame, step *Step, c *invocation) (err error) {
	if t.Ops++; t.Ops >= t.due {
		if err := t.checkpoint(step); err != nil {
			return err
		}
	}
	c.Op = step.Op
	c.Keep = &step.eval
	c.Out = append(c.Out, make([]Value, step.Op.NumResults())...)
	c.In, err = t.Operands(f, step, c.In)
	return err
}

func (t *Thread) evaluate(f *Frame, step *Step, c *invocation) error {
	if err := t.Evaluate(f, &c.Call); err != nil {
		return t.faultAt(step, err)
	}
	return nil
}

// Evaluate runs an op by its spec. The call needs only its op, its operands and room for its results.
func (t Thread) Evaluate(f *Frame, c *opspec.Call) error {
	eval := opspec.Of(c.Op).Eval
	if c.Keep != nil {
		eval = *c.Keep
	}
	if eval == nil {
		return t.Fault(c.Op, ErrNoEvaluator)
	}
	spare := t.borrow()
	defer t.giveBack(spare)
	spare.thread, spare.site = t, site{thread: &spare.thread, frame: f, op: c.Op}
	c.Settings, c.Machine = t.Settings, &spare.site
	if err := eval(c); err != nil {
		return t.Fault(c.Op, err)
	}
	t.computed = nil
	if !spare.site.isConsulted && isSelfContained(c) {
		t.computed = c
	}
	return nil
}

// invocation is the memory of one call that is not direct. It is used again.
type invocation struct {
	opspec.Call
	thread Thread
	site   site
	// claimed are the operands as they were read, before the host had its say.
	claimed []Value
}

func (r *Run) borrow() *invocation {
	last := len(r.spare) - 1
	if last < 0 {
		return &invocation{}
	}
	c := r.spare[last]
	r.spare = r.spare[:last]
	return c
}

func (r *Run) giveBack(c *invocation) {
	clear(c.In)
	clear(c.Out)
	clear(c.claimed)
	c.claimed = c.claimed[:0]
	c.Call = opspec.Call{In: c.In[:0], Out: c.Out[:0]}
	r.spare = append(r.spare, c)
}
