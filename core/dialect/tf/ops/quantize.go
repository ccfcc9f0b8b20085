package ops

import (
	"math"
	"slices"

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
	s.add("QuantizeAndDequantizeV2 QuantizeAndDequantizeV4", spec{
		InferNeeds: "axis",
		Infer:      like("input"),
		Eval:       eval(quantizeAndDequantize),
	})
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

// quantizeAndDequantize rounds to a grid whose zero is the integer 0, and which is just wide enough for the range.
func quantizeAndDequantize(c *call) *tensor.Tensor {
	x := tensor.NeedFloats(c.Input("input"))
	if c.Attr("axis").IntOr(-1) != -1 {
		tensor.Unsupportedf("has no kernel for a range along an axis")
	}
	low, high := c.Float("input_min"), c.Float("input_max")
	if values := x.Floats(); !c.Flag("range_given") && len(values) > 0 {
		low, high = slices.Min(values), slices.Max(values)
	}
	isSigned := c.Attr("signed_input") != ir.Bool(false)
	least, most := ir.StorageRange(isSigned, int(c.Attr("num_bits").IntOr(8)))
	if isSigned && c.Flag("narrow_range") {
		least++
	}
	step := max(high/float64(most), math.SmallestNonzeroFloat32)
	if isSigned {
		step = max(step, low/float64(least))
	}
	round := math.RoundToEven
	if c.Attr("round_mode").Str() == "HALF_UP" {
		round = func(steps float64) float64 { return math.Floor(steps + 0.5) }
	}
	return c.Map(x, func(value float64) float64 {
		steps := value / step
		if c.Flag("range_given") {
			steps = min(max(steps, float64(least)), float64(most))
		}
		if !c.Unrounded {
			steps = round(steps)
		}
		return steps * step
	})
}
