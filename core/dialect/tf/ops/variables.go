package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func variableOps(s *specs) {
	s.add("VarHandleOp", spec{Eval: tf.NamedVariable, Cost: opspec.Free})
	s.add("ReadVariableOp", spec{
		Infer: infer(func(q query) *ir.Type { return held(q, "resource") }),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.Load("resource") }),
		Cost:  opspec.Free,
	})
	s.add("AssignVariableOp", spec{
		Eval: tensorop.Do(func(c *call) { c.Variable("resource").Value = c.Input("value") }),
		Cost: opspec.Free,
	})
	s.add("AssignAddVariableOp", assigning(tensor.Add))
	s.add("AssignSubVariableOp", assigning(tensor.Subtract))
	s.add("VarIsInitializedOp", spec{
		Infer: scalar,
		Eval:  eval(func(c *call) *tensor.Tensor { return tensor.Bool(c.Variable("resource").Value != nil) }),
	})
	s.add("VariableShape", spec{
		Infer: infer(func(q query) *ir.Type { return dim.Of(int64(held(q, "input").Rank())) }),
		Fold:  fold(func(q query) (opspec.Folded, error) { return foldToShape(q, held(q, "input")) }),
		Eval:  eval(func(c *call) *tensor.Tensor { return tensor.Vector(c.Elem(0), c.Load("input").Shape...) }),
		Cost:  opspec.Free,
	})

	s.add("ResourceGather", spec{
		InferNeeds: "batch_dims",
		Infer: infer(func(q query) *ir.Type {
			return gathered(q, held(q, "resource"), q.Attr("batch_dims").Int())
		}),
		Eval: eval(func(c *call) *tensor.Tensor {
			return gather(c, c.Load("resource"), c.Attr("batch_dims").Int())
		}),
		Cost: tensorop.Picks,
	})
	s.add("ResourceGatherNd", spec{
		Infer: infer(func(q query) *ir.Type { return gatheredPoints(held(q, "resource"), q.Type("indices")) }),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.GatherPoints(c.Load("resource"), c.Input("indices")) }),
		Cost:  tensorop.Picks,
	})
	s.add("ResourceStridedSliceAssign", updating("ref", func(c *call, old *tensor.Tensor) *tensor.Tensor {
		return c.UpdateStrided(old, Subscript(c), c.Input("value"))
	}))

	s.add("ResourceScatterUpdate", scatteringRows(nil))
	s.add("ResourceScatterAdd", scatteringRows(&tensor.Add))
	s.add("ResourceScatterSub", scatteringRows(&tensor.Subtract))
	s.add("ResourceScatterMul", scatteringRows(&tensor.Multiply))
	s.add("ResourceScatterDiv", scatteringRows(&tensor.Divide))
	s.add("ResourceScatterMax", scatteringRows(&tensor.Maximum))
	s.add("ResourceScatterMin", scatteringRows(&tensor.Minimum))
	s.add("ResourceScatterNdUpdate", scatteringPoints(nil))
	s.add("ResourceScatterNdAdd", scatteringPoints(&tensor.Add))
	s.add("ResourceScatterNdSub", scatteringPoints(&tensor.Subtract))
	s.addUnregistered("ResourceScatterNdMax", "ref; indices; updates", scatteringPoints(&tensor.Maximum))
	s.addUnregistered("ResourceScatterNdMin", "ref; indices; updates", scatteringPoints(&tensor.Minimum))
}

// updating is the spec of an op that computes the new value of a variable from the old one.
func updating(variable string, update func(c *call, old *tensor.Tensor) *tensor.Tensor) spec {
	return spec{Eval: tensorop.Do(func(c *call) { c.Variable(variable).Value = update(c, c.Load(variable)) })}
}

func assigning(f tensor.Binary) spec {
	return updating("resource", func(c *call, old *tensor.Tensor) *tensor.Tensor {
		return c.Combine(f, old, tensor.NeedShape(c.Input("value"), old.Shape...))
	})
}

func scatteringRows(f *tensor.Binary) spec {
	return updating("resource", func(c *call, old *tensor.Tensor) *tensor.Tensor {
		return c.Scatter(f, old, c.Input("indices").Expand(-1), c.Input("updates"))
	})
}

func scatteringPoints(f *tensor.Binary) spec {
	return updating("ref", func(c *call, old *tensor.Tensor) *tensor.Tensor {
		return c.Scatter(f, old, c.Input("indices"), c.Input("updates"))
	})
}
