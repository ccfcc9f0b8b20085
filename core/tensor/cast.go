package tensor

import (
	"math"

	"github.com/passlens/passlens/core/ir"
)

// Cast converts numbers to another type. Integers wrap, and anything but zero is true. A float that becomes an integer
// loses its fraction and then wraps; NaN and what is beyond 64 bits become 0.
func (m *Math) Cast(x *Tensor, elem *ir.Type) *Tensor {
	if x.Elem == elem {
		return x
	}
	if !isPlainNumber(x.Elem) || IsText(elem) || IsQuantized(elem) {
		Failf("cannot cast %s to %s", x.Elem, elem)
	}
	result := m.blank(elem, x.Shape...)
	switch {
	case elem == ir.I1:
		for i := range result.bytes {
			result.bytes[i] = byte(truth(x.At(int64(i)) != 0))
		}
	case elem == ir.F64:
		x.loadFloats(0, elements[float64](result))
	case elem == ir.F32 && x.Elem == ir.BF16:
		widenBrainFloats(elements[uint32](result), elements[uint16](x))
	case elem == ir.BF16 && x.Elem == ir.F32 && m.Jitter.reach(elem) == 0:
		narrowed := elements[uint16](result)
		for i, number := range elements[float32](x) {
			narrowed[i] = brainBits(float64(number))
		}
	case elem.IsFloat() && x.Elem.IsFloat():
		m.castFloats(result, x)
	case elem.IsFloat():
		m.round(result, 0, ir.Map(x.Ints(), roundingToOdd(x.Elem)))
	case x.Elem.IsFloat():
		result.storeInts(0, ir.Map(x.Floats(), wholePart))
	default:
		castInts(result, x)
	}
	return result
}

// widenBrainFloats makes a NaN quiet, as any conversion does.
func widenBrainFloats(to []uint32, from []uint16) {
	const magnitude, infinity, quiet = 0x7fff, 0x7f80, 0x40
	for i, bits := range from {
		if bits&magnitude > infinity {
			bits |= quiet
		}
		to[i] = uint32(bits) << 16
	}
}

func (m *Math) castFloats(result, x *Tensor) {
	var buffer [chunk]float64
	for at, count := int64(0), x.Len(); at < count; at += chunk {
		values := buffer[:min(chunk, count-at)]
		x.loadFloats(at, values)
		m.round(result, at, values)
	}
}

func castInts(result, x *Tensor) {
	var buffer [chunk]int64
	for at, count := int64(0), x.Len(); at < count; at += chunk {
		values := buffer[:min(chunk, count-at)]
		x.loadInts(at, values)
		result.storeInts(at, values)
	}
}

func isPlainNumber(elem *ir.Type) bool { return elem.IsFloat() || IsInteger(elem) }

// roundingToOdd returns a conversion that keeps, in the last bit, whether it dropped any. A second rounding, to a
// narrower float, then gives what a single one would.
func roundingToOdd(elem *ir.Type) func(int64) float64 {
	return func(n int64) float64 {
		magnitude, sign := uint64(n), 1.0
		if n < 0 && !elem.IsUnsigned() {
			magnitude, sign = -magnitude, -1
		}
		const dropped = 1<<11 - 1
		if magnitude >= 1<<53 && magnitude&dropped != 0 {
			magnitude = magnitude&^dropped | (dropped + 1)
		}
		return sign * float64(magnitude)
	}
}

// wholePart stays within the range in which Go's conversions do not depend on the processor.
func wholePart(x float64) int64 {
	switch {
	case x >= -(1<<63) && x < 1<<63:
		return int64(x)
	case x > 0 && x < 1<<64:
		return int64(uint64(x))
	}
	return 0
}

// CastSaturating is Cast, but a float beyond the range of an integer type becomes the nearest end of that.
func (m *Math) CastSaturating(x *Tensor, elem *ir.Type) *Tensor {
	if !x.Elem.IsFloat() || !IsInteger(elem) || elem == ir.I1 {
		return m.Cast(x, elem)
	}
	result, saturate := m.Zeros(elem, x.Shape...), Saturator(elem)
	for i, value := range x.Floats() {
		result.SetWord(int64(i), saturate(value))
	}
	return result
}

