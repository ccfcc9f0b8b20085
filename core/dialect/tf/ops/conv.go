package ops

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// convolution is a kind of convolution, which has a forward op and one for each gradient.
type convolution struct {
	// rank is that of its images.
	rank int
	// depthwise gives each input channel filters of its own.
	depthwise bool
}

func convolutionOps(s *specs) {
	planar, volumetric, depthwise := convolution{rank: 4}, convolution{rank: 5}, convolution{rank: 4, depthwise: true}
	s.add("Conv2D", planar.forward())
	s.add("Conv2DBackpropInput", planar.toInput())
	s.add("Conv2DBackpropFilter", planar.toFilter())
	s.add("Conv3D", volumetric.forward())
	s.add("Conv3DBackpropInputV2", volumetric.toInput())
	s.add("Conv3DBackpropFilterV2", volumetric.toFilter())
	s.add("DepthwiseConv2dNative", depthwise.forward())
	s.add("DepthwiseConv2dNativeBackpropInput", depthwise.toInput())
	s.add("DepthwiseConv2dNativeBackpropFilter", depthwise.toFilter())
}

func (v convolution) sweeps(op *ir.Op) []tensor.Sweep { return windowAttrs(op).sweeps(op, v.rank) }

// grouped returns the shape of a filter as package tensor takes it.
func (v convolution) grouped(filter []int64) []int64 {
	if !v.depthwise || len(filter) != v.rank {
		return filter
	}
	return []int64{filter[0], filter[1], 1, filter[2] * filter[3]}
}

func (v convolution) filter(c *call) *tensor.Tensor {
	filter := c.Input("filter")
	return filter.WithShape(v.grouped(filter.Shape)...)
}

// cost leaves depthwise convolutions to the vector unit.
func (v convolution) cost(product func(r tensorop.Ran) opspec.Matmul) opspec.Coster {
	if v.depthwise {
		return nil
	}
	return tensorop.Multiplies(product)
}

func (v convolution) forward() spec {
	s := spec{
		Infer: infer(v.infer),
		Eval: eval(func(c *call) *tensor.Tensor {
			return inDataFormat(c, c.Convolve(image(c, "input"), v.filter(c), v.sweeps(c.Op)))
		}),
		Cost: v.cost(func(r tensorop.Ran) opspec.Matmul { return tensorop.Unrolled(r.Type("filter"), -1, r.Out) }),
	}
	if !v.depthwise {
		s.Verify = checks(tensorop.Rank("input filter", v.rank), v.checkWindow, v.checkChannels, v.checkResult)
	}
	return s
}

func (v convolution) infer(q query) *ir.Type {
	input, filter := q.Type("input"), q.Type("filter")
	if !filter.HasRank() {
		return dim.With(dim.OfRank(v.rank), 0, input.Dim(0))
	}
	sweeps := v.sweeps(q.Op)
	for axis := range sweeps {
		sweeps[axis].Width = filter.Dim(axis)
	}
	channels := filter.Dim(-1)
	if v.depthwise {
		channels = dim.Times(channels, filter.Dim(-2))
	}
	return slid(q.Op, input, sweeps, channels)
}

func (v convolution) checkWindow(q query) error {
	for _, name := range []string{"strides", "dilations"} {
		steps := q.Attr(name).Ints()
		if q.HasAttr(name) && (len(steps) != v.rank || slices.Min(steps) <= 0) {
			return q.Errorf("needs %d positive %s, but has %v", v.rank, name, steps)
		}
	}
	margins := q.Attr("explicit_paddings").Ints()
	if q.Attr("padding").Str() == "EXPLICIT" && (len(margins) != 2*v.rank || slices.Min(margins) < 0) {
		return q.Errorf("needs %d explicit_paddings that are not negative, but has %v", 2*v.rank, margins)
	}
	return nil
}

func (v convolution) checkChannels(q query) error {
	channels, depth := q.Type("input").Dim(ChannelAxis(q.Op, v.rank)), q.Type("filter").Dim(-2)
	if channels > 0 && depth > 0 && channels%depth != 0 {
		return q.Errorf("has an input of %d channels, which is no multiple of the filter's %d", channels, depth)
	}
	return nil
}

func (v convolution) checkResult(q query) error {
	if !q.Type("input").HasRank() || !q.Type("filter").HasRank() {
		return nil
	}
	return q.NeedResults(v.infer(q))
}

func (v convolution) toInput() spec {
	return spec{
		Infer: infer(func(q query) *ir.Type {
			t := meetAll(dim.OfRank(v.rank), q.AsShape("input_sizes"))
			if v.depthwise || v.rank != 4 {
				return t
			}
			// Only here does TensorFlow take the batch from the gradient.
			return tf.Meet(t, dim.With(t, 0, q.Type("out_backprop").Dim(0)))
		}),
		Eval: eval(func(c *call) *tensor.Tensor {
			shape, gradient := imageShape(c, "input_sizes"), image(c, "out_backprop")
			return inDataFormat(c, c.ConvolveToInput(shape, v.filter(c), gradient, v.sweeps(c.Op)))
		}),
		Cost: v.cost(func(r tensorop.Ran) opspec.Matmul {
			product := tensorop.Unrolled(r.Type("filter"), -1, r.Type("out_backprop"))
			product.K, product.N = product.N, product.K
			return product
		}),
	}
}

func (v convolution) toFilter() spec {
	return spec{
		Infer: infer(func(q query) *ir.Type { return meetAll(dim.OfRank(v.rank), q.AsShape("filter_sizes")) }),
		Eval: eval(func(c *call) *tensor.Tensor {
			shape, gradient := c.Ints("filter_sizes"), image(c, "out_backprop")
			return c.ConvolveToFilter(image(c, "input"), v.grouped(shape), gradient, v.sweeps(c.Op)).WithShape(shape...)
		}),
		Cost: v.cost(func(r tensorop.Ran) opspec.Matmul {
			product := tensorop.Unrolled(r.Out, -1, r.Type("out_backprop"))
			product.M, product.K = product.K, product.M
			return product
		}),
	}
}
