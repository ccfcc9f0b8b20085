package tosa

import (
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var scaleOps = []opspec.Op{
	{Name: "tosa.apply_scale", Traits: ir.Elementwise, Eval: opspec.Prepared(applyScale)},
	{Name: "tosa.rescale", Eval: eval(rescale)},
}

// scaled returns value × multiplier ÷ 2^shift, rounded. To round twice is to round the upper 32 bits first.
func scaled(value, multiplier, shift int64, roundsTwice bool) int64 {
	if shift < 0 || shift > 63 {
		tensor.Failf("has the shift %d, which is not in [0, 63]", shift)
	}
	half := int64(uint64(1) << shift >> 1)
	switch {
	case !roundsTwice || shift <= 31:
	case value >= 0:
		half += 1 << 30
	default:
		half -= 1 << 30
	}
	return (value*multiplier + half) >> shift
}

func roundsTwice(op *ir.Op) (bool, error) {
	mode := op.Attr("rounding_mode").Str()
	if mode == "INEXACT_ROUND" {
		return false, tensor.Unsupported("has no kernel for inexact rounding, which is up to the machine")
	}
	return mode == "DOUBLE_ROUND", nil
}

func applyScale(op *ir.Op) (opspec.Evaluator, error) {
	twice, err := roundsTwice(op)
	return interp.Elementwise(func(_ *ir.Op, t interp.Types, in, out []opspec.Value) (err error) {
		defer tensor.Recover(&err)
		out[0] = interp.Int(t.Out, scaled(in[0].Int(), in[1].Int(), in[2].Int(), twice))
		return nil
	}), err
}

// widening returns the function that reads the integers of a type as signed or as unsigned ones.
func widening(elem *ir.Type, isUnsigned bool) func(int64) int64 {
	if !isUnsigned {
		return func(value int64) int64 { return value }
	}
	return func(value int64) int64 { return value & (1<<elem.Width() - 1) }
}

func rescale(c *call) *tensor.Tensor {
	x, multipliers, shifts := c.Input("input"), c.Ints("multiplier"), c.Ints("shift")
	twice, isUnsigned := tensor.Must(roundsTwice(c.Op)), c.Flag("output_unsigned")
	read := widening(x.Elem, c.Flag("input_unsigned"))
	zeroIn, zeroOut := read(c.Int("input_zp")), widening(c.Elem(0), isUnsigned)(c.Int("output_zp"))
	low, high := ir.StorageRange(!isUnsigned, c.Elem(0).Width())
	channels := int64(1)
	if c.Flag("per_channel") {
		channels = x.Dim(-1)
	}
	if int64(len(multipliers)) != channels || int64(len(shifts)) != channels {
		tensor.Failf("needs %d multipliers and shifts, but got %d and %d", channels, len(multipliers), len(shifts))
	}
	return mapInts(c, x, func(at, value int64) int64 {
		result := int32(scaled(read(value)-zeroIn, multipliers[at%channels], shifts[at%channels], twice))
		return min(max(int64(result+int32(zeroOut)), low), high)
	})
}
