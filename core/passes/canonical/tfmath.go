package canonical

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

func init() {
	rewrite.RegisterCanonical(
		fromProducer("subtract instead of adding a negation", "tf.AddV2", 0, "tf.Neg", func(r *rewrite.Rewriter, add, neg *ir.Op) bool {
			return replaceInPlace(r, add, "tf.Sub", ir.Values(add.Operand(1), neg.Operand(0)))
		}),
		fromProducer("subtract instead of adding a negation", "tf.AddV2", 1, "tf.Neg", func(r *rewrite.Rewriter, add, neg *ir.Op) bool {
			return replaceInPlace(r, add, "tf.Sub", ir.Values(add.Operand(0), neg.Operand(0)))
		}),
		fromProducer("add instead of subtracting a negation", "tf.Sub", 1, "tf.Neg", func(r *rewrite.Rewriter, sub, neg *ir.Op) bool {
			return replaceInPlace(r, sub, "tf.AddV2", ir.Values(sub.Operand(0), neg.Operand(0)))
		}),
		fromProducer("fuse square and difference", "tf.Square", 0, "tf.Sub", func(r *rewrite.Rewriter, square, sub *ir.Op) bool {
			return replaceInPlace(r, square, "tf.SquaredDifference", sub.Operands())
		}),
		fromProducer("fuse log and softmax", "tf.Log", 0, "tf.Softmax", func(r *rewrite.Rewriter, log, softmax *ir.Op) bool {
			return replaceInPlace(r, log, "tf.LogSoftmax", softmax.Operands())
		}),
		fromProducer("use log1p", "tf.Log", 0, "tf.AddV2", useLog1p),
		fromProducer("use relu6", "tf.Relu", 0, "tf.Minimum", func(r *rewrite.Rewriter, relu, minimum *ir.Op) bool {
			return useActivation(r, relu, minimum, 6, "tf.Relu6")
		}),
		rewrite.On("use relu", func(r *rewrite.Rewriter, maximum *ir.Op) bool {
			return useActivation(r, maximum, maximum, 0, "tf.Relu")
		}, "tf.Maximum"),
		rewrite.On("multiply by rsqrt", multiplyByRsqrt, "tf.Div", "tf.RealDiv", "tf.TruncateDiv", "tf.Xdivy"),
		rewrite.On("multiply by the reciprocal", multiplyByReciprocal, "tf.RealDiv"),
		rewrite.On("drop the guard against zero", dropZeroGuard, "tf.DivNoNan", "tf.MulNoNan"),
		rewrite.On("invert a comparison", invertComparison, "tf.LogicalNot"),
		rewrite.On("require compatible shapes", requireCompatibleShapes, "tf.Equal", "tf.NotEqual"),
		rewrite.On("use a plain matmul", usePlainMatmul, "tf.BatchMatMul", "tf.BatchMatMulV2"),
	)
}

func useLog1p(r *rewrite.Rewriter, log, add *ir.Op) bool {
	if one := constantOperand(add, 1); one.Type() != ir.Tensor(ir.F32) || !tensorop.IsSplatOf(one, 1) {
		return r.Decline("what is added is not the f32 scalar 1")
	}
	return replaceInPlace(r, log, "tf.Log1p", add.Operands()[:1])
}

// useActivation replaces op by an activation of what clamp bounds by a constant.
func useActivation(r *rewrite.Rewriter, op, clamp *ir.Op, bound float64, activation string) bool {
	x := clamp.Operand(0)
	switch {
	case !tensorop.IsSplatOf(constantOperand(clamp, 1), bound):
		return r.Decline("the bound is not the constant %v", bound)
	case !ir.CompatibleShapes(x.Type(), resultType(op)):
		return r.Decline("the bound broadcasts the other operand")
	case x.Type().Elem() == ir.I32 && strings.Contains(tf.Device(clamp), "GPU"):
		return r.Decline("GPUs have no %s for i32", activation)
	}
	return replaceInPlace(r, op, activation, ir.Values(x))
}

func multiplyByRsqrt(r *rewrite.Rewriter, div *ir.Op) bool {
	sqrt := div.Operand(1).Def()
	if !sqrt.Is("tf.Sqrt") {
		return r.Decline("the divisor is not a square root")
	}
	rsqrt := r.Value("tf.Rsqrt", sqrt.Operands(), sqrt.Operand(0).Type(), placement(div)...)
	if div.Is("tf.Xdivy") {
		return replaceInPlace(r, div, "tf.MulNoNan", ir.Values(rsqrt, div.Operand(0)))
	}
	return replaceInPlace(r, div, "tf.Mul", ir.Values(div.Operand(0), rsqrt))
}

func multiplyByReciprocal(r *rewrite.Rewriter, div *ir.Op) bool {
	divisor := constantOperand(div, 1)
	if !div.Operand(1).Def().Is("tf.Const") || divisor.Kind() != ir.DenseAttr || divisor.Type().Elem() != ir.F32 {
		return r.Decline("the divisor is not an f32 constant")
	}
	reciprocal := r.Value("tf.Reciprocal", ir.Values(tf.Const(r.Builder, divisor)), divisor.Type(), placement(div)...)
	return replaceInPlace(r, div, "tf.Mul", ir.Values(div.Operand(0), reciprocal))
}

// zerosIn reports whether some, and whether all, of a constant's elements are zero. A complex one is if both its halves are.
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

func dropZeroGuard(r *rewrite.Rewriter, op *ir.Op) bool {
	y := constantOperand(op, 1)
	if y.Kind() != ir.DenseAttr {
		return r.Decline("the second operand is not a constant")
	}
	switch some, all := zerosIn(y); {
	case !some:
		return replaceInPlace(r, op, strings.TrimSuffix(op.Name(), "NoNan"), op.Operands())
	case all && ir.CompatibleShapes(y.Type(), resultType(op)):
		return r.Replace(op.Operand(1))
	}
	return r.Decline("the constant has zeros, and cannot stand for the result")
}

var oppositeComparisons = map[string]string{
	"tf.Equal": "tf.NotEqual", "tf.NotEqual": "tf.Equal", "tf.Less": "tf.GreaterEqual", "tf.GreaterEqual": "tf.Less",
	"tf.Greater": "tf.LessEqual", "tf.LessEqual": "tf.Greater",
}

func invertComparison(r *rewrite.Rewriter, not *ir.Op) bool {
	comparison := not.Operand(0).Def()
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
	x, y := op.Operand(0).Type(), op.Operand(1).Type()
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
		flagOf(op, "adj_x", "transpose_a"), flagOf(op, "adj_y", "transpose_b"), flagOf(op, "grad_x", "grad_a"), flagOf(op, "grad_y", "grad_b"))
}
