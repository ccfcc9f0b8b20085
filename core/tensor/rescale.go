package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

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

// Rescaled multiplies sums, which are i32 or whole f64, by the rescales in turn. It stores them as steps of a quantized
// type, and keeps what it stores from low to high.
func (m *Math) Rescaled(sums *Tensor, rescales []Rescale, elem *ir.Type, low, high int64) *Tensor {
	result, zero := m.blank(elem, sums.Shape...), elem.Quant().ZeroPoints[0]
	isUnusual := func(r Rescale) bool { return r.Multiplier < 0 || r.Multiplier > 0 && r.Shift >= 0 }
	if sums.Elem == ir.I32 && sums.Len() > 0 && result.storage.size() == 1 && !slices.ContainsFunc(rescales, isUnusual) {
		s := simd.Shrinking{Out: result.bytes, In: elements[int32](sums)}
		s.Zero, s.Least, s.Most = int32(zero), int32(low), int32(high)
		s.Factors = factorsOf(rescales, sums.Len()/int64(len(rescales)))
		s.Compute()
		return result
	}
	for i := range sums.Len() {
		sum, rescale := sums.At(i), rescales[i%int64(len(rescales))]
		steps := rescale.Times(int64(sum))
		if math.Abs(sum) > math.MaxInt32 { // kernels for 16 bits add up in 64
			steps = int64(math.Round(sum * rescale.Real))
		}
		result.SetWord(i, uint64(min(max(steps+zero, low), high)))
	}
	return result
}

// factorsOf returns those of a simd.Shrinking. It joins some of the rows that the rescales are for, to fill vectors.
func factorsOf(rescales []Rescale, rows int64) []int32 {
	for ; len(rescales) < chunk && rows%2 == 0; rows /= 2 {
		rescales = slices.Repeat(rescales, 2)
	}
	factors := make([]int32, 2*len(rescales))
	for i, r := range rescales {
		factors[i], factors[len(rescales)+i] = r.Multiplier, 1<<min(31+r.Shift, 30)
	}
	return factors
}
