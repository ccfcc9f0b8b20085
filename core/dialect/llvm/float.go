package llvm

import (
	"math"
	"strings"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/native"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// The operations that reductions and atomics share.
var (
	fadd    = interp.Floats(func(a, b float64) float64 { return a + b })
	fsub    = interp.Floats(func(a, b float64) float64 { return a - b })
	fmul    = interp.Floats(func(a, b float64) float64 { return a * b })
	maximum = interp.Floats(func(a, b float64) float64 { return max(a, b) })
	minimum = interp.Floats(func(a, b float64) float64 { return min(a, b) })
	maxnum  = interp.Floats(arith.IgnoringNaN(math.Max))
	minnum  = interp.Floats(arith.IgnoringNaN(math.Min))
)

// likeLibm are the intrinsics of one operand that compute what the C function of their name does.
const likeLibm = `acos asin atan ceil cos cosh exp exp10 exp2 fabs floor log log10 log2 nearbyint rint round roundeven
	sin sinh sqrt tan tanh trunc`

// maxExponent is beyond that of every float.
const maxExponent = 1 << 16

func floatOps() []opspec.Op {
	fused := func(in []value) float64 { return math.FMA(in[0].Float(), in[1].Float(), in[2].Float()) }
	scaled := func(in []value) float64 {
		return math.Ldexp(in[0].Float(), int(max(-maxExponent, min(in[1].Int(), maxExponent))))
	}
	ops := []opspec.Op{
		elementwise("fadd", fadd), elementwise("fsub", fsub), elementwise("fmul", fmul),
		elementwise("fdiv", interp.Floats(func(a, b float64) float64 { return a / b })),
		elementwise("frem", interp.Floats(math.Mod)),
		givingFloat("fneg", func(in []value) float64 { return -in[0].Float() }),

		elementwise("intr.maximum", maximum), elementwise("intr.minimum", minimum),
		elementwise("intr.maxnum", maxnum), elementwise("intr.minnum", minnum),
		elementwise("intr.atan2", interp.Floats(math.Atan2)),
		elementwise("intr.copysign", interp.Floats(math.Copysign)),
		elementwise("intr.pow", interp.Floats(math.Pow)),
		givingFloat("intr.powi", func(in []value) float64 { return math.Pow(in[0].Float(), float64(in[1].Int())) }),
		givingFloat("intr.fma", fused), givingFloat("intr.fmuladd", fused), givingFloat("intr.ldexp", scaled),

		rounding("lround", math.Round), rounding("llround", math.Round),
		rounding("lrint", math.RoundToEven), rounding("llrint", math.RoundToEven),
		elementwise("intr.is.fpclass", func(op *ir.Op, t interp.Types, in, out []value) error {
			out[0] = interp.Bool(op.Attr("bit").Int()&classOf(t.In, in[0].Float()) != 0)
			return nil
		}),
	}
	for name := range strings.FieldsSeq(likeLibm) {
		f := native.Unary[name]
		ops = append(ops, givingFloat("intr."+name, func(in []value) float64 { return f(in[0].Float()) }))
	}
	return ops
}

func givingFloat(name string, compute func(in []value) float64) opspec.Op {
	return elementwise(name, func(op *ir.Op, t interp.Types, in, out []value) error {
		if t.Out != t.In {
			return op.Errorf("needs a result of its first operand's type")
		}
		out[0] = interp.Float(t.Out, compute(in))
		return nil
	})
}

func rounding(name string, round func(float64) float64) opspec.Op {
	return elementwise("intr."+name, func(_ *ir.Op, t interp.Types, in, out []value) error {
		out[0] = interp.Int(t.Out, int64(round(in[0].Float())))
		return nil
	})
}

// classOf returns the bit of is.fpclass for a number. The bits of NaN come first, and then the classes run from
// negative infinity up to positive infinity. A run knows only quiet NaNs.
func classOf(t *ir.Type, x float64) int64 {
	const quietNaN, negativeZero, positiveZero = 1 << 1, 1 << 5, 1 << 6
	var fromZero int
	switch {
	case math.IsNaN(x):
		return quietNaN
	case math.IsInf(x, 0):
		fromZero = 3
	case x != 0 && isSubnormal(t, math.Abs(x)):
		fromZero = 1
	case x != 0:
		fromZero = 2
	}
	if math.Signbit(x) {
		return negativeZero >> fromZero
	}
	return positiveZero << fromZero
}

// isSubnormal uses that doubling adds one to the exponent of a normal number, so that the bits of 1 and 2 differ by
// those of the least normal number.
func isSubnormal(t *ir.Type, x float64) bool {
	return t.FloatToBits(x) < t.FloatToBits(2)-t.FloatToBits(1)
}
