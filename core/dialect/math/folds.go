package maths

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// laws leaves out cbrt, rsqrt, fma and fpowi, which MLIR does not fold either.
func laws() folding.Laws {
	const ofLibrary = `acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh erf erfc exp exp2 expm1 powf
		round roundeven trunc`
	isNegative := func(in []opspec.Value) bool { return in[0].Int() < 0 }
	return folding.Laws{
		"absf absi ceil floor copysign ctlz cttz ctpop isnan isinf isfinite isnormal": {folding.Compute()},

		ofLibrary:             {inLibrary(nil)},
		"log log2 log10 sqrt": {inLibrary(isNegative)},
		"log1p":               {inLibrary(func(in []opspec.Value) bool { return in[0].Float() < -1 })},
		"atan2":               {inLibrary(nil)},
		"ipowi":               {folding.Compute(hasRoomForOne)},
	}
}

// inLibrary folds a function that C's library has for float and double, unless its operands are out of its domain.
func inLibrary(isOutside func(in []opspec.Value) bool) folding.Law {
	return folding.Compute(func(t interp.Types, in, _ []opspec.Value) string {
		switch {
		case !slices.Contains(ir.Types(ir.F32, ir.F64), t.In):
			return "it is computed ahead of time only for f32 and f64"
		case isOutside != nil && isOutside(in):
			return "the constant is outside the function's domain"
		}
		return ""
	})
}

func hasRoomForOne(t interp.Types, _, _ []opspec.Value) string {
	if t.In == ir.I1 {
		return "an i1 has no room for a signed 1"
	}
	return ""
}
