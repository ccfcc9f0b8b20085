package kernel

import (
	"fmt"
	"math"

	"github.com/passlens/passlens/core/ir"
)

// Rescale is a multiplication by a real number in integers, as TensorFlow Lite does it: Real ≈ Multiplier × 2^(Shift − 31).
type Rescale struct {
	// Of says what is rescaled, like "result", "operand 1" or "channel 3".
	Of         string
	Real       float64
	Multiplier int32
	Shift      int
}

// rescale returns the Rescale for a factor, and notes it in the call.
func (c *Call) rescale(of string, factor float64) Rescale {
	fraction, shift := math.Frexp(factor)
	multiplier := math.Round(fraction * (1 << 31))
	if multiplier == 1<<31 {
		multiplier, shift = 1<<30, shift+1
	}
	if shift < -31 {
		multiplier, shift = 0, 0
	}
	c.Rescales = append(c.Rescales, Rescale{of, factor, int32(multiplier), shift})
	return c.Rescales[len(c.Rescales)-1]
}

// times keeps the upper half of the doubled product, and then shifts it right. Each of the two rounds.
func (r Rescale) times(x int64) int64 {
	x = min(max(x<<min(max(r.Shift, 0), 31), math.MinInt32), math.MaxInt32)
	high := (x*int64(r.Multiplier) + 1<<30) >> 31
	if r.Shift >= 0 {
		return high
	}
	return (high + 1<<(-r.Shift-1) - truth(high < 0)) >> -r.Shift
}

// An integerKernel computes a quantized result. It may call plain, which runs the op on its operands in steps of their scales.
type integerKernel func(c *Call, plain func() *Tensor) *Tensor

var integerKernels = map[string]integerKernel{
	"tfl.conv_2d": products(0, 1), "tfl.depthwise_conv_2d": products(0, 1), "tfl.fully_connected": products(0, 1),
	"tfl.batch_matmul": products(0, 1), "tfl.transpose_conv": products(2, 1), "tfl.mul": products(0, 1),
	"tfl.add": sumOf(1), "tfl.sub": sumOf(-1), "tfl.relu": clamped(0, math.Inf(1)), "tfl.relu6": clamped(0, 6),
	"tfl.relu_n1_to_1": clamped(-1, 1), "tfl.relu_0_to_1": clamped(0, 1), "tfl.average_pool_2d": integerAverage,
	"tfl.mean": integerMean,
}

func (c *Call) scale(i int) float64 {
	if !isPerTensor(c.Inputs[i].Elem) {
		fail("needs one scale for all of operand #%d, but got %s", i, c.Inputs[i].Type())
	}
	return c.Inputs[i].Elem.Quant().Scales[0]
}

func (c *Call) resultScale() float64 { return c.resultElem(0).Quant().Scales[0] }

// stored builds the result from each element's steps from zero, within its type's range and a real one.
func (c *Call) stored(shape []int64, low, high float64, steps func(i int) int64) *Tensor {
	result, q := c.zeros(c.resultElem(0), shape...), c.resultElem(0).Quant()
	bounds := Quantize(Of(ir.F64, []int64{2}, low, high), result.Elem).Ints
	for i := range result.Ints {
		result.Ints[i] = min(max(steps(i)+q.ZeroPoints[0], bounds[0]), bounds[1])
	}
	return result
}

func (c *Call) storedActivated(shape []int64, steps func(i int) int64) *Tensor {
	low, high := c.activationRange()
	return c.stored(shape, low, high, steps)
}

// products is the kernel of ops that sum products of two operands. A bias has the scale of those products already.
func products(input, weights int) integerKernel {
	return func(c *Call, plain func() *Tensor) *Tensor {
		sums, scales := plain(), c.Inputs[weights].Elem.Quant().Scales
		if len(scales) > 1 && int64(len(scales)) != sums.Shape[sums.rank()-1] {
			fail("has %d scales for %d output channels", len(scales), sums.Shape[sums.rank()-1])
		}
		rescales := make([]Rescale, len(scales))
		for k, scale := range scales {
			of := "result"
			if len(scales) > 1 {
				of = fmt.Sprint("channel ", k)
			}
			rescales[k] = c.rescale(of, c.scale(input)*scale/c.resultScale())
		}
		return c.storedActivated(sums.Shape, func(i int) int64 { return rescales[i%len(rescales)].times(int64(sums.Floats[i])) })
	}
}

// sumOf brings both operands to one scale, which is much finer than either, and adds them there.
func sumOf(sign int64) integerKernel {
	return func(c *Call, _ func() *Tensor) *Tensor {
		headroom, common := 20-5*truth(c.resultElem(0).Width() > 8), 2*max(c.scale(0), c.scale(1))
		shape := broadcastShape(c.Inputs[0].Shape, c.Inputs[1].Shape)
		a, b := c.broadcast(c.Inputs[0], shape), c.broadcast(c.Inputs[1], shape)
		first, second := c.rescale("operand 0", c.scale(0)/common), c.rescale("operand 1", c.scale(1)/common)
		last := c.rescale("result", math.Ldexp(common/c.resultScale(), -int(headroom)))
		return c.storedActivated(shape, func(i int) int64 {
			return last.times(first.times(a.steps(int64(i))<<headroom) + sign*second.times(b.steps(int64(i))<<headroom))
		})
	}
}

func clamped(low, high float64) integerKernel {
	return func(c *Call, _ func() *Tensor) *Tensor {
		x, r := c.Inputs[0], c.rescale("result", c.scale(0)/c.resultScale())
		return c.stored(x.Shape, low, high, func(i int) int64 { return r.times(x.steps(int64(i))) })
	}
}

var requantize = clamped(math.Inf(-1), math.Inf(1))

// integerAverage rounds the mean of the stored integers away from zero.
func integerAverage(c *Call, plain func() *Tensor) *Tensor {
	means, zero := plain(), c.resultElem(0).Quant().ZeroPoints[0]
	return c.storedActivated(means.Shape, func(i int) int64 {
		mean := float32(means.Floats[i]*c.scale(0)/c.resultScale() + float64(zero)) // float32 makes a half exact again.
		return int64(math.Round(float64(mean))) - zero
	})
}

func integerMean(c *Call, plain func() *Tensor) *Tensor {
	means := plain()
	count := float64(c.Inputs[0].Len() / max(1, means.Len()))
	r := c.rescale("result", c.scale(0)/c.resultScale()/count)
	return c.storedActivated(means.Shape, func(i int) int64 { return r.times(int64(math.Round(means.Floats[i] * count))) })
}
