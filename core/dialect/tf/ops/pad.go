package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func paddingOps(s *specs) {
	grown := padded(dim.Plus)
	s.add("Pad", spec{Infer: grown, Eval: eval(func(c *call) *tensor.Tensor {
		return c.Pad(c.Input("input"), paddings(c), nil)
	})})
	s.add("PadV2", spec{Infer: grown, Eval: eval(func(c *call) *tensor.Tensor {
		return c.Pad(c.Input("input"), paddings(c), c.Input("constant_values"))
	})})
	s.add("MirrorPad", spec{Infer: grown, Eval: eval(func(c *call) *tensor.Tensor {
		return mirrorPad(c, c.Input("input"))
	})})
	s.add("MirrorPadGrad", spec{
		Infer: padded(func(size, margin int64) int64 { return size - margin }),
		Eval:  eval(mirrorPadGrad),
	})
}

// padded is the rule of an op that changes each dimension by its margins.
func padded(change func(size, margin int64) int64) opspec.Inferrer {
	return infer(func(q query) *ir.Type {
		t := q.Type("input")
		margins, known := q.Ints("paddings")
		if !known {
			return dim.OfRank(max(t.Rank(), int(q.Type("paddings").Dim(0))))
		}
		sizes := dim.List(t, len(margins)/2)
		for axis := range sizes {
			sizes[axis] = change(sizes[axis], margins[2*axis]+margins[2*axis+1])
		}
		return dim.Join(sizes)
	})
}

func paddings(c *call) []tensor.Margin {
	return tensor.Margins(c.Input("paddings"), c.Input("input").Rank())
}

func mirrorPad(c *call, x *tensor.Tensor) *tensor.Tensor {
	return c.MirrorPad(x, paddings(c), c.Attr("mode").Str() != "REFLECT")
}

// mirrorPadGrad pads the indexes of the elements, to learn where each gradient belongs.
func mirrorPadGrad(c *call) *tensor.Tensor {
	gradient := c.Input("input")
	shape := c.Crop(gradient, paddings(c)).Shape
	count := ir.Product(shape)
	places := mirrorPad(c, tensor.Of(ir.I64, shape, tensor.Count(count)...))
	return c.Segments(tensor.Sum, gradient, places, count).WithShape(shape...)
}
