package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// pooling is a kind of pooling.
type pooling struct {
	// rank is that of its images.
	rank int
	// byOperands says that the window's size and strides are operands, and not attributes.
	byOperands bool
}

func poolingOps(s *specs) {
	planar, volumetric, dynamic := pooling{rank: 4}, pooling{rank: 5}, pooling{rank: 4, byOperands: true}
	s.add("MaxPool", planar.forward("input", (*tensor.Math).MaxPool))
	s.add("MaxPoolV2", dynamic.forward("input", (*tensor.Math).MaxPool))
	s.add("MaxPool3D", volumetric.forward("input", (*tensor.Math).MaxPool))
	s.add("AvgPool", planar.forward("value", (*tensor.Math).AveragePool))
	s.add("AvgPool3D", volumetric.forward("input", (*tensor.Math).AveragePool))
	s.add("MaxPoolGrad", planar.maxGradient())
	s.add("MaxPoolGradV2", dynamic.maxGradient())
	s.add("MaxPool3DGrad", volumetric.maxGradient())
	s.add("AvgPoolGrad", planar.averageGradient())
	s.add("AvgPool3DGrad", volumetric.averageGradient())
}

func (p pooling) knownWindow(q query) (w window) {
	if !p.byOperands {
		return windowAttrs(q.Op)
	}
	w.widths, _ = q.Ints("ksize")
	w.strides, _ = q.Ints("strides")
	return w
}

func (p pooling) sweeps(c *call) []tensor.Sweep {
	w := windowAttrs(c.Op)
	if p.byOperands {
		w = window{c.Ints("ksize"), c.Ints("strides")}
	}
	if len(w.widths) != p.rank {
		tensor.Failf("needs a ksize of %d entries, but has %v", p.rank, w.widths)
	}
	if w.widths[0] != 1 || w.widths[ChannelAxis(c.Op, p.rank)] != 1 {
		tensor.Unsupportedf("has no kernel for pooling across the batch or the channels")
	}
	return w.sweeps(c.Op, p.rank)
}

func (p pooling) forward(input string, pool func(*tensor.Math, *tensor.Tensor, []tensor.Sweep) *tensor.Tensor) spec {
	return spec{
		Infer: infer(func(q query) *ir.Type {
			t := q.Type(input)
			return slid(q.Op, t, p.knownWindow(q).sweeps(q.Op, p.rank), t.Dim(ChannelAxis(q.Op, p.rank)))
		}),
		Eval: eval(func(c *call) *tensor.Tensor { return inDataFormat(c, pool(c.Math, image(c, input), p.sweeps(c))) }),
	}
}

func (p pooling) maxGradient() spec {
	return spec{
		Infer: infer(func(q query) *ir.Type { return dim.Join(dim.List(q.Type("orig_input"), p.rank)) }),
		Eval: eval(func(c *call) *tensor.Tensor {
			return inDataFormat(c, c.MaxPoolGradient(image(c, "orig_input"), image(c, "grad"), p.sweeps(c)))
		}),
	}
}

func (p pooling) averageGradient() spec {
	return spec{
		Infer: infer(func(q query) *ir.Type { return meetAll(dim.OfRank(p.rank), q.AsShape("orig_input_shape")) }),
		Eval: eval(func(c *call) *tensor.Tensor {
			shape := imageShape(c, "orig_input_shape")
			return inDataFormat(c, c.AveragePoolGradient(shape, image(c, "grad"), p.sweeps(c)))
		}),
	}
}
