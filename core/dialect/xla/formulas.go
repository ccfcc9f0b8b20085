package xla

import (
	"math"
	"math/bits"

	"github.com/passlens/passlens/core/tensor"
)

// formulas has the elementwise instructions. Where the specification leaves a result open, it is XLA's.
var formulas = map[string]formula{
	"add":       exactly(tensor.Add, addInts),
	"subtract":  exactly(tensor.Subtract, func(_ intType, a, b uint64) uint64 { return a - b }),
	"multiply":  exactly(tensor.Multiply, func(_ intType, a, b uint64) uint64 { return a * b }),
	"divide":    exactly(tensor.Divide, divideInts),
	"remainder": exactly(tensor.Remainder, remainderOfInts),
	"power":     arithmetic(math.Pow, powerOfInts),
	"maximum":   exactly(tensor.OrderedMaximum, maximumOfInts),
	"minimum":   exactly(tensor.OrderedMinimum, minimumOfInts),
	"atan2":     arithmetic(math.Atan2, nil),
	"polygamma": arithmetic(polygamma, nil),
	"zeta":      arithmetic(zeta, nil),

	"and":                    arithmetic(nil, func(_ intType, a, b uint64) uint64 { return a & b }),
	"or":                     arithmetic(nil, func(_ intType, a, b uint64) uint64 { return a | b }),
	"xor":                    arithmetic(nil, func(_ intType, a, b uint64) uint64 { return a ^ b }),
	"shift_left":             arithmetic(nil, func(t intType, a, b uint64) uint64 { return a << t.unsigned(b) }),
	"shift_right_logical":    arithmetic(nil, shiftInZeros),
	"shift_right_arithmetic": arithmetic(nil, shiftInSign),
	"mulhi":                  arithmetic(nil, upperProduct),

	"abs":    {arity: 1, unary: math.Abs, integer: absOfInt},
	"negate": {arity: 1, unary: tensor.Negate.Float, integer: func(_ intType, a, _ uint64) uint64 { return -a }},
	"square": {arity: 1, unary: tensor.Square.Float, integer: func(_ intType, a, _ uint64) uint64 { return a * a }},
	"sign":   {arity: 1, unary: tensor.Sign.Float, integer: signOfInt},
	"not":    {arity: 1, integer: func(_ intType, a, _ uint64) uint64 { return ^a }},
	"popcnt": {arity: 1, integer: func(t intType, a, _ uint64) uint64 { return uint64(bits.OnesCount64(t.unsigned(a))) }},

	"count_leading_zeros": {arity: 1, integer: leadingZeros},

	"acos":                  function(math.Acos),
	"acosh":                 function(math.Acosh),
	"asin":                  function(math.Asin),
	"asinh":                 function(math.Asinh),
	"atan":                  function(math.Atan),
	"atanh":                 function(math.Atanh),
	"bessel_i1e":            function(besselI1e),
	"cbrt":                  function(math.Cbrt),
	"ceil":                  function(math.Ceil),
	"conj":                  function(func(x float64) float64 { return x }),
	"cosh":                  function(math.Cosh),
	"cosine":                function(math.Cos),
	"digamma":               function(digamma),
	"erf":                   function(math.Erf),
	"erf_inv":               function(math.Erfinv),
	"erfc":                  function(math.Erfc),
	"exponential":           function(math.Exp),
	"exponential_minus_one": function(math.Expm1),
	"floor":                 function(math.Floor),
	"imag":                  function(func(float64) float64 { return 0 }),
	"lgamma":                function(logGamma),
	"log":                   function(math.Log),
	"log_plus_one":          function(math.Log1p),
	"logistic":              function(tensor.Logistic.Float),
	"real":                  function(func(x float64) float64 { return x }),
	"round_nearest_afz":     function(math.Round),
	"round_nearest_even":    function(math.RoundToEven),
	"rsqrt":                 function(func(x float64) float64 { return 1 / math.Sqrt(x) }),
	"sine":                  function(math.Sin),
	"sinh":                  function(math.Sinh),
	"sqrt":                  function(math.Sqrt),
	"tan":                   function(math.Tan),
	"tanh":                  function(math.Tanh),

	"is_finite":  predicate(func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }),
	"is_inf":     predicate(func(x float64) bool { return math.IsInf(x, 0) }),
	"is_neg_inf": predicate(func(x float64) bool { return math.IsInf(x, -1) }),
	"is_pos_inf": predicate(func(x float64) bool { return math.IsInf(x, 1) }),

	"clamp":              {arity: 3, custom: clampWords, floats: clampFloats},
	"compare":            {arity: 2, custom: compareWords},
	"convert":            conversion,
	"next_after":         {arity: 2, custom: nextAfter},
	"reduce_precision":   {arity: 1, custom: reducePrecision},
	"select":             {arity: 3, custom: selectWords},
	"stochastic_convert": {arity: 2, custom: stochasticConvert},
}

func function(f func(float64) float64) formula { return formula{arity: 1, unary: f} }

func arithmetic(floats func(x, y float64) float64, integers func(t intType, a, b uint64) uint64) formula {
	return exactly(tensor.Binary{Float: floats}, integers)
}

// exactly is arithmetic for a function of package tensor, which may have faster loops for whole tensors.
func exactly(floats tensor.Binary, integers func(t intType, a, b uint64) uint64) formula {
	return formula{arity: 2, binary: floats, integer: integers}
}
