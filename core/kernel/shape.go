package kernel

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define(func(c *Call) *Tensor { return c.Inputs[0] },
		"Identity", "StopGradient", "PreventGradient", "Snapshot", "GuaranteeConst", "DebugIdentityV2", "XlaSharding", "Conj",
		"PlaceholderWithDefault")
	defineMany(func(c *Call) []*Tensor { return c.Inputs }, "IdentityN", "XlaOptimizationBarrier")
	defineMany(func(c *Call) []*Tensor { return nil }, "NoOp")
	defineMany(assert, "Assert")
	define(constant, "Const")
	kernels["arith.constant"] = kernels["tf.Const"]
	define(ensureShape, "EnsureShape")
	define(setDynamicSize, "XlaSetDynamicDimensionSize")
	define(toBool, "ToBool")
	defineMany(func(c *Call) []*Tensor {
		return ir.Map(c.Inputs, func(t *Tensor) *Tensor { return vector(c.resultElem(0), t.Shape...) })
	}, "Shape", "ShapeN")
	define(func(c *Call) *Tensor { return scalarOf(c.resultElem(0), c.Inputs[0].Len()) }, "Size")
	define(func(c *Call) *Tensor { return scalarOf(c.resultElem(0), c.Inputs[0].rank()) }, "Rank")
	define(reshape, "Reshape")
	define(squeeze, "Squeeze")
	define(func(c *Call) *Tensor {
		x := c.Inputs[0]
		return x.reshaped(insertDim(x.Shape, axisIn(c.integer(1), x.rank()+1), 1)...)
	}, "ExpandDims")
	define(func(c *Call) *Tensor { return c.broadcast(c.Inputs[1], c.ints(0)) }, "Fill")
	define(func(c *Call) *Tensor { return c.broadcast(c.Inputs[0], c.ints(1)) }, "BroadcastTo")
	define(func(c *Call) *Tensor { return c.zeros(c.resultElem(0), c.ints(0)...) }, "Empty")
	define(fakeParam, "FakeParam")
	define(linSpace, "LinSpace")
	define(zerosLike, "ZerosLike")
	define(func(c *Call) *Tensor { return c.broadcast(scalarOf(c.Inputs[0].Elem, 1), c.Inputs[0].Shape) }, "OnesLike")
	define(arithmeticRange, "Range")
	define(func(c *Call) *Tensor { return vector(c.Inputs[0].Elem, broadcastShape(c.ints(0), c.ints(1))...) }, "BroadcastArgs")
	defineMany(broadcastGradientArgs, "BroadcastGradientArgs")
	defineMany(concatOffset, "ConcatOffset")
	define(invertPermutation, "InvertPermutation")
}

func constant(c *Call) *Tensor {
	value := c.Attrs.Get("value")
	if value.Kind() == ir.OpaqueAttr {
		unsupported("has no value: the constant was elided when the IR was printed")
	}
	if err := Fits(value.Type().Shape(), c.MaxElements); err != nil {
		panic(failure{err})
	}
	t := FromAttr(value)
	if t == nil {
		unsupported("has no kernel for constants of type %s", value.Type())
	}
	return t
}

func assert(c *Call) []*Tensor {
	if c.scalar(0) == 0 {
		fail("failed: its condition is false")
	}
	return nil
}

func ensureShape(c *Call) *Tensor {
	if shape := c.Attrs.Get("shape"); !ir.CompatibleShapes(shape.Type(), c.Inputs[0].Type()) {
		fail("has a shape mismatch: %s against %s", c.Inputs[0].Type(), shape)
	}
	return c.Inputs[0]
}

// setDynamicSize cuts off the padding that XLA would carry along and mask.
func setDynamicSize(c *Call) *Tensor {
	x, size := c.Inputs[0], c.integer(2)
	axis := axisIn(c.integer(1), x.rank())
	if size < 0 || size > x.Shape[axis] {
		fail("cannot give dimension %d of %s the size %d", axis, x.Type(), size)
	}
	return c.copyOf(whole(x).along(axis, 0, size, 1))
}

// IsTrue tells which way a branch on t goes: a scalar is true unless it is zero, and any other tensor unless it is empty.
func (t *Tensor) IsTrue() bool {
	switch {
	case t.rank() > 0 && t.Len() != 1 || t.Stored() == 0:
		return t.Len() > 0
	case t.Elem == stringType:
		return t.Strings[0] != ""
	}
	return t.At(0) != 0
}

func toBool(c *Call) *Tensor {
	x := c.Inputs[0]
	return scalarOf(ir.I1, truth(x.rank() > 0 && x.Len() > 0 || x.IsTrue()))
}

