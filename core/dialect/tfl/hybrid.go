package tfl

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// A hybrid says how an op with quantized weights takes floats: it first rounds each run of them to 8 bits, over the
// range of that run.
type hybrid func(c *call, x, weights *tensor.Tensor) (run int64, isAsymmetric bool)

// byImage is the hybrid of a convolution. Only the oldest kernel, for a filter with one scale, is symmetric.
func byImage(c *call, x, filter *tensor.Tensor) (int64, bool) {
	return x.Len() / max(1, x.Dim(0)), !c.Op.Is("tfl.conv_2d") || !tensor.IsPerTensor(filter.Elem)
}

func byRow(c *call, _, weights *tensor.Tensor) (int64, bool) {
	return weights.Dim(-1), c.Flag("asymmetric_quantize_inputs")
}

// byMatrixRow is the hybrid of a batch of matrices.
func byMatrixRow(c *call, x, _ *tensor.Tensor) (int64, bool) {
	if c.Flag("adj_x") {
		return 1, false // its rows lie in no runs, and runs of one stay as they are
	}
	return x.Dim(-1), c.Flag("asymmetric_quantize_inputs")
}

// weighted makes the evaluator of an op that sums the products of an input and weights, in floats, integers or both.
func weighted(plain tensorop.Kernel, input, weights string, how hybrid) opspec.Evaluator {
	rounding := func(c *call) *tensor.Tensor {
		at, _ := c.Op.InputRange(input)
		c.Operands[at] = how.rounded(c, c.Operands[at], weights)
		return plain(c)
	}
	return evalEither(rounding, products(input, weights))
}

// rounded returns x as the op multiplies it by the operand of a name.
func (how hybrid) rounded(c *call, x *tensor.Tensor, weights string) *tensor.Tensor {
	stored := c.Op.Input(weights).Type()
	if c.Unrounded || !tensor.IsQuantized(stored) || c.Op.Result(0).Type().Elem() != ir.F32 || x.Len() == 0 {
		return x
	}
	run, isAsymmetric := how(c, x, &tensor.Tensor{Elem: stored.Elem(), Shape: c.Input(weights).Shape})
	values := tensor.NeedFloats(x).Floats()
	for part := range slices.Chunk(values, int(max(1, run))) {
		roundTo8Bits(part, isAsymmetric)
	}
	return tensor.Of(x.Elem, x.Shape, values...)
}

func roundTo8Bits(values []float64, isAsymmetric bool) {
	low, high := min(slices.Min(values), 0), max(slices.Max(values), 0)
	if low == high {
		return
	}
	scale, least, zero := max(-low, high)/127, -127.0, 0.0
	if isAsymmetric {
		scale, least = (high-low)/255, -128
		zero = math.Round(least - low/scale)
	}
	inverse := float32(1 / scale)
	for i, value := range values {
		stored := math.Round(float64(float32(zero) + float32(float32(value)*inverse)))
		values[i] = (min(max(stored, least), 127) - zero) * scale
	}
}
