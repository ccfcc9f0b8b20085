package arith

import (
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// The values of the attribute roundingmode.
const (
	toNearestEven = iota
	downward
	upward
	towardZero
	toNearestAway
)

// rounded returns the scalar of a float type that stands for x in a mode of rounding.
func rounded(t *ir.Type, x float64, mode int64) opspec.Value {
	nearest := interp.Float(t, x)
	if mode == toNearestEven || nearest.Float() == x || math.IsNaN(nearest.Float()) {
		return nearest
	}
	// The bits of floats of one sign are in the order of their magnitudes.
	inner := t.FloatToBits(x)
	if math.Abs(nearest.Float()) > math.Abs(x) {
		inner--
	}
	smaller, larger := t.FloatFromBits(inner), t.FloatFromBits(inner+1)
	switch {
	case mode == toNearestAway && x-smaller != larger-x:
		return nearest
	case mode == towardZero, mode == downward && x > 0, mode == upward && x < 0:
		return interp.Float(t, smaller)
	}
	return interp.Float(t, larger)
}

// rounding makes the evaluator of an op that rounds what exact computes as its attribute says.
func rounding(exact func(in []opspec.Value) float64) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		mode := op.Attr("roundingmode").Int()
		return interp.Elementwise(func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
			out[0] = rounded(t.Out, exact(in), mode)
			return nil
		}), nil
	})
}

var (
	truncate      = rounding(func(in []opspec.Value) float64 { return in[0].Float() })
	scaleExtend   = rounding(func(in []opspec.Value) float64 { return in[0].Float() * scaleOf(in[1]) })
	scaleTruncate = rounding(func(in []opspec.Value) float64 { return in[0].Float() / scaleOf(in[1]) })
)

// scaleOf keeps only the exponent of a float, which is all that a scale has.
func scaleOf(v opspec.Value) float64 {
	x := v.Float()
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return math.NaN()
	}
	const leastExponent = -127
	return math.Exp2(max(math.Logb(x), leastExponent))
}
