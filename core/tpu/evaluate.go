package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// runOnce runs an op for one replica. It changes the call's operands into that replica's own.
func (t thread) runOnce(f *interp.Frame, c *opspec.Call) error {
	for i := range c.In {
		c.In[i] = t.Own(c.In[i])
		if isMissing(c.In[i]) {
			return t.code.Faultf(c.Op, "needs a value that was never computed")
		}
	}
	if err := t.dereference(c.Op, c.In); err != nil {
		return err
	}
	r := t.roleOf(c.Op)
	if t.Observe == nil || r.runsOthers {
		return t.runAs(r, f, c)
	}
	seen := Execution{Op: c.Op, Holder: t.holder, Inputs: flat(tensorsOf(c.Op.Operands(), c.In)...)}
	seen.Before = ir.Map(seen.Inputs, (*tensor.Tensor).Content)
	if seen.Err = t.runAs(r, f, c); seen.Err == nil {
		seen.Results = flat(tensorsOf(c.Op.Results(), c.Out)...)
	}
	t.Observe(seen)
	return seen.Err
}

func runsOthers(op *ir.Op) bool { return len(op.Regions()) > 0 || op.Has(ir.Call|ir.Loop|ir.Chooses) }

func (t thread) runAs(r *role, f *interp.Frame, c *opspec.Call) error {
	if r.isLocal && t.partition != unknown {
		t.sharers = t.sharersAt(r, c.Op, t.sharers)
	}
	if r.run == nil {
		return t.evaluate(r, f, c)
	}
	results, err := r.run(t, &call{r, c.Op, f, tensorsOf(c.Op.Operands(), c.In)})
	if r.exchange != "" && r.in != nil && r.in.Packs {
		results = []*tensor.Tensor{tensor.NewTuple(results...)}
	}
	if err := c.Give(valuesOf(results), err); err != nil {
		return t.code.Fault(c.Op, err)
	}
	return nil
}

const shapeMismatch = "has a shape mismatch: result #%d is declared as %s, but is %s"

// evaluate runs an op by its spec, and charges its work.
func (t thread) evaluate(r *role, f *interp.Frame, c *opspec.Call) error {
	op, inside := c.Op, t
	inside.isFused = t.isFused || r.fuses
	code := inside.interpreter()
	if r.applies {
		code = t.applying(op)
	}
	var err error
	if t.Memo != nil && !r.runsOthers && !r.applies {
		err = code.Recall(t.Memo, f, c)
	} else {
		err = code.Evaluate(f, c)
	}
	if err != nil {
		return err
	}
	if r.runsOthers && !r.fuses || !slices.ContainsFunc(c.In, isTensor) && !slices.ContainsFunc(c.Out, isTensor) {
		return nil
	}
	results := tensorsOf(op.Results(), c.Out)
	for i, result := range results {
		declared := op.Result(i).Type()
		if isTensor(c.Out[i]) && result.Elem != ir.None && tensor.Holds(declared.Elem()) && !hasShape(declared, result.Shape) {
			return t.code.Faultf(op, shapeMismatch, i, declared, result.Type())
		}
	}
	if len(c.Rescales) > 0 && t.holder == nil {
		t.report.Rescales[op.ID()] = c.Rescales
	}
	if !t.isFused {
		t.spend(op, tensorsOf(op.Operands(), c.In), results)
	}
	return nil
}

// applying returns the interpreter for an op whose computations are on single elements. Its kernel may know what those
// do without running them, so they count as reached with it.
func (t thread) applying(op *ir.Op) interp.Thread {
	if t.code.Site == nil && !t.code.Reached[op.ID()] {
		for _, holder := range append(t.code.Symbols.Reachable(op), op) {
			for inner := range holder.Walk() {
				t.code.Reached[inner.ID()] = true
			}
		}
	}
	return t.interpreter().Inner()
}

func hasShape(declared *ir.Type, shape []int64) bool {
	if declared.Rank() != len(shape) {
		return !declared.HasRank()
	}
	for axis, size := range declared.Shape() {
		if size != ir.Dynamic && size != shape[axis] {
			return false
		}
	}
	return true
}
