package ops

import (
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func quantizationOps(s *specs) {
	s.add("FakeQuantWithMinMaxArgs", spec{Traits: ir.FakeQuantizes, Eval: eval(FakeQuant)})
	s.add("FakeQuantWithMinMaxVars", spec{
		Traits: ir.FakeQuantizes,
		Infer:  like("inputs"),
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.Map(c.Input("inputs"), snap(c, c.Float("min"), c.Float("max")))
		}),
	})
	s.add("FakeQuantWithMinMaxVarsPerChannel", spec{
		Traits: ir.FakeQuantizes,
		Infer:  like("inputs"),
		Eval:   eval(fakeQuantPerChannel),
	})
	s.add("QuantizeAndDequantizeV2 QuantizeAndDequantizeV4", spec{InferNeeds: "axis", Infer: like("input")})
	s.add("QuantizeAndDequantizeV3 Dequantize", spec{Infer: like("input")})
	s.add("UniformQuantize UniformDequantize UniformRequantize", spec{Infer: like("input")})
	s.add("UniformQuantizedClipByValue", spec{Infer: like("operand")})
}

// snap returns the function that rounds to the op's grid over a range.
func snap(c *call, low, high float64) func(float64) float64 {
	grid := tensor.Grid{Low: low, High: high, Bits: c.Attr("num_bits").IntOr(8), Narrow: c.Flag("narrow_range")}
	return grid.Snap(!c.Unrounded)
}

// FakeQuant rounds floats to a grid between the attributes min and max.
func FakeQuant(c *tensorop.Call) *tensor.Tensor {
	return c.Map(c.Only(), snap(c, c.FloatAttr("min", -6), c.FloatAttr("max", 6)))
}

func fakeQuantPerChannel(c *call) *tensor.Tensor {
	x := tensor.NeedFloats(c.Input("inputs"))
	lows, highs := tensor.PerChannel(c.Input("min"), x), tensor.PerChannel(c.Input("max"), x)
	values := x.Floats()
	for channel := range lows {
		round := snap(c, lows[channel], highs[channel])
		for i := channel; i < len(values); i += len(lows) {
			values[i] = round(values[i])
		}
	}
	return c.Rounded(x.Elem, x.Shape, values)
}
