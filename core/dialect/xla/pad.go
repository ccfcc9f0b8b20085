package xla

import (
	"slices"

	"github.com/passlens/passlens/core/tensor"
)

// setDimensionSize cuts a dimension to its new size. What it gains is undefined, and here zero.
func setDimensionSize(c *call) *tensor.Tensor {
	x := c.operand(0)
	axis, size := c.axis("dimension", x.Rank()), needLength("size", c.sizes(1), 1)[0]
	none := make([]int64, x.Rank())
	return c.padded(x, c.Zeros(x.Elem), padding{none, tensor.WithDim(none, axis, size-x.Shape[axis]), none})
}

// padding is how many elements go before, after and between those of each axis. Negative edges cut elements off.
type padding struct{ low, high, interior []int64 }

func staticPad(c *call) *tensor.Tensor {
	x := c.operand(0)
	interior := c.perAxis("interior_padding", x.Rank(), 0)
	return c.padded(x, c.operand(1), padding{c.list("edge_padding_low"), c.list("edge_padding_high"), interior})
}

func dynamicPad(c *call) *tensor.Tensor {
	return c.padded(c.operand(0), c.operand(1), padding{c.sizes(2), c.sizes(3), c.sizes(4)})
}

func (c *call) padded(x, fill *tensor.Tensor, p padding) *tensor.Tensor {
	for _, edge := range [][]int64{p.low, p.high} {
		needWithin("padding", needLength("padding", edge, x.Rank()), -maxExtent, maxExtent)
	}
	needWithin("interior_padding", needLength("interior_padding", p.interior, x.Rank()), 0, maxExtent)
	tensor.NeedElem(tensor.NeedRank(fill, 0), x.Elem)
	var shape []int64
	var kept, place tensor.Box
	for axis, size := range x.Shape {
		low, step := p.low[axis], p.interior[axis]+1
		length := low + max(0, (size-1)*step+1) + p.high[axis]
		first := max(0, (step-1-low)/step)
		count := max(0, min(size, (length-low+step-1)/step)-first)
		shape = append(shape, length)
		kept = withAxis(kept, first, count, 1)
		place = withAxis(place, low+first*step, count, step)
	}
	if slices.Equal(shape, x.Shape) && slices.Equal(kept.Sizes, x.Shape) {
		return x
	}
	result := c.Broadcast(fill, shape)
	if !slices.Equal(kept.Sizes, x.Shape) {
		x = c.Cut(x, kept)
	}
	result.Paste(place, x)
	return result
}

func withAxis(box tensor.Box, offset, size, stride int64) tensor.Box {
	box.Offsets = append(box.Offsets, offset)
	box.Sizes = append(box.Sizes, size)
	box.Strides = append(box.Strides, stride)
	return box
}
