package canonical

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

var arrayPatterns = []rewrite.Pattern{
	rule("reshape once", "tf.Reshape(tf.Reshape(x), shape)", becomes("tf.Reshape(x, shape)")),
	rule("drop a reshape to the same shape", "tf.Reshape(x, tf.Shape(x))", becomes("x")),
	rule("drop a bitcast to the same type", "tf.Bitcast(x)", keepsElements, becomes("x")),
	rule("bitcast once", "tf.Bitcast(tf.Bitcast(x))", becomes("tf.Bitcast(x)")),
	rule("read past a cast", "tf.ReadVariableOp(cast=tf.Cast(handle))",
		usedOnlyAlike("cast", "the cast has users that do not read"), becomes("tf.ReadVariableOp(handle)")),
	rule("gather instead of making a list", "tf.TensorListGetItem(list=tf.TensorListFromTensor(x), index)",
		usedOnlyAlike("list", "the list is needed anyway"), pattern.Do(gatherItem).Using("x index")),
	rewrite.On("reshape instead of packing one", reshapeInsteadOfPack, "tf.Pack"),
	rewrite.On("broadcast instead of tiling", broadcastInsteadOfTile, "tf.SelectV2").AlsoOn(ir.Broadcastable),
	rewrite.On("take the known shapes out", takeKnownShapesOut, "tf.ShapeN"),
	rewrite.On("decide truth by the rank", decideTruthByRank, "tf.ToBool"),
}

var keepsElements = pattern.When(func(m *pattern.Match) bool {
	return m.Bound("x").Type().Elem() == resultType(m.Root).Elem()
}, "the element types differ").Using("x")

// usedOnlyAlike is the condition that all users of a value are ops like the root.
func usedOnlyAlike(label, otherwise string) pattern.Step {
	holds := func(m *pattern.Match) bool {
		return !m.Bound(label).AnyUse(func(use ir.Use) bool { return !use.Op.Is(m.Root.Name()) })
	}
	return pattern.When(holds, otherwise).Using(label)
}

func gatherItem(m *pattern.Match) bool {
	operands := ir.Values(m.Bound("x"), m.Bound("index"), scalarConstant(m.Rewriter, ir.I32, 0))
	return replaceInPlace(m.Rewriter, m.Root, "tf.GatherV2", operands, ir.Named("batch_dims", ir.Int64(0)))
}

func reshapeInsteadOfPack(r *rewrite.Rewriter, pack *ir.Op) bool {
	if pack.NumOperands() != 1 || !pack.Input("values").Type().IsStatic() || !resultType(pack).IsStatic() {
		return r.Decline("it packs several tensors, or one of unknown shape")
	}
	shape := tf.Const(r.Builder, ir.DenseVector(ir.I32, resultType(pack).Shape()...))
	return replaceInPlace(r, pack, "tf.Reshape", ir.Values(pack.Input("values"), shape))
}

func broadcastInsteadOfTile(r *rewrite.Rewriter, op *ir.Op) bool {
	for i, operand := range op.Operands() {
		if !operand.Def().Is("tf.Tile") || op.NumResults() != 1 {
			continue
		}
		types, untiled := op.OperandTypes(), operand.Def().Input("input")
		types[i] = untiled.Type()
		onlyRepeats := broadcastsTo(ir.Types(untiled.Type(), operand.Type()), operand.Type())
		if onlyRepeats && broadcastsTo(types, resultType(op)) {
			op.SetOperand(i, untiled)
			return true
		}
	}
	return r.Decline("no operand is a tf.Tile without which the shapes are known to broadcast to the same result")
}

func broadcastsTo(types []*ir.Type, result *ir.Type) bool {
	var shape []int64
	for _, t := range types {
		var ok bool
		shape, ok = ir.BroadcastShapes(shape, t.Shape())
		if !ok || !t.IsStatic() {
			return false
		}
	}
	return result.IsStatic() && slices.Equal(shape, result.Shape())
}

func takeKnownShapesOut(r *rewrite.Rewriter, op *ir.Op) bool {
	if op.NumOperands() == 1 {
		return replaceInPlace(r, op, "tf.Shape", op.Operands())
	}
	if !slices.ContainsFunc(op.OperandTypes(), (*ir.Type).IsStatic) {
		return r.Decline("no operand has a fully known shape")
	}
	results, rest := make([]*ir.Value, op.NumResults()), []int(nil)
	for i, t := range op.OperandTypes() {
		if t.IsStatic() {
			results[i] = tf.Const(r.Builder, ir.DenseVector(resultType(op).Elem(), t.Shape()...))
		} else {
			rest = append(rest, i)
		}
	}
	if rest != nil {
		shapes := r.Op("tf.ShapeN", ir.Map(rest, op.Operand), ir.TypesOf(ir.Map(rest, op.Result)))
		for at, i := range rest {
			results[i] = shapes.Result(at)
		}
	}
	return r.Replace(results...)
}

func decideTruthByRank(r *rewrite.Rewriter, op *ir.Op) bool {
	x := op.Input("input")
	t, answer := x.Type(), int64(1)
	var zero *ir.Attr
	switch {
	case t.Rank() == 0 && t.Elem() == ir.I1:
		return r.Replace(x)
	case t.Rank() == 0 && t.Elem() == tf.String:
		zero = ir.DenseStrings(t, "")
	case t.Rank() == 0 && (t.Elem().IsInt() || t.Elem().IsFloat()):
		zero = ir.Dense(t, 0)
	case slices.Contains(t.Shape(), 0):
		answer = 0
	case t.Rank() < 1 || !t.IsStatic():
		return r.Decline("the type does not tell whether the operand is a scalar, or empty")
	}
	if zero != nil {
		return replaceInPlace(r, op, "tf.NotEqual", ir.Values(x, tf.Const(r.Builder, zero)),
			ir.Named(shapeErrorAttr, no))
	}
	return replaceInPlace(r, op, "tf.Const", nil, ir.Named("value", ir.Dense(ir.Tensor(ir.I1), answer)))
}
