package tfl

import (
	"fmt"
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// products is the integer kernel of ops that sum products of two operands. A bias has the scale of those already.
func products(input, weights string) integerKernel {
	return func(c *call, inSteps stepper) *tensor.Tensor {
		var sums *tensor.Tensor
		if isSmall(c.Input(input)) && isSmall(c.Input(weights)) {
			sums = inSteps(ir.I32)
		}
		if sums == nil || mayWrap(c, c.Input(weights).Len()/max(1, channelsOf(sums))) {
			sums = inSteps(ir.F64)
		}
		scales := c.Input(weights).Elem.Quant().Scales
		count := int64(len(scales))
		if count > 1 && count != sums.Dim(-1) {
			tensor.Failf("has %d scales for %d output channels", count, sums.Dim(-1))
		}
		inputScale, resultScale := tensorop.Scale(c.Input(input).Elem), tensorop.Scale(c.Elem(0))
		rescales := make([]tensor.Rescale, count)
		for k, scale := range scales {
			of := "result"
			if count > 1 {
				of = fmt.Sprint("channel ", k)
			}
			rescales[k] = c.Rescale(of, inputScale*scale/resultScale)
		}
		least, most := c.StoredRange(activationRange(c))
		return c.Rescaled(sums, rescales, c.Elem(0), least, most)
	}
}

// mostSteps is how far a quantized number of 8 bits is from zero at most.
const mostSteps = 255

func isSmall(t *tensor.Tensor) bool {
	q := t.Elem.Quant()
	return tensor.IsQuantized(t.Elem) && max(q.Max-slices.Min(q.ZeroPoints), slices.Max(q.ZeroPoints)-q.Min) <= mostSteps
}

// biasOf returns that of an op which may have none among its operands.
func biasOf(c *call) *tensor.Tensor {
	if c.Op.Is("tfl.mul", "tfl.batch_matmul") {
		return nil
	}
	return c.Optional("bias")
}

func channelsOf(t *tensor.Tensor) int64 { return ir.Product(t.Shape[max(0, t.Rank()-1):]) }

// mayWrap reports whether so many products of small factors, and the op's bias, may be too much for an i32.
func mayWrap(c *call, terms int64) bool {
	room := math.MaxInt32 - max(1, terms)*mostSteps*mostSteps
	bias := biasOf(c)
	if bias != nil && !tensor.IsQuantized(bias.Elem) {
		return true
	}
	for i := int64(0); bias != nil && i < bias.Len(); i++ {
		if steps := bias.Steps(i); max(steps, -steps) > room {
			return true
		}
	}
	return room < 0
}
