package tensor

import (
	"math"
	"math/rand/v2"

	"github.com/passlens/passlens/core/ir"
)

// Range counts from one scalar up to another, in steps of a third.
func (m *Math) Range(start, limit, delta *Tensor) *Tensor {
	count, ok := RangeLength(start, limit, delta)
	if !ok {
		Failf("cannot go from %v to %v in steps of %v", start.At(0), limit.At(0), delta.At(0))
	}
	result := m.Zeros(start.Elem, count)
	for i := range count {
		if start.Elem.IsFloat() {
			result.SetFloat(i, start.At(0)+float64(i)*delta.At(0))
		} else {
			result.SetInt(i, start.Int(0)+i*delta.Int(0))
		}
	}
	return result
}

// RangeLength returns how many elements Range gives. It is false if the steps do not lead to the limit.
func RangeLength(start, limit, delta *Tensor) (int64, bool) {
	for _, bound := range []*Tensor{start, limit, delta} {
		if !bound.HasNumbers() || bound.Len() != 1 || bound.Elem != start.Elem {
			return 0, false
		}
	}
	direction := Relate(start, 0, limit, 0)
	step := delta.At(0)
	if step == 0 || direction == Less && step < 0 || direction == Greater && step > 0 {
		return 0, false
	}
	if start.Elem.IsFloat() {
		var m Math
		count := math.Ceil(m.Combine(Divide, m.Combine(Subtract, limit, start), delta).At(0))
		return wholePart(min(count, noLimit)), count >= 0
	}
	distance, stride := uint64(limit.Int(0)-start.Int(0)), uint64(delta.Int(0))
	if step < 0 {
		distance, stride = -distance, -stride
	}
	count := distance/stride + min(distance%stride, 1)
	return int64(min(count, noLimit)), true
}

// Distribution draws one number.
type Distribution func(*rand.Rand) float64

// Uniform draws from [0, 1). Since 255/256 is exact even in bf16, rounding never reaches 1.
func Uniform(r *rand.Rand) float64 { return min(r.Float64(), 255.0/256) }

// Normal draws from the standard normal distribution.
func Normal(r *rand.Rand) float64 { return r.NormFloat64() }

// TruncatedNormal is Normal within two standard deviations.
func TruncatedNormal(r *rand.Rand) float64 {
	return math.Sqrt2 * math.Erfinv((2*r.Float64()-1)*math.Erf(math.Sqrt2))
}

// Random draws a tensor of floats.
func (m *Math) Random(draw Distribution, seed uint64, elem *ir.Type, shape []int64) *Tensor {
	source := rand.New(rand.NewPCG(seed, 0))
	values := m.scratch(shape...)
	for i := range values {
		values[i] = draw(source)
	}
	return m.Rounded(elem, shape, values)
}

// RandomInts draws a tensor of integers from [low, high).
func (m *Math) RandomInts(low, high int64, seed uint64, elem *ir.Type, shape []int64) *Tensor {
	if high <= low {
		Failf("draws from the empty range [%d, %d)", low, high)
	}
	source := rand.New(rand.NewPCG(seed, 0))
	result := m.Zeros(elem, shape...)
	for i := range result.Len() {
		result.SetInt(i, low+int64(source.Uint64N(uint64(high-low))))
	}
	return result
}
