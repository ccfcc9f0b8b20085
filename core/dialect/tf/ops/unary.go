package ops

import (
	"math"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// elementwise is the spec of an op that computes each element of its result from those at its place in the operands.
func elementwise(kernel tensorop.Kernel) spec {
	return spec{Traits: ir.Elementwise, Eval: eval(kernel)}
}

func unary(f tensor.Unary) spec { return elementwise(tensorop.Unary(f)) }

func onFloats(f func(float64) float64) spec { return unary(tensor.Unary{Float: f}) }

func floatTest(passes func(float64) bool) spec {
	return elementwise(func(c *call) *tensor.Tensor { return c.Test(c.Input("x"), passes) })
}

func unaryOps(s *specs) {
	s.add("Abs", unary(tensor.Abs))
	s.add("Neg", unary(tensor.Negate))
	s.add("Sign", unary(tensor.Sign))
	s.add("Square", unary(tensor.Square))
	s.add("Sqrt", unary(tensor.Sqrt))
	s.add("Rsqrt", elementwise(func(c *call) *tensor.Tensor { return c.Rsqrt(c.Input("x")) }))
	s.add("Reciprocal Inv", unary(tensor.Reciprocal))
	s.add("Round Rint", unary(tensor.Round))
	s.add("Floor", unary(tensor.Floor))
	s.add("Ceil", onFloats(math.Ceil))
	s.add("LogicalNot Invert", unary(tensor.Not))

	s.add("Exp", onFloats(math.Exp))
	s.add("Expm1", onFloats(math.Expm1))
	s.add("Log", onFloats(math.Log))
	s.add("Log1p", onFloats(math.Log1p))
	s.add("Sin", onFloats(math.Sin))
	s.add("Cos", onFloats(math.Cos))
	s.add("Tan", onFloats(math.Tan))
	s.add("Asin", onFloats(math.Asin))
	s.add("Acos", onFloats(math.Acos))
	s.add("Atan", onFloats(math.Atan))
	s.add("Sinh", onFloats(math.Sinh))
	s.add("Cosh", onFloats(math.Cosh))
	s.add("Tanh", onFloats(math.Tanh))
	s.add("Asinh", onFloats(math.Asinh))
	s.add("Acosh", onFloats(math.Acosh))
	s.add("Atanh", onFloats(math.Atanh))
	s.add("Erf", onFloats(math.Erf))
	s.add("Erfc", onFloats(math.Erfc))
	s.add("Lgamma", onFloats(logGamma))
	s.add("Erfinv Ndtri", spec{Infer: like("x")})

	s.add("IsNan", floatTest(math.IsNaN))
	s.add("IsInf", floatTest(func(x float64) bool { return math.IsInf(x, 0) }))
	s.add("IsFinite", floatTest(isFinite))
	s.add("CheckNumerics", spec{Eval: eval(checkNumerics)})
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func checkNumerics(c *call) *tensor.Tensor {
	checked := tensor.NeedFloats(c.Input("tensor"))
	for _, x := range checked.Floats() {
		if !isFinite(x) {
			tensor.Failf("found %v: %s", x, c.Attr("message").Str())
		}
	}
	return checked
}
