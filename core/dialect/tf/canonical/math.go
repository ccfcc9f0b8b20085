package canonical

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

var mathPatterns = []rewrite.Pattern{
	rule("subtract instead of adding a negation", "tf.AddV2(tf.Neg(x), y)", becomes("tf.Sub(y, x)")),
	rule("subtract instead of adding a negation", "tf.AddV2(x, tf.Neg(y))", becomes("tf.Sub(x, y)")),
	rule("add instead of subtracting a negation", "tf.Sub(x, tf.Neg(y))", becomes("tf.AddV2(x, y)")),
	rule("fuse square and difference", "tf.Square(tf.Sub(x, y))", becomes("tf.SquaredDifference(x, y)")),
	rule("fuse log and softmax", "tf.Log(tf.Softmax(x))", becomes("tf.LogSoftmax(x)")),
	rule("use log1p", "tf.Log(tf.AddV2(x, one=1))", addsF32Scalar, becomes("tf.Log1p(x)")),
	rule("use relu6", "tf.Relu(clamp=tf.Minimum())", useActivation(6, "tf.Relu6")),
	rule("use relu", "clamp=tf.Maximum()", useActivation(0, "tf.Relu")),
	rewrite.On("multiply by rsqrt", multiplyByRsqrt, "tf.Div", "tf.RealDiv", "tf.TruncateDiv", "tf.Xdivy"),
	rewrite.On("multiply by the reciprocal", multiplyByReciprocal, "tf.RealDiv"),
	rewrite.On("drop the guard against zero", dropZeroGuard, "tf.DivNoNan", "tf.MulNoNan"),
	rewrite.On("invert a comparison", invertComparison, "tf.LogicalNot"),
	rewrite.On("require compatible shapes", requireCompatibleShapes, "tf.Equal", "tf.NotEqual"),
	rewrite.On("use a plain matmul", usePlainMatmul, "tf.BatchMatMul", "tf.BatchMatMulV2"),
}

var addsF32Scalar = pattern.When(func(m *pattern.Match) bool {
	return opspec.Constant(m.Bound("one")).Type() == ir.Tensor(ir.F32)
}, "what is added is not a scalar of f32").Using("one")

// useActivation replaces the root by an activation of what the op labelled clamp bounds by a constant.
func useActivation(bound float64, activation string) pattern.Step {
	run := func(m *pattern.Match) bool {
		clamp := m.Bound("clamp").Def()
		x := clamp.Input("x")
		switch {
		case !tensorop.IsSplatOf(constantInput(clamp, "y"), bound):
			return m.Decline("the bound is not the constant %v", bound)
		case !ir.CompatibleShapes(x.Type(), resultType(m.Root)):
			return m.Decline("the bound broadcasts the other operand")
		case x.Type().Elem() == ir.I32 && strings.Contains(tf.Device(clamp), "GPU"):
			return m.Decline("GPUs have no %s for i32", activation)
		}
		return replaceInPlace(m.Rewriter, m.Root, activation, ir.Values(x))
	}
	return pattern.Do(run).Using("clamp")
}

func multiplyByRsqrt(r *rewrite.Rewriter, div *ir.Op) bool {
	sqrt := div.Input("y").Def()
	if !sqrt.Is("tf.Sqrt") {
		return r.Decline("the divisor is not a square root")
	}
	rsqrt := r.Value("tf.Rsqrt", sqrt.Operands(), sqrt.Input("x").Type(), placement(div)...)
	if div.Is("tf.Xdivy") {
		return replaceInPlace(r, div, "tf.MulNoNan", ir.Values(rsqrt, div.Input("x")))
	}
	return replaceInPlace(r, div, "tf.Mul", ir.Values(div.Input("x"), rsqrt))
}

func multiplyByReciprocal(r *rewrite.Rewriter, div *ir.Op) bool {
	divisor := constantInput(div, "y")
	if !div.Input("y").Def().Is("tf.Const") || divisor.Kind() != ir.DenseAttr || divisor.Type().Elem() != ir.F32 {
		return r.Decline("the divisor is not an f32 constant")
	}
	reciprocal := r.Value("tf.Reciprocal", ir.Values(tf.Const(r.Builder, divisor)), divisor.Type(), placement(div)...)
	return replaceInPlace(r, div, "tf.Mul", ir.Values(div.Input("x"), reciprocal))
}

