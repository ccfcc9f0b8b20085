package xla

import (
	"math"
	"math/bits"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// intType says how to read the words of an integer type. An i1 is unsigned.
type intType struct {
	width    uint
	isSigned bool
}

func intTypeOf(elem *ir.Type) intType {
	return intType{uint(min(elem.Width(), 64)), elem != ir.I1 && !elem.IsUnsigned()}
}

// unsigned and signed read the type's bits in one way, whatever its own.
func (t intType) unsigned(a uint64) uint64 { return a << (64 - t.width) >> (64 - t.width) }

func (t intType) signed(a uint64) int64 { return int64(a) << (64 - t.width) >> (64 - t.width) }

func (t intType) isNegative(a uint64) bool { return t.isSigned && int64(a) < 0 }

func (t intType) less(a, b uint64) bool {
	if t.isSigned {
		return int64(a) < int64(b)
	}
	return a < b
}

func addInts(t intType, a, b uint64) uint64 {
	if t.width == 1 {
		return a | b
	}
	return a + b
}

func divideInts(t intType, a, b uint64) uint64 {
	switch {
	case b == 0:
		return math.MaxUint64
	case t.isSigned:
		return uint64(int64(a) / int64(b))
	}
	return a / b
}

func remainderOfInts(t intType, a, b uint64) uint64 { return a - divideInts(t, a, b)*b }

// powerOfInts rounds toward zero, so a negative exponent leaves something only of 1 and -1.
func powerOfInts(t intType, base, exponent uint64) uint64 {
	if t.isNegative(exponent) && absOfInt(t, base, 0) != 1 {
		return 0
	}
	return tensor.Power.Uint(base, exponent)
}

func maximumOfInts(t intType, a, b uint64) uint64 {
	if t.less(a, b) {
		return b
	}
	return a
}

func minimumOfInts(t intType, a, b uint64) uint64 {
	if t.less(b, a) {
		return b
	}
	return a
}

func absOfInt(t intType, a, _ uint64) uint64 {
	if t.isNegative(a) {
		return -a
	}
	return a
}

func signOfInt(t intType, a, _ uint64) uint64 {
	if t.isNegative(a) {
		return math.MaxUint64
	}
	return min(a, 1)
}

func shiftInZeros(t intType, a, b uint64) uint64 { return t.unsigned(a) >> t.unsigned(b) }

func shiftInSign(t intType, a, b uint64) uint64 { return uint64(t.signed(a) >> t.unsigned(b)) }

func leadingZeros(t intType, a, _ uint64) uint64 {
	return uint64(t.width) - uint64(bits.Len64(t.unsigned(a)))
}

// upperProduct returns the half of a product that multiply drops.
func upperProduct(t intType, a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	if t.isNegative(a) {
		high -= b
	}
	if t.isNegative(b) {
		high -= a
	}
	return high<<(64-t.width) | low>>t.width
}
