package kernel

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define(maxPool, "MaxPool", "MaxPool3D")
	define(maxPoolGrad, "MaxPoolGrad", "MaxPool3DGrad")
	define(func(c *Call) *Tensor { return maxPool(c.withWindowOperands(1)) }, "MaxPoolV2")
	define(func(c *Call) *Tensor { return maxPoolGrad(c.withWindowOperands(3)) }, "MaxPoolGradV2")
	define(avgPool, "AvgPool", "AvgPool3D")
	define(avgPoolGrad, "AvgPoolGrad", "AvgPool3DGrad")
}

// withWindowOperands turns the window's size and strides from operands into attributes.
func (c *Call) withWindowOperands(first int) *Call {
	call := *c
	call.Attrs = c.Attrs.With("ksize", ir.IntArray(c.ints(first)...)).With("strides", ir.IntArray(c.ints(first+1)...))
	return &call
}

func (c *Call) poolingWindows(shape []int64) windows {
	widths := c.shapeChannelsLast(c.Attrs.Get("ksize").Ints())
	if widths[0] != 1 || widths[len(widths)-1] != 1 {
		unsupported("has no kernel for pooling across the batch or the channels")
	}
	return c.windowsOf(shape, widths[1:len(widths)-1])
}

// winners returns the shape of the pooled input, and for each of its elements the index of the input element that it is.
func (c *Call) winners(x *Tensor) (shape, indexes []int64) {
	w := c.poolingWindows(x.Shape)
	shape = w.outputShape(w.channels)
	indexes = c.filled(ir.I64, shape, -1).Ints
	w.each(0, w.count(), func(window, _, pixel int64) {
		for channel := range w.channels {
			if best, at := &indexes[window*w.channels+channel], pixel*w.channels+channel; *best < 0 || x.Floats[at] > x.Floats[*best] {
				*best = at
			}
		}
	})
	return shape, indexes
}

func maxPool(c *Call) *Tensor {
	x := c.channelsLast(0)
	shape, indexes := c.winners(x)
	return c.inDataFormat(&Tensor{Elem: x.Elem, Shape: shape, Floats: ir.Map(indexes, x.At)})
}

func maxPoolGrad(c *Call) *Tensor {
	x := c.channelsLast(0)
	shape, indexes := c.winners(x)
	result := c.like(x)
	for i, gradient := range needShape(c.channelsLast(2), shape).Floats {
		result.Floats[indexes[i]] += gradient
	}
	return c.inDataFormat(result)
}

// eachShare visits each pair of an input and an output element, with the weight of the one in the average that is the other.
func (w windows) eachShare(visit func(input, output int64, weight float64)) {
	covered := slices.Repeat([]float64{0}, int(w.positions))
	w.each(0, w.positions, func(window, _, _ int64) { covered[window]++ })
	w.each(0, w.count(), func(window, _, pixel int64) {
		for channel := range w.channels {
			visit(pixel*w.channels+channel, window*w.channels+channel, 1/covered[window%w.positions])
		}
	})
}

func avgPool(c *Call) *Tensor {
	x := c.channelsLast(0)
	w := c.poolingWindows(x.Shape)
	result := c.zeros(x.Elem, w.outputShape(w.channels)...)
	w.eachShare(func(input, output int64, weight float64) { result.Floats[output] += weight * x.Floats[input] })
	return c.inDataFormat(result)
}

func avgPoolGrad(c *Call) *Tensor {
	result := c.zeros(c.Inputs[1].Elem, c.shapeChannelsLast(c.ints(0))...)
	w := c.poolingWindows(result.Shape)
	gradient := needShape(c.channelsLast(1), w.outputShape(w.channels))
	w.eachShare(func(input, output int64, weight float64) { result.Floats[input] += weight * gradient.Floats[output] })
	return c.inDataFormat(result)
}