func zerosLike(c *Call) *Tensor {
	if list := c.Inputs[0].List; list != nil {
		return listOf(make([]*Tensor, len(list.Items)), list.ItemShape)
	}
	return c.like(c.Inputs[0])
}

func reshape(c *Call) *Tensor {
	x, shape := c.Inputs[0], c.ints(1)
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = x.Len() / max(1, -ir.Product(shape))
	}
	if ir.Product(shape) != x.Len() || Fits(shape, math.MaxInt64) != nil {
		fail("has a shape mismatch: %v cannot be reshaped to %v", x.Shape, c.ints(1))
	}
	return x.reshaped(shape...)
}

// marks returns, for each axis of a tensor of this rank, whether it is among axes.
func marks(axes []int64, rank int64) []bool {
	marked := make([]bool, rank)
	for _, axis := range axes {
		marked[axisIn(axis, rank)] = true
	}
	return marked
}

func squeeze(c *Call) *Tensor {
	x, axes := c.Inputs[0], c.Attrs.Get("squeeze_dims").Ints()
	var shape []int64
	for axis, named := range marks(axes, x.rank()) {
		if size := x.Shape[axis]; named && size != 1 {
			fail("cannot squeeze dimension %d of %s", axis, x.Type())
		} else if size != 1 || !named && len(axes) > 0 {
			shape = append(shape, size)
		}
	}
	return x.reshaped(shape...)
}

func arithmeticRange(c *Call) *Tensor {
	start, limit, delta := c.scalar(0), c.scalar(1), c.scalar(2)
	count := math.Ceil((limit - start) / delta)
	if delta == 0 || !(count >= 0) {
		fail("cannot go from %v to %v in steps of %v", start, limit, delta)
	}
	result := c.zeros(c.Inputs[0].Elem, int64(min(count, 1<<62)))
	for i := range result.Floats {
		result.Floats[i] = start + float64(i)*delta
	}
	for i := range result.Ints {
		result.Ints[i] = c.Inputs[0].Ints[0] + int64(i)*c.Inputs[2].Ints[0]
	}
	return result
}

// broadcastGradientArgs returns, for each of two shapes, the axes along which it is broadcast to meet the other.
func broadcastGradientArgs(c *Call) []*Tensor {
	shapes := [][]int64{c.ints(0), c.ints(1)}
	rank := len(broadcastShape(shapes[0], shapes[1]))
	return ir.Map(shapes, func(shape []int64) *Tensor {
		var axes []int64
		for axis := range rank {
			if own := axis - rank + len(shape); (own < 0 || shape[own] == 1) && !slices.Equal(shapes[0], shapes[1]) {
				axes = append(axes, int64(axis))
			}
		}
		return vector(c.resultElem(0), axes...)
	})
}

func concatOffset(c *Call) (offsets []*Tensor) {
	first := c.ints(1)
	axis, offset := axisIn(c.integer(0), int64(len(first))), make([]int64, len(first))
	for _, shape := range c.Inputs[1:] {
		if !slices.Equal(removeDim(shape.Ints, axis), removeDim(first, axis)) {
			fail("has a shape mismatch: %v against %v", shape.Ints, first)
		}
		offsets = append(offsets, vector(shape.Elem, offset...))
		offset[axis] += shape.Ints[axis]
	}
	return offsets
}

func needPermutation(order []int64, rank int64) []int64 {
	if int64(len(order)) != rank || slices.Contains(marks(order, rank), false) {
		fail("needs a permutation of %d axes, but got %v", rank, order)
	}
	return ir.Map(order, func(axis int64) int64 { return axisIn(axis, rank) })
}

func inverse(order []int64) []int64 {
	result := make([]int64, len(order))
	for i, axis := range order {
		result[axis] = int64(i)
	}
	return result
}

func invertPermutation(c *Call) *Tensor {
	return vector(c.Inputs[0].Elem, inverse(needPermutation(c.ints(0), c.Inputs[0].Len()))...)
}

// fakeParam stands for a value that one branch of a conditional does not compute, and that nothing will read.
func fakeParam(c *Call) *Tensor {
	if !Holds(c.resultElem(0)) {
		return listOf(nil, nil)
	}
	return c.zeros(c.resultElem(0), ir.Map(c.Attrs.Get("shape").Type().Shape(), func(size int64) int64 { return max(size, 0) })...)
}

func linSpace(c *Call) *Tensor {
	result, start := c.zeros(c.Inputs[0].Elem, c.integer(2)), c.scalar(0)
	for i := range result.Floats {
		result.Floats[i] = start + (c.scalar(1)-start)*float64(i)/float64(max(1, len(result.Floats)-1))
	}
	return result
}