// zerosIn reports whether some, and whether all, of a constant's elements are zero. A complex one is if both its
// halves are.
func zerosIn(a *ir.Attr) (some, all bool) {
	count, parts := a.Len(), a.Type().Elem().ByteWidth()/a.Type().Elem().Part().ByteWidth()
	if a.IsSplat() {
		count = 1
	}
	all = true
	for i := range count {
		zero := a.FloatAt(i*parts) == 0 && a.FloatAt(i*parts+parts-1) == 0
		some, all = some || zero, all && zero
	}
	return some, all
}

var unguarded = map[string]string{"tf.DivNoNan": "tf.Div", "tf.MulNoNan": "tf.Mul"}

func dropZeroGuard(r *rewrite.Rewriter, op *ir.Op) bool {
	y := constantInput(op, "y")
	if y.Kind() != ir.DenseAttr {
		return r.Decline("the second operand is not a constant")
	}
	switch some, all := zerosIn(y); {
	case !some:
		return replaceInPlace(r, op, unguarded[op.Name()], op.Operands())
	case all && ir.CompatibleShapes(y.Type(), resultType(op)):
		return r.Replace(op.Input("y"))
	}
	return r.Decline("the constant has zeros, and cannot stand for the result")
}

var oppositeComparisons = map[string]string{
	"tf.Equal": "tf.NotEqual", "tf.NotEqual": "tf.Equal", "tf.Less": "tf.GreaterEqual", "tf.GreaterEqual": "tf.Less",
	"tf.Greater": "tf.LessEqual", "tf.LessEqual": "tf.Greater",
}

func invertComparison(r *rewrite.Rewriter, not *ir.Op) bool {
	comparison := not.Input("x").Def()
	opposite, found := oppositeComparisons[comparison.Name()]
	if !found {
		return r.Decline("the operand is not a comparison")
	}
	return replaceInPlace(r, not, opposite, comparison.Operands(), comparisonAttrs(comparison)...)
}

const shapeErrorAttr = "incompatible_shape_error"

func comparisonAttrs(comparison *ir.Op) []ir.NamedAttr {
	if !comparison.Is("tf.Equal", "tf.NotEqual") {
		return nil
	}
	return []ir.NamedAttr{ir.Named(shapeErrorAttr, ir.Bool(comparison.Attr(shapeErrorAttr) != ir.Bool(false)))}
}

func requireCompatibleShapes(r *rewrite.Rewriter, op *ir.Op) bool {
	x, y := op.Input("x").Type(), op.Input("y").Type()
	switch {
	case op.Attr(shapeErrorAttr) != ir.Bool(false):
		return r.Decline("incompatible shapes are an error already")
	case !resultType(op).HasRank() || resultType(op).Rank() == 0 && (x.Rank() != 0 || y.Rank() != 0):
		return r.Decline("the result's type leaves room for the scalar that tells of incompatible shapes")
	}
	return replaceInPlace(r, op, op.Name(), op.Operands(), ir.Named(shapeErrorAttr, ir.Bool(true)))
}

func flagOf(op *ir.Op, name, as string) ir.NamedAttr {
	return ir.Named(as, ir.Bool(op.Attr(name).Bool()))
}

func usePlainMatmul(r *rewrite.Rewriter, op *ir.Op) bool {
	if slices.ContainsFunc(op.OperandTypes(), func(t *ir.Type) bool { return t.Rank() != 2 }) {
		return r.Decline("an operand is not known to be a matrix")
	}
	return replaceInPlace(r, op, "tf.MatMul", op.Operands(),
		flagOf(op, "adj_x", "transpose_a"), flagOf(op, "adj_y", "transpose_b"),
		flagOf(op, "grad_x", "grad_a"), flagOf(op, "grad_y", "grad_b"))
}
