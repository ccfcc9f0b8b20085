package maths

import (
	"math"
	"math/bits"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// floatOps compute in f64, and round the result once.
func floatOps() []opspec.Op {
	return []opspec.Op{
		unary("absf", math.Abs), unary("ceil", math.Ceil), unary("floor", math.Floor), unary("trunc", math.Trunc),
		unary("round", math.Round), unary("roundeven", math.RoundToEven),

		unary("sqrt", math.Sqrt), unary("rsqrt", func(x float64) float64 { return 1 / math.Sqrt(x) }),
		unary("cbrt", math.Cbrt), unary("erf", math.Erf), unary("erfc", math.Erfc),
		unary("exp", math.Exp), unary("exp2", math.Exp2), unary("expm1", math.Expm1),
		unary("log", math.Log), unary("log2", math.Log2), unary("log10", math.Log10), unary("log1p", math.Log1p),

		unary("sin", math.Sin), unary("cos", math.Cos), unary("tan", math.Tan),
		unary("asin", math.Asin), unary("acos", math.Acos), unary("atan", math.Atan),
		unary("sinh", math.Sinh), unary("cosh", math.Cosh), unary("tanh", math.Tanh),
		unary("asinh", math.Asinh), unary("acosh", math.Acosh), unary("atanh", math.Atanh),

		computing("atan2", interp.Floats(math.Atan2)), computing("powf", interp.Floats(math.Pow)),
		computing("copysign", interp.Floats(math.Copysign)),
		computing("fma", multiplyAdd), computing("fpowi", floatPower),

		test("isnan", func(_ *ir.Type, x float64) bool { return math.IsNaN(x) }),
		test("isinf", func(_ *ir.Type, x float64) bool { return math.IsInf(x, 0) }),
		test("isfinite", func(_ *ir.Type, x float64) bool { return isFinite(x) }),
		test("isnormal", isNormal),
	}
}

func integerOps() []opspec.Op {
	return []opspec.Op{
		{Name: "math.absi", Eval: arith.Converts(func(t interp.Types, v opspec.Value) opspec.Value {
			return interp.Int(t.Out, max(v.Int(), -v.Int()))
		})},
		counting("ctlz", func(x uint64, width int) int { return width - bits.Len64(x) }),
		counting("cttz", func(x uint64, width int) int { return min(bits.TrailingZeros64(x), width) }),
		counting("ctpop", func(x uint64, _ int) int { return bits.OnesCount64(x) }),
		computing("ipowi", integerPower),
	}
}

func computing(name string, compute interp.ScalarFunc) opspec.Op {
	return opspec.Op{Name: "math." + name, Eval: interp.Elementwise(compute)}
}

func unary(name string, f func(float64) float64) opspec.Op {
	return computing(name, func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Float(t.Out, f(in[0].Float()))
		return nil
	})
}

func test(name string, holds func(t *ir.Type, x float64) bool) opspec.Op {
	return computing(name, func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Bool(holds(t.In, in[0].Float()))
		return nil
	})
}

func counting(name string, count func(x uint64, width int) int) opspec.Op {
	return computing(name, func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Int(t.Out, int64(count(interp.Unsigned(t.In, in[0]), t.In.Width())))
		return nil
	})
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func isNormal(t *ir.Type, x float64) bool {
	epsilon := t.FloatFromBits(t.FloatToBits(1)+1) - 1
	smallest := t.FloatFromBits(1) / epsilon
	return isFinite(x) && math.Abs(x) >= smallest
}

func multiplyAdd(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
	out[0] = interp.Float(t.Out, math.FMA(in[0].Float(), in[1].Float(), in[2].Float()))
	return nil
}

func floatPower(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
	out[0] = interp.Float(t.Out, math.Pow(in[0].Float(), float64(in[1].Int())))
	return nil
}

// integerPower takes a negative power as 1 divided by the positive one.
func integerPower(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
	base, exponent, power := in[0].Int(), in[1].Int(), int64(1)
	switch {
	case exponent >= 0:
	case base == 0:
		return arith.ErrDividesByZero
	case base == 1 || base == -1:
		exponent &= 1
	default:
		power = 0
	}
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			power *= base
		}
		base *= base
	}
	out[0] = interp.Int(t.Out, power)
	return nil
}
