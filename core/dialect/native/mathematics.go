package native

import (
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Unary has libm's functions of one double.
var Unary = map[string]func(float64) float64{
	"acos": math.Acos, "acosh": math.Acosh, "asin": math.Asin, "asinh": math.Asinh, "atan": math.Atan,
	"atanh": math.Atanh, "cbrt": math.Cbrt, "ceil": math.Ceil, "cos": math.Cos, "cosh": math.Cosh, "erf": math.Erf,
	"erfc": math.Erfc, "exp": math.Exp, "exp10": exp10, "exp2": math.Exp2, "expm1": math.Expm1, "fabs": math.Abs,
	"floor": math.Floor, "log": math.Log, "log10": math.Log10, "log1p": math.Log1p, "log2": math.Log2,
	"nearbyint": math.RoundToEven, "rint": math.RoundToEven, "round": math.Round, "roundeven": math.RoundToEven,
	"rsqrt": rsqrt, "sin": math.Sin, "sinh": math.Sinh, "sqrt": math.Sqrt, "tan": math.Tan, "tanh": math.Tanh,
	"tgamma": math.Gamma, "trunc": math.Trunc,
}

// Binary has those of two.
var Binary = map[string]func(a, b float64) float64{
	"atan2": math.Atan2, "copysign": math.Copysign, "fmax": fmax, "fmin": fmin, "fmod": math.Mod, "hypot": math.Hypot,
	"pow": math.Pow, "remainder": math.Remainder,
}

func exp10(x float64) float64 { return math.Pow(10, x) }

func rsqrt(x float64) float64 { return 1 / math.Sqrt(x) }

func fmax(a, b float64) float64 {
	if math.IsNaN(a) || b > a {
		return b
	}
	return a
}

func fmin(a, b float64) float64 {
	if math.IsNaN(a) || b < a {
		return b
	}
	return a
}

func (l library) addMathematics() {
	add := func(name, signature string, compute func(in []value) float64) {
		f := func(c *opspec.Call, _ []*ir.Type) (value, error) { return interp.Float(ir.F64, compute(c.In)), nil }
		l[name+signature], l[name+"f"+signature] = f, f
	}
	for name, f := range Unary {
		add(name, "(f)f", func(in []value) float64 { return f(in[0].Float()) })
	}
	for name, f := range Binary {
		add(name, "(ff)f", func(in []value) float64 { return f(in[0].Float(), in[1].Float()) })
	}
	add("fma", "(fff)f", func(in []value) float64 { return math.FMA(in[0].Float(), in[1].Float(), in[2].Float()) })
}
