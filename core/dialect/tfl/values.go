package tfl

import (
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// valueOps are those that make a value from little, or keep one.
func valueOps(s *specs) {
	s.add("pseudo_const", spec{Eval: eval(tensorop.Constant), Cost: opspec.Free})
	s.add("no_value", spec{
		Eval: tensorop.Eval(func(*call) *tensor.Tensor { return &tensor.Tensor{Elem: ir.None} }),
		Cost: opspec.Free,
	})
	s.add("fill", spec{Eval: eval(func(c *call) *tensor.Tensor {
		return c.Broadcast(c.Input("input"), c.Ints("dims"))
	})})
	s.add("zeros_like", spec{Eval: eval(func(c *call) *tensor.Tensor {
		x := c.Input("input")
		return c.Zeros(x.Elem, x.Shape...)
	})})
	s.add("range", spec{Fold: computes(), Eval: eval(ops.Range)})
	s.add("random_uniform", drawing(tensor.Uniform))
	s.add("random_standard_normal", drawing(tensor.Normal))

	s.add("shape", spec{
		Fold: folds(staticShape),
		Eval: eval(func(c *call) *tensor.Tensor { return tensor.Vector(c.Elem(0), c.Input("input").Shape...) }),
		Cost: opspec.Free,
	})
	s.add("rank", spec{
		Fold: folds(knownRank),
		Eval: eval(func(c *call) *tensor.Tensor { return tensor.Scalar(c.Elem(0), c.Input("input").Rank()) }),
		Cost: opspec.Free,
	})
	s.add("broadcast_args", spec{Eval: eval(ops.BroadcastArgs)})

	s.add("read_variable", spec{Eval: eval(func(c *call) *tensor.Tensor { return c.Load("resource_id") })})
	s.add("assign_variable", spec{
		Eval: tensorop.Do(func(c *call) { c.Variable("resource_id").Value = c.Input("value").Real() }),
	})
	s.add("custom_tf", spec{
		Infer: inferWrapped,
		Eval:  func(c *opspec.Call) error { return c.Give(c.Machine.Region(c.Op.Region(0), c.In)) },
	})
	s.add("if", spec{Traits: ir.Chooses, Eval: tensorop.IfRegions})
	s.add("while", spec{Traits: ir.Loop | ir.KeepsConstants, Eval: tensorop.WhileRegions})
	s.add("var_handle", spec{Eval: tf.NamedVariable, Cost: opspec.Free})
}

func drawing(distribution tensor.Distribution) spec {
	return spec{Eval: eval(func(c *call) *tensor.Tensor {
		shape := c.Ints("shape")
		return c.Random(distribution, c.Seed(shape), c.Elem(0), shape)
	})}
}

func staticShape(q query) opspec.Folded {
	t := q.Type("input")
	if !t.IsStatic() {
		return opspec.Folded{}
	}
	return opspec.Folded{Attr: ir.DenseVector(q.Out().Elem(), t.Shape()...)}
}

func knownRank(q query) opspec.Folded {
	t := q.Type("input")
	if !t.HasRank() || !q.Out().IsStatic() {
		return opspec.Folded{}
	}
	return opspec.Folded{Attr: ir.Dense(q.Out(), t.Rank())}
}

// inferWrapped asks the op of TensorFlow inside what it gives for the operands of the one around it.
func inferWrapped(op *ir.Op, facts opspec.Facts) []*ir.Type {
	body := op.Body()
	if body == nil || body.Len() < 2 || body.First().NumOperands() != op.NumOperands() {
		return nil
	}
	types, _ := ops.Infer(body.First(), tensorop.Passing{Facts: facts, Values: op.Operands()})
	return types
}
