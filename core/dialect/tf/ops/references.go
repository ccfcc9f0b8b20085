package ops

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// referenceOps are those on the variables of TensorFlow 1. In a run, a reference is the handle of its variable.
func referenceOps(s *specs) {
	s.add("VariableV2 Variable", spec{Infer: byShapeAttr, Eval: tf.NamedVariable, Cost: opspec.Free})
	s.addUnregistered("IsVariableInitialized", "ref", spec{
		Infer: scalar,
		Eval:  eval(func(c *call) *tensor.Tensor { return tensor.Bool(c.Variable("ref").Value != nil) }),
	})
	assign := tensorop.Do(func(c *call) { c.Variable("ref").Value = c.Input("value") })
	s.add("Assign", spec{Infer: like("value"), Eval: onReferences(1, assign), Cost: opspec.Free})

	add := func(name, operands string, variables int, onResource spec) {
		first, _, _ := strings.Cut(operands, ";")
		s.addUnregistered(name, operands, spec{Infer: like(first), Eval: onReferences(variables, onResource.Eval)})
	}
	const scatter = "resource; indices; updates"
	add("AssignAdd", "resource; value", 1, assigning(tensor.Add))
	add("AssignSub", "resource; value", 1, assigning(tensor.Subtract))
	add("ScatterUpdate", scatter, 1, scatteringRows(nil))
	add("ScatterAdd", scatter, 1, scatteringRows(&tensor.Add))
	add("ScatterSub", scatter, 1, scatteringRows(&tensor.Subtract))
	add("ApplyGradientDescent", "var; alpha; delta", 1, optimizer{"var", "delta", descentStep}.dense())
	add("ApplyMomentum", "var; accum; lr; grad; momentum", 2, optimizer{"var accum", "grad", momentumStep}.dense())
	add("ApplyAdagrad", "var; accum; lr; grad", 2, optimizer{"var accum", "grad", plainAdagradStep}.dense())
	add("ApplyRMSProp", "var; ms; mom; lr; rho; momentum; epsilon; grad", 3,
		optimizer{"var ms mom", "grad", rmsPropStep}.dense())
	add("ApplyAdam", "var; m; v; beta1_power; beta2_power; lr; beta1; beta2; epsilon; grad", 3,
		optimizer{"var m v", "grad", adamStep}.dense())
}

// onReferences makes the evaluator of an op that changes its first operands, and gives the very first again.
func onReferences(variables int, change opspec.Evaluator) opspec.Evaluator {
	return func(c *opspec.Call) error {
		inner := *c
		inner.In, inner.Out = slices.Clone(c.In), nil
		for i := variables; i < len(c.In); i++ {
			handle, isTensor := c.In[i].Object.(*tensor.Tensor)
			if isTensor && tf.IsRef(c.Op.Operand(i).Type()) && handle.Variable != nil && handle.Variable.Value != nil {
				inner.In[i].Object = handle.Variable.Value
			}
		}
		if err := change(&inner); err != nil {
			return err
		}
		return c.Give(c.In[:1], nil)
	}
}

// placeholder evaluates one that no argument has replaced.
func placeholder(c *opspec.Call) error {
	const why = tensor.Unsupported("has no value; choose it as a feed")
	if len(c.Out) != 1 || c.Machine == nil {
		return why
	}
	value := c.Op.Result(0)
	if yield := value.OnlyUser(); yield.Has(ir.Terminator) && yield.Parent().NumResults() > 0 {
		value = yield.Parent().Result(0)
	}
	if !value.Unused() {
		return why
	}
	c.Out[0].Object = &tensor.Tensor{Elem: ir.None}
	return nil
}
