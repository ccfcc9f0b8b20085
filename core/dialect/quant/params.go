package quant

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Storage is the integer that holds a quantized value. Narrow leaves out the lowest number, which makes the range symmetric.
type Storage struct {
	Bits           int
	Signed, Narrow bool
}

// Range is an interval of real numbers.
type Range struct{ Low, High float64 }

// Of returns the parameters of a quantized type or a tensor of one, and otherwise nil.
func Of(t *ir.Type) *ir.Quant {
	if t.Elem().Kind() != ir.QuantKind {
		return nil
	}
	return t.Elem().Quant()
}

// ForRanges returns the parameters that spread each range over the storage so that zero is exact. With an axis of -1 there
// is one range for the whole tensor.
func ForRanges(s Storage, expressed *ir.Type, axis int, ranges ...Range) ir.Quant {
	q := ir.Quant{Signed: s.Signed, Bits: max(4, 1<<int(math.Ceil(math.Log2(float64(s.Bits))))), Expressed: expressed}
	if q.Min, q.Max = ir.StorageRange(s.Signed, q.Bits); s.Narrow {
		q.Min++
	}
	if axis >= 0 {
		q.Scheme, q.Axis = ir.PerAxis, axis
	}
	low, high := float64(q.Min), float64(q.Max)
	for _, r := range ranges {
		scale, zero := 1.0, low
		if math.Abs(r.High-r.Low) >= 0x1p-52 {
			// The end with the smaller magnitudes gives the zero point with the smaller rounding error.
			scale = (r.High - r.Low) / (high - low)
			if zero = high - r.High/scale; math.Abs(low)+math.Abs(r.Low/scale) < math.Abs(high)+math.Abs(r.High/scale) {
				zero = low - r.Low/scale
			}
		}
		q.Scales, q.ZeroPoints = append(q.Scales, scale), append(q.ZeroPoints, int64(math.Round(min(max(zero, low), high))))
	}
	return q
}

// InFloat32 recomputes what ForRanges gave in single precision, as TFLite's older quantizer did.
func InFloat32(q ir.Quant, ranges ...Range) ir.Quant {
	q.Scales, q.ZeroPoints = slices.Clone(q.Scales), slices.Clone(q.ZeroPoints)
	for i, r := range ranges {
		q.Scales[i] = float64((float32(r.High) - float32(r.Low)) / float32(q.Max-q.Min))
		if q.Max != -q.Min {
			zero := float64(float32(float64(q.Min) - r.Low/q.Scales[i]))
			q.ZeroPoints[i] = min(max(int64(math.Round(zero)), q.Min), q.Max)
		}
	}
	return q
}

// Channels returns the function that tells which scale element i of a tensor of this shape has.
func Channels(axis int, shape []int64) func(i int) int {
	if axis < 0 {
		return func(int) int { return 0 }
	}
	stride := 1
	for _, size := range shape[axis+1:] {
		stride *= int(size)
	}
	return func(i int) int { return i / stride % int(shape[axis]) }
}

// AxisOf returns the dimension along which the scales of q differ, or -1.
func AxisOf(q *ir.Quant) int {
	if q.Scheme == ir.PerAxis {
		return q.Axis
	}
	return -1
}

// Fits reports whether q has a scale for each element of a tensor of type t.
func Fits(q *ir.Quant, t *ir.Type) bool {
	return q.Scheme == ir.PerTensor ||
		q.Scheme == ir.PerAxis && t.HasRank() && q.Axis >= 0 && q.Axis < t.Rank() && t.Dim(q.Axis) == int64(len(q.Scales))
}

// Quantize returns the stored integers of a dense constant, which q must fit. Halves round away from zero.
func Quantize(value *ir.Attr, q *ir.Quant) *ir.Attr {
	return QuantizeWith(value, q, func(x float64, channel int) float64 {
		if q.Bits == 8 {
			return math.Round(x/q.Scales[channel] + float64(q.ZeroPoints[channel]))
		}
		return math.Round(x/q.Scales[channel]) + float64(q.ZeroPoints[channel])
	})
}

// QuantizeWith is Quantize with another way to round; the result of round is clamped to the storage.
func QuantizeWith(value *ir.Attr, q *ir.Quant, round func(x float64, channel int) float64) *ir.Attr {
	count, channelOf := int(value.Type().NumElements()), Channels(AxisOf(q), value.Type().Shape())
	if value.IsSplat() && q.Scheme == ir.PerTensor {
		count = min(count, 1)
	}
	stored := make([]int64, count)
	for i := range stored {
		stored[i] = int64(min(max(round(value.FloatAt(i), channelOf(i)), float64(q.Min)), float64(q.Max)))
	}
	return ir.Dense(value.Type().WithElem(ir.IntType(q.Bits)), stored...)
}
