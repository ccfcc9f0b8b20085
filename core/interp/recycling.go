package interp

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// A tensor's buffer is used again once nothing has a claim on it. Each slot of a frame has one, and so has whoever made
// the tensor or has read it from a frame. Those two are only dropped for the ops that are known to keep nothing: a
// self-contained one, and one that passes values to a region and back. What a variable, a list, a loop, a replica or a
// report has got hold of is therefore never overwritten.

func (r *Run) claim(v Value) {
	if t, isTensor := v.Object.(*tensor.Tensor); isTensor {
		r.Recycler.Claim(t)
	}
}

func (r *Run) drop(values ...Value) {
	for _, v := range values {
		if t, isTensor := v.Object.(*tensor.Tensor); isTensor {
			r.Recycler.Drop(t)
		}
	}
}

func isPlainTensor(v Value) bool {
	t, isTensor := v.Object.(*tensor.Tensor)
	return isTensor && t.IsPlain()
}

// isSelfContained reports whether a call that did without the machine has only computed tensors from numbers.
func isSelfContained(c *opspec.Call) bool {
	for i, result := range c.Out {
		if declared := c.Op.Result(i).Type(); !isPlainTensor(result) || !declared.IsTensor() && declared != ir.None {
			return false
		}
	}
	mayKeep := func(v Value) bool { return v.Object != nil && !isPlainTensor(v) }
	return !slices.ContainsFunc(c.In, mayKeep) && opspec.EffectsOf(c.Op) == 0
}

// beginStep forgets what earlier steps have made and left.
func (r *Run) beginStep() {
	r.Recycler.Begin()
	r.computed, r.hasLeft = nil, false
}

// endStep drops the claims of a step whose results are in their frame.
func (t *Thread) endStep(c *invocation) {
	switch {
	case t.computed == &c.Call:
		t.drop(c.claimed...)
		t.Recycler.End()
	case t.hasLeft && t.Host.PassesOn(c.Op):
		t.drop(c.claimed...)
		for i, left := range t.left[:min(len(t.left), len(c.Out))] {
			if isPlainTensor(left) && left.Object == c.Out[i].Object {
				t.drop(left)
			}
		}
	}
	t.beginStep()
}
