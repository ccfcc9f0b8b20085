package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// IsQuantized reports whether the elements of a type are integers with a scale and a zero point.
func IsQuantized(t *ir.Type) bool { return t.Quant() != nil && len(t.Quant().Scales) > 0 }

// IsPerTensor reports whether a type is quantized with one scale for all elements.
func IsPerTensor(t *ir.Type) bool { return IsQuantized(t) && t.Quant().Scheme == ir.PerTensor }

// Step returns the widest distance between two neighboring values of a quantized type, and 0 for any other type.
func Step(t *ir.Type) float64 {
	if !IsQuantized(t) {
		return 0
	}
	return slices.Max(t.Quant().Scales)
}

// channel returns which of its type's scales and zero points hold for element i of a quantized tensor.
func (t *Tensor) channel(i int64) int64 {
	q := t.Elem.Quant()
	if q.Scheme != ir.PerAxis || q.Axis >= len(t.Shape) {
		return 0
	}
	return i / ir.Product(t.Shape[q.Axis+1:]) % int64(len(q.Scales))
}

// Steps returns how many steps of its scale element i of a quantized tensor is from zero.
func (t *Tensor) Steps(i int64) int64 { return t.Int(i) - t.Elem.Quant().ZeroPoints[t.channel(i)] }

// Real returns the real numbers that a quantized tensor stands for, and any other tensor as it is.
func (t *Tensor) Real() *Tensor {
	if t == nil || !IsQuantized(t.Elem) {
		return t
	}
	result := Zeros(t.Elem.Quant().Expressed, t.Shape...)
	for i := range t.Len() {
		result.SetFloat(i, t.At(i))
	}
	return result
}

// Quantize rounds real numbers to a quantized element type.
func Quantize(x *Tensor, elem *ir.Type) *Tensor {
	return quantize(x, elem, func(value, scale, zero float64) float64 {
		return math.Round(float64(float32(value)/float32(scale))) + zero
	})
}

// QuantizeToEven is Quantize, but computes in the expressed type, and rounds ties to even after adding the zero point.
func QuantizeToEven(x *Tensor, elem *ir.Type) *Tensor {
	expressed := elem.Quant().Expressed
	decode, encode := Decoder(expressed), Jitter{}.Encoder(expressed)
	round := func(x float64) float64 { return decode(encode(x)) }
	return quantize(x, elem, func(value, scale, zero float64) float64 {
		return math.RoundToEven(round(round(value/round(scale)) + zero))
	})
}

func quantize(x *Tensor, elem *ir.Type, nearest func(value, scale, zero float64) float64) *Tensor {
	result, q := Zeros(elem, x.Shape...), elem.Quant()
	for i := range x.Len() {
		k := result.channel(i)
		stored := nearest(x.At(i), q.Scales[k], float64(q.ZeroPoints[k]))
		if math.IsNaN(stored) {
			stored = float64(q.ZeroPoints[k])
		}
		result.SetInt(i, int64(min(max(stored, float64(q.Min)), float64(q.Max))))
	}
	return result
}

// Confine keeps real numbers within the range of a quantized element type, and does not round them to its grid.
func Confine(x *Tensor, elem *ir.Type) *Tensor {
	layout, q := &Tensor{Elem: elem, Shape: x.Shape}, elem.Quant()
	values := NeedFloats(x).Floats()
	for i, value := range values {
		k := layout.channel(int64(i))
		low := q.Scales[k] * float64(q.Min-q.ZeroPoints[k])
		high := q.Scales[k] * float64(q.Max-q.ZeroPoints[k])
		values[i] = min(max(value, low), high)
	}
	return Of(x.Elem, x.Shape, values...)
}

// Grid is the numbers that so many bits can tell apart in a range, which is nudged to hold zero.
type Grid struct {
	Low, High float64
	Bits      int64
	// Narrow leaves the lowest code out.
	Narrow bool
}

// Snap returns the function that keeps a number within the grid's range and, if asked, rounds it to the grid.
func (g Grid) Snap(round bool) func(float64) float64 {
	if g.Low == g.High {
		return func(float64) float64 { return 0 }
	}
	first, last := float32(truth(g.Narrow)), float32(int64(1)<<g.Bits-1)
	scale := float32(g.High-g.Low) / (last - first)
	zero := float32(math.Round(float64(first - float32(g.Low)/scale)))
	zero = min(max(zero, first), last)
	from, to := float32((first-zero)*scale), float32((last-zero)*scale)
	if !round {
		return func(x float64) float64 { return min(max(x, float64(from)), float64(to)) }
	}
	return func(x float64) float64 {
		within := min(max(float32(x), from), to)
		steps := float32(math.Floor(float64((within-from)/scale + 0.5)))
		return float64((steps + first - zero) * scale)
	}
}

// Rescale is a multiplication by a real number in integers: Real ≈ Multiplier × 2^(Shift − 31).
type Rescale struct {
	// Of says what is rescaled, like "result", "operand 1" or "channel 3".
	Of         string
	Real       float64
	Multiplier int32
	Shift      int
}

// NewRescale returns the Rescale for a factor.
func NewRescale(of string, factor float64) Rescale {
	fraction, shift := math.Frexp(factor)
	multiplier := math.Round(fraction * (1 << 31))
	if multiplier == 1<<31 {
		multiplier, shift = 1<<30, shift+1
	}
	if shift < -31 {
		multiplier, shift = 0, 0
	}
	return Rescale{of, factor, int32(multiplier), shift}
}

// Times keeps the upper half of the doubled product, and then shifts it right. Each of the two rounds.
func (r Rescale) Times(x int64) int64 {
	x <<= min(max(r.Shift, 0), 31)
	x = min(max(x, math.MinInt32), math.MaxInt32)
	high := (x*int64(r.Multiplier) + 1<<30) >> 31
	if r.Shift >= 0 {
		return high
	}
	half := int64(1) << (-r.Shift - 1)
	return (high + half - truth(high < 0)) >> -r.Shift
}
