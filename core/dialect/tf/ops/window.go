package ops

import (
	"strings"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// ChannelAxis returns the axis of the features in a tensor of this rank, by an op's data_format.
func ChannelAxis(op *ir.Op, rank int) int {
	if strings.HasPrefix(op.Attr("data_format").Str(), "NC") && rank > 2 {
		return 1
	}
	return rank - 1
}

// channelOrder returns the axes of an op's data format in the order that puts the channels last.
func channelOrder(op *ir.Op, rank int) []int64 {
	if rank < 1 {
		return nil
	}
	channel := int64(ChannelAxis(op, rank))
	return append(tensor.RemoveDim(tensor.Count(int64(rank)), channel), channel)
}

// spatialAxes returns those of an op's images that are neither the batch nor the channels.
func spatialAxes(op *ir.Op, rank int) []int64 { return channelOrder(op, rank)[1 : rank-1] }

// image returns an operand with its channels last.
func image(c *call, name string) *tensor.Tensor {
	x := c.Input(name)
	return c.Transpose(x, channelOrder(c.Op, len(x.Shape))...)
}

// imageShape is image for an operand that spells a shape.
func imageShape(c *call, name string) []int64 {
	shape := c.Ints(name)
	return ir.Map(channelOrder(c.Op, len(shape)), func(axis int64) int64 { return shape[axis] })
}

// inDataFormat undoes image.
func inDataFormat(c *call, x *tensor.Tensor) *tensor.Tensor {
	return c.Transpose(x, tensor.Inverse(channelOrder(c.Op, len(x.Shape)))...)
}

// entry returns element i of a list, or what a missing one stands for.
func entry(list []int64, i, missing int64) int64 {
	if i < int64(len(list)) {
		return list[i]
	}
	return missing
}

// window is how a convolution or a pooling moves. Its lists have an entry for each dimension in the op's data format.
type window struct{ widths, strides []int64 }

func windowAttrs(op *ir.Op) window { return window{op.Attr("ksize").Ints(), op.Attr("strides").Ints()} }

// sweeps returns one for each spatial axis of images of this rank.
func (w window) sweeps(op *ir.Op, rank int) []tensor.Sweep {
	padding := op.Attr("padding").Str()
	dilations, margins := op.Attr("dilations").Ints(), op.Attr("explicit_paddings").Ints()
	return ir.Map(spatialAxes(op, rank), func(axis int64) tensor.Sweep {
		sweep := tensor.Sweep{
			Width:    entry(w.widths, axis, ir.Dynamic),
			Stride:   entry(w.strides, axis, 0),
			Dilation: entry(dilations, axis, 1),
			Same:     padding == "SAME",
		}
		if padding == "EXPLICIT" {
			sweep.Padding = tensor.Margin{Before: entry(margins, 2*axis, 0), After: entry(margins, 2*axis+1, 0)}
		}
		return sweep
	})
}

// slid returns the shape of images after a window has moved along their spatial axes.
func slid(op *ir.Op, images *ir.Type, sweeps []tensor.Sweep, channels int64) *ir.Type {
	sizes := dim.List(images, len(sweeps)+2)
	for i, axis := range spatialAxes(op, len(sizes)) {
		sizes[axis], _, _ = sweeps[i].Over(sizes[axis])
	}
	sizes[ChannelAxis(op, len(sizes))] = channels
	return dim.Join(sizes)
}
