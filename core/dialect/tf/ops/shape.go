package ops

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// shapeOps are those that compute with shapes. TensorFlow folds some of them by rules of their own, for which its limit
// on the size of constants does not hold.
func shapeOps(s *specs) {
	shape := spec{Infer: inferAll(inferShapes), Eval: evalAll(shapes), Cost: opspec.Free}
	s.add("ShapeN", shape)
	s.add("Shape", folding(shape, func(q query) (opspec.Folded, error) { return foldToShape(q, q.Type("input")) }))
	s.add("Rank", measure(func(t *ir.Type) int64 { return int64(t.Rank()) }))
	s.add("Size", measure((*ir.Type).NumElements))
	s.add("EnsureShape", spec{
		Infer: infer(func(q query) *ir.Type { return meetAll(q.Type("input"), q.Attr("shape").Type()) }),
		Fold:  fold(foldEnsureShape),
		Eval:  eval(ensureShape),
		Cost:  opspec.Free,
	})
	s.add("BroadcastArgs", spec{Infer: infer(inferBroadcastArgs), Eval: eval(BroadcastArgs), Cost: opspec.Free})
	s.add("BroadcastGradientArgs", spec{
		Infer: infer(func(query) *ir.Type { return dim.OfRank(1) }),
		Fold:  tensorop.Compute,
		Eval:  evalAll(broadcastGradientArgs),
		Cost:  opspec.Free,
	})
	s.add("ConcatOffset", spec{
		Infer: inferAll(func(q query) []*ir.Type { return q.Types("shape") }),
		Fold:  tensorop.Compute,
		Eval:  evalAll(concatOffset),
		Cost:  opspec.Free,
	})
	s.add("InvertPermutation", spec{
		Infer: infer(func(q query) *ir.Type { return dim.Join(dim.List(q.Type("x"), 1)) }),
		Eval:  eval(invertPermutation),
		Cost:  opspec.Free,
	})
}

func inferShapes(q query) []*ir.Type {
	return ir.Map(q.Types("input"), func(t *ir.Type) *ir.Type { return dim.Of(int64(t.Rank())) })
}

func shapes(c *call) []*tensor.Tensor {
	return ir.Map(c.Inputs("input"), func(t *tensor.Tensor) *tensor.Tensor {
		return tensor.Vector(c.Elem(0), t.Shape...)
	})
}

func foldToShape(q query, t *ir.Type) (opspec.Folded, error) {
	if !t.IsStatic() || !q.Out().Elem().IsInt() {
		return tensorop.Decline(tensorop.NotStatic)
	}
	return tensorop.ToConstant(ir.DenseVector(q.Out().Elem(), t.Shape()...))
}

// measure is the spec of an op that gives one number of its operand's type, which is negative while it is not known.
func measure(of func(*ir.Type) int64) spec {
	return spec{
		Infer: scalar,
		Fold: fold(func(q query) (opspec.Folded, error) {
			n := of(q.Type("input"))
			if n < 0 || !q.Out().IsStatic() {
				return tensorop.Decline(tensorop.NotStatic)
			}
			return tensorop.ToConstant(ir.Dense(q.Out(), n))
		}),
		Eval: eval(func(c *call) *tensor.Tensor { return tensor.Scalar(c.Elem(0), of(c.Input("input").Type())) }),
		Cost: opspec.Free,
	}
}

func foldEnsureShape(q query) (opspec.Folded, error) {
	want, have := q.Attr("shape").Type(), q.Type("input")
	isMet := func(wanted, size int64) bool { return wanted == ir.Dynamic || wanted == size }
	if !have.HasRank() || !want.HasRank() || !slices.EqualFunc(want.Shape(), have.Shape(), isMet) {
		return tensorop.Decline("the operand's type does not prove the shape")
	}
	return tensorop.ToValue(q.Value("input"))
}

func ensureShape(c *call) *tensor.Tensor {
	x, shape := c.Input("input"), c.Attr("shape")
	if !ir.CompatibleShapes(shape.Type(), x.Type()) {
		tensor.Failf("has a shape mismatch: %s against %s", x.Type(), shape)
	}
	return x
}

func inferBroadcastArgs(q query) *ir.Type {
	a, b := q.Type("s0").Dim(0), q.Type("s1").Dim(0)
	if min(a, b) < 0 {
		return dim.OfRank(1)
	}
	return dim.Of(max(a, b))
}

// BroadcastArgs gives the shape to which those in the operands s0 and s1 broadcast.
func BroadcastArgs(c *tensorop.Call) *tensor.Tensor {
	return tensor.Vector(c.Input("s0").Elem, tensor.BroadcastShape(c.Ints("s0"), c.Ints("s1"))...)
}

// broadcastGradientArgs returns, for each of two shapes, the axes along which it is broadcast to meet the other.
func broadcastGradientArgs(c *call) []*tensor.Tensor {
	a, b := c.Ints("s0"), c.Ints("s1")
	rank := len(tensor.BroadcastShape(a, b))
	if slices.Equal(a, b) {
		return []*tensor.Tensor{tensor.Vector(c.Elem(0)), tensor.Vector(c.Elem(1))}
	}
	return ir.Map([][]int64{a, b}, func(shape []int64) *tensor.Tensor {
		var axes []int64
		for axis := range rank {
			if own := axis - rank + len(shape); own < 0 || shape[own] == 1 {
				axes = append(axes, int64(axis))
			}
		}
		return tensor.Vector(c.Elem(0), axes...)
	})
}

func concatOffset(c *call) (offsets []*tensor.Tensor) {
	first := c.Ints("shape")
	axis := tensor.Axis(c.Int("concat_dim"), int64(len(first)))
	offset := make([]int64, len(first))
	for _, shape := range c.Inputs("shape") {
		sizes := tensor.Indexes(shape)
		if !slices.Equal(tensor.RemoveDim(sizes, axis), tensor.RemoveDim(first, axis)) {
			tensor.Failf("has a shape mismatch: %v against %v", sizes, first)
		}
		offsets = append(offsets, tensor.Vector(shape.Elem, offset...))
		offset[axis] += sizes[axis]
	}
	return offsets
}

func invertPermutation(c *call) *tensor.Tensor {
	x := c.Input("x")
	return tensor.Vector(x.Elem, tensor.Inverse(tensor.Permutation(c.Ints("x"), x.Len()))...)
}
