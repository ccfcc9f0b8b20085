package tensor

import (
	"math"

	"github.com/passlens/passlens/core/tensor/simd"
)

// Functions of one number, for Apply. Any function of package math serves for Map.
var (
	Abs        = Unary{Float: math.Abs, Int: func(x int64) int64 { return max(x, -x) }, Uint: same[uint64]}
	Negate     = Unary{Float: negate[float64], Int: negate[int64]}
	Square     = Unary{Float: square[float64], Int: square[int64]}
	Sign       = Unary{Float: sign[float64], Int: sign[int64], Uint: func(x uint64) uint64 { return min(x, 1) }}
	Round      = Unary{Float: math.RoundToEven, Int: same[int64]}
	Floor      = Unary{Float: math.Floor}
	Sqrt       = Unary{Float: math.Sqrt}
	Reciprocal = Unary{Float: func(x float64) float64 { return 1 / x }}
	Logistic   = Unary{Float: func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }}
	Not        = Unary{Int: func(x int64) int64 { return ^x }}
	Relu       = Unary{relu[float64], relu[int64], same[uint64], []float64{0, math.Inf(1)}}
	Relu6      = Unary{relu6[float64], relu6[int64], relu6[uint64], []float64{0, 6}}
)

// Functions of two numbers, for Combine.
var (
	Add      = Binary{Float: add[float64], Int: add[int64], floats: simd.Add, ints: simd.AddInts}
	Subtract = Binary{Float: subtract[float64], Int: subtract[int64], floats: simd.Subtract}
	Multiply = Binary{Float: multiply[float64], Int: multiply[int64], floats: simd.Multiply, ints: simd.MultiplyInts}
	// Divide rounds the quotient of integers toward zero.
	Divide = Binary{Float: quotient, Int: divide[int64], Uint: divide[uint64], floats: simd.Divide}
	// Remainder has the sign of the dividend, and Modulo that of the divisor.
	Remainder = Binary{Float: floatRemainder, Int: remainder[int64], Uint: remainder[uint64]}
	Modulo    = Binary{Float: floatModulo, Int: intModulo, Uint: remainder[uint64]}
	Power     = Binary{Float: math.Pow, Int: intPower, Uint: uintPower}
	// Maximum and Minimum give NaN if either number is one.
	Maximum = Binary{Float: maximum[float64], Int: maximum[int64], Uint: maximum[uint64], floats: simd.Maximum, picks: true}
	Minimum = Binary{Float: minimum[float64], Int: minimum[int64], Uint: minimum[uint64], floats: simd.Minimum, picks: true}
	// OrderedMaximum and OrderedMinimum also know that -0 is below 0.
	OrderedMaximum = Binary{Float: orderedMaximum, floats: simd.OrderedMaximum, picks: true}
	OrderedMinimum = Binary{Float: orderedMinimum, floats: simd.OrderedMinimum, picks: true}

	And = Binary{Int: func(a, b int64) int64 { return a & b }}
	Or  = Binary{Int: func(a, b int64) int64 { return a | b }}
	Xor = Binary{Int: func(a, b int64) int64 { return a ^ b }}
	// ShiftLeft and ShiftRight shift all bits out by a count that is negative or beyond the width. ShiftRight keeps the
	// sign of a type that has one.
	ShiftLeft  = Binary{Int: func(a, b int64) int64 { return a << uint64(b) }}
	ShiftRight = Binary{Int: shiftRight[int64], Uint: shiftRight[uint64]}
)

// Elu returns the function that is x above zero, and alpha × (exp(x) − 1) below.
func Elu(alpha float64) Unary {
	return Unary{Float: func(x float64) float64 {
		if x < 0 {
			return alpha * math.Expm1(x)
		}
		return x
	}}
}

// Leaky is x above zero, and x times a slope below.
func Leaky(x, slope float64) float64 {
	if x > 0 {
		return x
	}
	return x * slope
}

type (
	signed  interface{ int64 | float64 }
	integer interface{ int64 | uint64 }
	wide    interface{ signed | uint64 }
)

func same[N wide](x N) N { return x }

func negate[N signed](x N) N { return -x }

func square[N signed](x N) N { return x * x }

func sign[N signed](x N) N {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return x
}

func relu[N wide](x N) N { return maximum(x, 0) }

func relu6[N wide](x N) N { return minimum(relu(x), 6) }

func add[N signed](a, b N) N { return a + b }

func subtract[N signed](a, b N) N { return a - b }

func multiply[N signed](a, b N) N { return a * b }

func quotient(a, b float64) float64 { return a / b }

// maximum hands a NaN on as it is, where the builtin may mix it with the bits of the other number.
func maximum[N wide](a, b N) N {
	if a < b || math.IsNaN(float64(b)) {
		return b
	}
	return a
}

func minimum[N wide](a, b N) N {
	if b < a || math.IsNaN(float64(b)) {
		return b
	}
	return a
}

func orderedMaximum(a, b float64) float64 {
	if a == b {
		return max(a, b)
	}
	return maximum(a, b)
}

func orderedMinimum(a, b float64) float64 {
	if a == b {
		return min(a, b)
	}
	return minimum(a, b)
}

func shiftRight[N integer](a, b N) N { return a >> uint64(b) }

func nonzero[N integer](divisor N) N {
	if divisor == 0 {
		Failf("divides an integer by zero")
	}
	return divisor
}

func divide[N integer](a, b N) N { return a / nonzero(b) }

func remainder[N integer](a, b N) N { return a % nonzero(b) }

func floorDivide(a, b int64) int64 {
	if remainder(a, b) != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

// withSignOf moves a remainder to the side of zero on which its divisor is.
func withSignOf[N signed](divisor, rest N) N {
	if rest != 0 && (rest < 0) != (divisor < 0) {
		return rest + divisor
	}
	return rest
}

func floatRemainder(a, b float64) float64 {
	rest := math.Mod(a, b)
	if math.IsNaN(rest) {
		// This is the NaN that the processor makes or hands on, and not the one of package math.
		return a * b * math.Inf(1) * 0
	}
	return rest
}

func floatModulo(a, b float64) float64 { return withSignOf(b, floatRemainder(a, b)) }

func intModulo(a, b int64) int64 { return withSignOf(b, remainder(a, b)) }

func intPower(base, exponent int64) int64 {
	if exponent < 0 {
		Failf("raises an integer to a negative power")
	}
	return int64(uintPower(uint64(base), uint64(exponent)))
}

func uintPower(base, exponent uint64) uint64 {
	result := uint64(1)
	for ; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			result *= base
		}
		base *= base
	}
	return result
}
