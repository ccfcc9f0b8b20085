package canonical

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

func init() {
	rewrite.RegisterCanonical(
		fromProducer("reshape once", "tf.Reshape", 0, "tf.Reshape", func(r *rewrite.Rewriter, outer, inner *ir.Op) bool {
			return replaceInPlace(r, outer, "tf.Reshape", ir.Values(inner.Operand(0), outer.Operand(1)))
		}),
		fromProducer("drop a reshape to the same shape", "tf.Reshape", 1, "tf.Shape", func(r *rewrite.Rewriter, reshape, shape *ir.Op) bool {
			if shape.Operand(0) != reshape.Operand(0) {
				return r.Decline("the shape is that of another tensor")
			}
			return r.Replace(reshape.Operand(0))
		}),
		rewrite.On("drop a bitcast to the same type", func(r *rewrite.Rewriter, cast *ir.Op) bool {
			if cast.Operand(0).Type().Elem() != resultType(cast).Elem() {
				return r.Decline("the element types differ")
			}
			return r.Replace(cast.Operand(0))
		}, "tf.Bitcast"),
		fromProducer("bitcast once", "tf.Bitcast", 0, "tf.Bitcast", func(r *rewrite.Rewriter, outer, inner *ir.Op) bool {
			return replaceInPlace(r, outer, "tf.Bitcast", inner.Operands())
		}),
		fromProducer("read past a cast", "tf.ReadVariableOp", 0, "tf.Cast", func(r *rewrite.Rewriter, read, cast *ir.Op) bool {
			if cast.Result(0).AnyUse(func(use ir.Use) bool { return !use.Op.Is("tf.ReadVariableOp") }) {
				return r.Decline("the cast has users that do not read")
			}
			return replaceInPlace(r, read, "tf.ReadVariableOp", cast.Operands())
		}),
		fromProducer("gather instead of making a list", "tf.TensorListGetItem", 0, "tf.TensorListFromTensor", func(r *rewrite.Rewriter, get, list *ir.Op) bool {
			if list.Result(0).AnyUse(func(use ir.Use) bool { return !use.Op.Is(get.Name()) }) {
				return r.Decline("the list is needed anyway")
			}
			operands := ir.Values(list.Operand(0), get.Operand(1), scalarConstant(r, ir.I32, 0))
			return replaceInPlace(r, get, "tf.GatherV2", operands, ir.Named("batch_dims", ir.Int64(0)))
		}),
		rewrite.On("reshape instead of packing one", reshapeInsteadOfPack, "tf.Pack"),
		rewrite.On("broadcast instead of tiling", broadcastInsteadOfTile, "tf.SelectV2").AlsoOn(ir.Broadcastable),
		rewrite.On("take the known shapes out", takeKnownShapesOut, "tf.ShapeN"),
		rewrite.On("decide truth by the rank", decideTruthByRank, "tf.ToBool"),
	)
}

func reshapeInsteadOfPack(r *rewrite.Rewriter, pack *ir.Op) bool {
	if pack.NumOperands() != 1 || !pack.Operand(0).Type().IsStatic() || !resultType(pack).IsStatic() {
		return r.Decline("it packs several tensors, or one of unknown shape")
	}
	return replaceInPlace(r, pack, "tf.Reshape", ir.Values(pack.Operand(0), tf.Const(r.Builder, ir.DenseVector(ir.I32, resultType(pack).Shape()...))))
}

func broadcastInsteadOfTile(r *rewrite.Rewriter, op *ir.Op) bool {
	for i, operand := range op.Operands() {
		if !operand.Def().Is("tf.Tile") || op.NumResults() != 1 {
			continue
		}
		types, untiled := op.OperandTypes(), operand.Def().Operand(0)
		if types[i] = untiled.Type(); broadcastsTo(types, resultType(op)) && broadcastsTo(ir.Types(untiled.Type(), operand.Type()), operand.Type()) {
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
		if shape, ok = ir.BroadcastShapes(shape, t.Shape()); !ok || !t.IsStatic() {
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
	x := op.Operand(0)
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
		return replaceInPlace(r, op, "tf.NotEqual", ir.Values(x, tf.Const(r.Builder, zero)), ir.Named(shapeErrorAttr, no))
	}
	return replaceInPlace(r, op, "tf.Const", nil, ir.Named("value", ir.Dense(ir.Tensor(ir.I1), answer)))
}
