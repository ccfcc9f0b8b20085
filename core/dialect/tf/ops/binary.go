package ops

import (
	"cmp"
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func binary(f tensor.Binary) spec { return elementwise(tensorop.Binary(f)) }

func onFloatPairs(f func(a, b float64) float64) spec { return binary(tensor.Binary{Float: f}) }

// arithmetic is binary for a function that one number, as its second operand, leaves without effect.
func arithmetic(f tensor.Binary, neutral float64) spec {
	return folding(binary(f), func(q query) (opspec.Folded, error) { return foldNeutral(q, neutral) })
}

func folding(s spec, rule tensorop.Rule) spec {
	s.Fold = fold(rule)
	return s
}

func binaryOps(s *specs) {
	s.add("Add", binary(tensor.Add))
	s.add("AddV2", arithmetic(tensor.Add, 0))
	s.add("Sub", arithmetic(tensor.Subtract, 0))
	s.add("Mul", arithmetic(tensor.Multiply, 1))
	s.add("Div RealDiv", arithmetic(tensor.Divide, 1))
	s.add("FloorDiv", elementwise(tensorop.OnBoth((*tensor.Math).FloorDivide)))
	s.add("TruncateDiv", elementwise(tensorop.OnBoth((*tensor.Math).TruncateDivide)))
	s.add("SquaredDifference", elementwise(tensorop.OnBoth((*tensor.Math).SquaredDifference)))
	s.add("Mod TruncateMod", binary(tensor.Remainder))
	s.add("FloorMod", binary(tensor.Modulo))
	s.add("Pow", folding(binary(tensor.Power), foldPow))
	s.add("Maximum", binary(tensor.Maximum))
	s.add("Minimum", binary(tensor.Minimum))
	s.add("Atan2", onFloatPairs(math.Atan2))
	s.add("AddN", spec{Infer: likeAll, Fold: fold(foldAddN), Eval: eval(addN)})
	s.add("ClipByValue", spec{Infer: like("x"), Eval: eval(func(c *call) *tensor.Tensor {
		return c.Clamp(c.Input("x"), c.Input("clip_value_min"), c.Input("clip_value_max"))
	})})

	s.add("DivNoNan", onFloatPairs(func(x, y float64) float64 { return onlyIf(y != 0, x/y) }))
	s.add("MulNoNan", onFloatPairs(func(x, y float64) float64 { return onlyIf(y != 0, x*y) }))
	s.add("Xdivy", onFloatPairs(func(x, y float64) float64 { return onlyIf(x != 0, x/y) }))
	s.add("Xlogy", onFloatPairs(func(x, y float64) float64 { return onlyIf(x != 0, x*math.Log(y)) }))
	xlog1py := onFloatPairs(func(x, y float64) float64 { return onlyIf(x != 0, x*math.Log1p(y)) })
	xlog1py.Infer = broadcasting
	s.add("Xlog1py", xlog1py)

	s.add("SqrtGrad", onFloatPairs(func(y, dy float64) float64 { return dy * 0.5 / y }))
	s.add("RsqrtGrad", onFloatPairs(func(y, dy float64) float64 { return dy * -0.5 * y * y * y }))
	s.add("ReciprocalGrad", onFloatPairs(func(y, dy float64) float64 { return -dy * y * y }))
	s.add("TanhGrad", onFloatPairs(func(y, dy float64) float64 { return dy * (1 - y*y) }))

	s.add("LogicalAnd", folding(binary(tensor.And), foldLogicalAnd))
	s.add("BitwiseAnd", binary(tensor.And))
	s.add("LogicalOr BitwiseOr", binary(tensor.Or))
	s.add("BitwiseXor", binary(tensor.Xor))
	s.add("LeftShift", elementwise(tensorop.Shift(tensor.ShiftLeft)))
	s.add("RightShift", elementwise(tensorop.Shift(tensor.ShiftRight)))
}

func onlyIf(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}

// foldNeutral folds x + 0, x × 1 and the like to x.
func foldNeutral(q query, neutral float64) (opspec.Folded, error) {
	leaves := func(kept, other string) bool {
		isNeutral := tensorop.IsSplatOf(q.Constant(other), neutral)
		return isNeutral && q.Type(kept) == q.Out() && fitsInside(q.Type(other), q.Out())
	}
	switch {
	case leaves("x", "y"):
		return tensorop.ToValue(q.Value("x"))
	case q.Has(ir.Commutative) && leaves("y", "x"):
		return tensorop.ToValue(q.Value("y"))
	}
	return tensorop.Decline("no operand is a neutral constant that leaves the other's type as it is")
}

// fitsInside reports whether broadcasting small against large is sure to succeed.
func fitsInside(small, large *ir.Type) bool {
	_, ok := ir.BroadcastShapes(small.Shape(), large.Shape())
	return small.Rank() == 0 || ok && small.IsStatic() && large.IsStatic()
}

func foldPow(q query) (opspec.Folded, error) {
	switch exponent := q.Constant("y"); {
	case !q.Out().Elem().IsFloat():
	case tensorop.IsSplatOf(exponent, 0) && q.Out().IsStatic():
		return tensorop.ToConstant(ir.Dense(q.Out(), 1))
	case tensorop.IsSplatOf(exponent, 1):
		return q.Bypass(q.Value("x"))
	}
	return tensorop.Decline("the exponent is not the float 0 or 1")
}

func foldLogicalAnd(q query) (opspec.Folded, error) {
	for _, constant := range []*ir.Attr{q.Constant("x"), q.Constant("y")} {
		if tensorop.IsSplatOf(constant, 0) && constant.Type() == q.Out() {
			return tensorop.ToConstant(constant)
		}
	}
	return tensorop.Decline("no operand is a constant false of the result's type")
}

func foldAddN(q query) (opspec.Folded, error) {
	terms, constants := q.Inputs("inputs"), q.Constants("inputs")
	if len(terms) == 1 {
		return tensorop.ToValue(terms[0])
	}
	counts := func(a *ir.Attr) bool { return !a.IsSplat() || !tensorop.IsNumber(a.Type().Elem()) || a.FloatAt(0) != 0 }
	only := max(0, slices.IndexFunc(constants, counts))
	switch {
	case slices.ContainsFunc(constants[only+1:], counts):
		return tensorop.Decline("several terms may be other than zero")
	case !q.Out().IsStatic():
		return tensorop.Decline(tensorop.NotStatic)
	}
	return q.Bypass(terms[only])
}

func addN(c *call) (total *tensor.Tensor) {
	for _, term := range c.Inputs("inputs") {
		total = sum(c, total, term)
	}
	if total == nil {
		tensor.Failf("has nothing to add")
	}
	return total
}

// sum adds two tensors of one shape, or two lists item by item. A missing item counts as zero.
func sum(c *call, a, b *tensor.Tensor) *tensor.Tensor {
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case a.List == nil:
		return c.Combine(tensor.Add, a, tensor.NeedShape(b, a.Shape...))
	}
	items := slices.Clone(a.List.Items)
	for i := range items {
		items[i] = sum(c, items[i], b.List.Items[i])
	}
	return tf.List(items, a.List.ItemShape)
}