// Saturator returns what makes a word of an integer type from a float, as CastSaturating does.
func Saturator(elem *ir.Type) func(float64) uint64 {
	lowest, highest := Lowest(elem), Highest(elem)
	low, high := lowest.At(0), highest.At(0)
	return func(x float64) uint64 {
		switch {
		case x <= low:
			return lowest.Word(0)
		case x >= high:
			return highest.Word(0)
		}
		return uint64(wholePart(x))
	}
}

// Widener returns what makes a float64 of an integer, such that to round that to a float type is to round just once.
func Widener(from, to *ir.Type) func(int64) float64 {
	switch {
	case to != ir.F64:
		return roundingToOdd(from)
	case from.IsUnsigned():
		return func(n int64) float64 { return float64(uint64(n)) }
	}
	return func(n int64) float64 { return float64(n) }
}

// CastTruncating is Cast, but a float drops the bits that a narrower float has no room for, and is not rounded.
func (m *Math) CastTruncating(x *Tensor, elem *ir.Type) *Tensor {
	if !x.Elem.IsFloat() || !elem.IsFloat() || !Holds(elem) || elem.Width() >= x.Elem.Width() {
		return m.Cast(x, elem)
	}
	afterOne := elem.FloatFromBits(elem.FloatToBits(1) + 1)
	dropped := math.Float64bits(afterOne) - math.Float64bits(1) - 1
	values := x.Floats()
	for i, value := range values {
		if !math.IsNaN(value) {
			values[i] = math.Float64frombits(math.Float64bits(value) &^ dropped)
		}
	}
	return m.Rounded(elem, x.Shape, values)
}

// Wide returns floats as f64 and integers in 64 bits, for steps between which nothing is to be rounded or wrapped.
func (m *Math) Wide(x *Tensor) *Tensor { return m.Cast(x, wideType(x.Elem)) }

// f32OrWide is Wide, but spares the copy of an f32, which loops can read as well.
func (m *Math) f32OrWide(x *Tensor) *Tensor {
	if x.Elem == ir.F32 {
		return x
	}
	return m.Wide(x)
}

// narrowed is Cast for a wide tensor that is not needed afterwards.
func (m *Math) narrowed(wide *Tensor, elem *ir.Type) *Tensor {
	if wide.Elem != ir.F64 || elem == ir.F64 {
		return m.Cast(wide, elem)
	}
	return m.Rounded(elem, wide.Shape, elements[float64](wide))
}

func wideType(elem *ir.Type) *ir.Type {
	switch {
	case !isPlainNumber(elem):
		noKernel(elem)
	case elem.IsFloat():
		return ir.F64
	case elem.IsUnsigned():
		return ir.UI64
	}
	return ir.I64
}

// Bitcast reads the bytes of a tensor as another type. Where the widths differ, the last dimension makes up for it.
func (m *Math) Bitcast(x *Tensor, elem *ir.Type) *Tensor {
	for _, t := range ir.Types(x.Elem, elem) {
		if !Holds(t) || IsText(t) {
			noKernel(t)
		}
	}
	shape := x.Shape
	from, to := int64(x.Elem.ByteWidth()), int64(elem.ByteWidth())
	if from > to {
		shape = InsertDim(shape, x.Rank(), from/to)
	} else if from < to {
		NeedShape(x, WithDim(shape, x.Rank()-1, to/from)...)
		shape = shape[:x.Rank()-1]
	}
	m.Reserve(shape...)
	return FromBytes(elem, shape, x.Bytes())
}

// Highest returns the largest finite number of a type.
func Highest(elem *ir.Type) *Tensor {
	switch {
	case !isPlainNumber(elem) || !Holds(elem):
		noKernel(elem)
	case elem.IsFloat():
		bits := elem.FloatToBits(math.Inf(1))
		for !(math.Abs(elem.FloatFromBits(bits)) <= math.MaxFloat64) {
			bits--
		}
		return Scalar(elem, elem.FloatFromBits(bits))
	case isUnsigned(elem):
		return Scalar(elem, -1)
	}
	return Scalar(elem, int64(1)<<(elem.Width()-1)-1)
}

// Lowest returns the finite number of a type that is furthest below zero.
func Lowest(elem *ir.Type) *Tensor {
	highest := Highest(elem)
	if elem.IsFloat() {
		return Scalar(elem, -highest.At(0))
	}
	return Scalar(elem, ^highest.Int(0))
}
