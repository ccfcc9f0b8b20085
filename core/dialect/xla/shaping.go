package xla

import (
	"cmp"
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func constant(c *call) *tensor.Tensor { return c.literal(c.Math) }

// literal returns the value of a constant. That of a quantized one is written as its stored integers.
func (in *Instruction) literal(m *tensor.Math) *tensor.Tensor {
	value, elem := in.Attrs.Get("value"), in.Results[0].Elem()
	if value.Kind() != ir.DenseAttr {
		tensor.Fail(tensor.ErrElided)
	}
	m.Reserve(value.Type().Shape()...)
	result := tensor.FromAttr(value)
	if result == nil {
		noKernelFor(value.Type().Elem())
	}
	if tensor.IsQuantized(elem) && tensor.IsInteger(result.Elem) {
		return tensor.Of(elem, result.Shape, result.Ints()...)
	}
	return result
}

func constantLike(c *call) *tensor.Tensor {
	value := c.Attrs.Get("value")
	if value.Kind() == ir.IntAttr {
		return c.Broadcast(tensor.Scalar(c.elem(0), value.Int()), c.operand(0).Shape)
	}
	return c.Broadcast(tensor.Scalar(c.elem(0), value.Float()), c.operand(0).Shape)
}

// sizes returns the elements of an operand that is a list of sizes or indexes.
func (c *call) sizes(operand int) []int64 {
	list := tensor.Indexes(c.operand(operand))
	if len(list) > maxList {
		tensor.Failf("has too many numbers in operand #%d", operand)
	}
	return list
}

func (c *call) iota(shape []int64) *tensor.Tensor {
	c.Reserve(shape...)
	rank := int64(len(shape))
	axis := c.axis("iota_dimension", rank)
	counts := c.converted(tensor.Vector(ir.I64, tensor.Count(shape[axis])...), c.elem(0))
	return c.Broadcast(counts.AlongAxis(axis, rank), shape)
}

func (c *call) reshape(shape []int64) *tensor.Tensor {
	c.Reserve(shape...)
	return c.operand(0).Reshape(shape...)
}

// placed makes the dimensions of x those that axes name, among others of size 1.
func (c *call) placed(x *tensor.Tensor, axes []int64, rank int64) *tensor.Tensor {
	needAxes("broadcast_dimensions", needLength("broadcast_dimensions", axes, x.Rank()), rank)
	shape := slices.Repeat([]int64{1}, int(rank))
	for i, axis := range axes {
		shape[axis] = x.Shape[i]
	}
	order := tensor.Count(x.Rank())
	slices.SortFunc(order, func(a, b int64) int { return cmp.Compare(axes[a], axes[b]) })
	return c.Transpose(x, order...).WithShape(shape...)
}

func (c *call) broadcastInDim(shape []int64) *tensor.Tensor {
	return c.Broadcast(c.placed(c.operand(0), c.list("broadcast_dimensions"), int64(len(shape))), shape)
}

// toResultShape and toGivenShape make the static and the dynamic variant of an instruction.
func toResultShape(compute func(c *call, shape []int64) *tensor.Tensor) routine {
	return single(func(c *call) *tensor.Tensor { return compute(c, c.shape(0)) })
}

func toGivenShape(compute func(c *call, shape []int64) *tensor.Tensor) routine {
	return single(func(c *call) *tensor.Tensor { return compute(c, c.sizes(max(0, len(c.operands)-1))) })
}

func broadcast(c *call) *tensor.Tensor {
	x := c.operand(0)
	return c.Broadcast(x, slices.Concat(c.list("broadcast_sizes"), x.Shape))
}

func transpose(c *call) *tensor.Tensor { return c.Transpose(c.operand(0), c.list("permutation")...) }

func reverse(c *call) *tensor.Tensor {
	x := c.operand(0)
	return c.Reverse(x, c.axes("dimensions", x.Rank())...)
}

func concatenate(c *call) *tensor.Tensor {
	return c.Concat(c.operands, c.axis("dimension", c.operand(0).Rank()))
}

func (c *call) slice(starts, limits, strides []int64) *tensor.Tensor {
	x := c.operand(0)
	needLength("start_indices", starts, x.Rank())
	needLength("limit_indices", limits, x.Rank())
	needWithin("strides", needLength("strides", strides, x.Rank()), 1, math.MaxInt64)
	box := tensor.Box{Offsets: starts, Sizes: make([]int64, x.Rank()), Strides: strides}
	for axis, size := range x.Shape {
		if starts[axis] < 0 || starts[axis] > limits[axis] || limits[axis] > size {
			tensor.Failf("cannot slice %s from %v to %v", x.Type(), starts, limits)
		}
		if length := limits[axis] - starts[axis]; length > 0 {
			box.Sizes[axis] = (length-1)/strides[axis] + 1
		}
	}
	return c.Cut(x, box)
}

func staticSlice(c *call) *tensor.Tensor {
	return c.slice(c.list("start_indices"), c.list("limit_indices"), c.perAxis("strides", c.operand(0).Rank(), 1))
}

func realDynamicSlice(c *call) *tensor.Tensor { return c.slice(c.sizes(1), c.sizes(2), c.sizes(3)) }

// indexesIn returns the elements of a tensor of indexes. An unsigned one that no int64 holds stays too large.
func indexesIn(t *tensor.Tensor) []int64 {
	indexes := tensor.Indexes(t)
	for i, index := range indexes {
		if index < 0 && t.Elem.IsUnsigned() {
			indexes[i] = math.MaxInt64
		}
	}
	return indexes
}

// corner returns the start indexes, which are the operands from one on.
func (c *call) corner(first int) (corner []int64) {
	for _, index := range c.operands[first:] {
		corner = append(corner, indexesIn(index)...)
	}
	return needLength("start_indices", corner, c.operand(0).Rank())
}

func dynamicSlice(c *call) *tensor.Tensor {
	return c.SliceWithin(c.operand(0), c.corner(1), needLength("slice_sizes", c.list("slice_sizes"), c.operand(0).Rank()))
}

func dynamicUpdateSlice(c *call) *tensor.Tensor {
	x := c.operand(0)
	return c.UpdateWithin(x, tensor.NeedRank(c.operand(1), x.Rank()), c.corner(2))
}

func getDimensionSize(c *call) *tensor.Tensor {
	x := c.operand(0)
	return tensor.Scalar(c.elem(0), x.Shape[c.axis("dimension", x.Rank())])
}
