package tfl

import (
	"math"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// elementwise is the spec of an op that computes each element of its result from those at its place in the operands.
func elementwise(kernel tensorop.Kernel) spec {
	return spec{Traits: ir.Elementwise, Eval: eval(kernel)}
}

// computed has an op folded on constants, and by some shortcuts.
func computed(s spec, shortcuts ...shortcut) spec {
	s.Fold = computes(shortcuts...)
	return s
}

func unary(f tensor.Unary) spec { return elementwise(tensorop.Unary(f)) }

func onFloats(f func(float64) float64) spec { return elementwise(tensorop.OnFloats(f)) }

func unaryOps(s *specs) {
	s.add("abs", computed(unary(tensor.Abs)))
	s.add("neg", computed(unary(tensor.Negate)))
	s.add("sign", unary(tensor.Sign))
	s.add("square", computed(unary(tensor.Square)))
	s.add("sqrt", computed(unary(tensor.Sqrt)))
	s.add("rsqrt", computed(elementwise(func(c *call) *tensor.Tensor { return c.Rsqrt(c.Input("x")) })))
	s.add("round", unary(tensor.Round))
	s.add("floor", computed(unary(tensor.Floor)))
	s.add("ceil", onFloats(math.Ceil))
	s.add("exp", computed(onFloats(math.Exp)))
	s.add("log", computed(onFloats(math.Log)))
	s.add("sin", computed(onFloats(math.Sin)))
	s.add("cos", computed(onFloats(math.Cos)))
	s.add("logical_not", computed(unary(tensor.Not)))
	s.add("cast", spec{
		Traits: ir.Elementwise,
		Fold:   computes(func(q query) opspec.Folded { return opspec.Folded{Value: q.Value("input")} }),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.CastSaturating(c.Input("input"), c.Elem(0)) }),
	})
	s.add("bitcast", spec{
		Fold: computes(),
		Eval: eval(func(c *call) *tensor.Tensor { return c.Bitcast(c.Input("input"), c.Elem(0)) }),
	})
}

func binary(f tensor.Binary) spec { return elementwise(tensorop.Binary(f)) }

func comparison(relation tensor.Relation) spec {
	return computed(elementwise(tensorop.Comparison(relation)))
}

// arithmetic is binary for an op that has a kernel in integers.
func arithmetic(f tensor.Binary, integer integerKernel) spec {
	return spec{Traits: ir.Elementwise, Eval: evalEither(tensorop.Binary(f), integer)}
}

// short gives an op of two operands its custom syntax.
func short(s spec) spec {
	s.Format = "custom<Binary>"
	s.Custom = opspec.Directives{"Binary": binarySyntax}
	return s
}

func binaryOps(s *specs) {
	s.add("add", short(computed(arithmetic(tensor.Add, sumOf(1)), neutral(0))))
	s.add("sub", short(computed(arithmetic(tensor.Subtract, sumOf(-1)), neutral(0))))
	s.add("mul", short(computed(arithmetic(tensor.Multiply, products("lhs", "rhs")), zeroFactor, neutral(1))))
	s.add("div", short(computed(binary(tensor.Divide), neutral(1))))
	s.add("pow", short(computed(binary(tensor.Power))))
	s.add("floor_div", short(elementwise(tensorop.OnBoth((*tensor.Math).FloorDivide))))
	s.add("floor_mod", binary(tensor.Modulo))
	s.add("squared_difference", short(elementwise(tensorop.OnBoth((*tensor.Math).SquaredDifference))))
	s.add("maximum", computed(binary(tensor.Maximum), unbounded(-1)))
	s.add("minimum", computed(binary(tensor.Minimum), unbounded(1)))
	s.add("atan2", binary(tensor.Binary{Float: math.Atan2}))
	s.add("add_n", spec{Eval: eval(addN)})

	s.add("logical_and", short(computed(binary(tensor.And))))
	s.add("logical_or", short(computed(binary(tensor.Or))))
	s.add("bitwise_xor", computed(binary(tensor.Xor)))
	s.add("right_shift", elementwise(tensorop.Shift(tensor.ShiftRight)))

	s.add("less", short(comparison(tensor.Less)))
	s.add("less_equal", short(comparison(tensor.Less|tensor.Equal)))
	s.add("greater", short(comparison(tensor.Greater)))
	s.add("greater_equal", short(comparison(tensor.Greater|tensor.Equal)))
	s.add("not_equal", short(comparison(tensor.NotEqual)))
	s.add("equal", comparison(tensor.Equal))
	s.add("select", spec{
		Fold: computes(),
		Eval: eval(func(c *call) *tensor.Tensor { return ops.SelectRows(c, "x", "y") }),
	})
	s.add("select_v2", spec{
		Eval: eval(func(c *call) *tensor.Tensor { return c.Select(c.Input("condition"), c.Input("x"), c.Input("y")) }),
	})
}

// neutral bypasses an op whose second operand is a number that changes nothing.
func neutral(number float64) shortcut {
	return operandIf("lhs", func(q query) bool { return tensorop.IsSplatOf(q.Constant("rhs"), number) })
}

var zeroFactor = operandIf("rhs", func(q query) bool { return tensorop.IsSplatOf(q.Constant("rhs"), 0) })

// unbounded bypasses a maximum or a minimum with the end of the floats that has this sign.
func unbounded(sign float64) shortcut {
	return operandIf("lhs", func(q query) bool {
		t, bound := q.Type("lhs"), q.Constant("rhs")
		isEnd := tensorop.IsSplatOf(bound, sign*math.Inf(1)) || tensorop.IsSplatOf(bound, sign*math.MaxFloat32)
		return isEnd && bound.Type() == t && t.Elem().IsFloat()
	})
}

// sumOf brings both operands to one scale, which is much finer than either, and adds them there.
func sumOf(sign int64) integerKernel {
	return func(c *call, _ stepper) *tensor.Tensor {
		headroom := 20
		if c.Elem(0).Width() > 8 {
			headroom = 15
		}
		shape := tensor.BroadcastShape(c.Input("lhs").Shape, c.Input("rhs").Shape)
		a, b := c.Broadcast(c.Input("lhs"), shape), c.Broadcast(c.Input("rhs"), shape)
		common := 2 * max(tensorop.Scale(a.Elem), tensorop.Scale(b.Elem))
		first := c.Rescale("operand 0", tensorop.Scale(a.Elem)/common)
		second := c.Rescale("operand 1", tensorop.Scale(b.Elem)/common)
		last := c.Rescale("result", math.Ldexp(common/tensorop.Scale(c.Elem(0)), -headroom))
		zeroA, zeroB := a.Elem.Quant().ZeroPoints[0], b.Elem.Quant().ZeroPoints[0]
		return activated(c, shape, func(i int64) int64 {
			x := first.Times((int64(a.Word(i)) - zeroA) << headroom)
			y := second.Times((int64(b.Word(i)) - zeroB) << headroom)
			return last.Times(x + sign*y)
		})
	}
}

func addN(c *call) *tensor.Tensor {
	total := c.Input("inputs")
	for _, term := range c.Inputs("inputs")[1:] {
		total = c.Combine(tensor.Add, total, tensor.NeedShape(term, total.Shape...))
	}
	return total
}
