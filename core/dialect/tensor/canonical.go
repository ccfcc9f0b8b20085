package tensors

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

const castName = "tensor.cast"

func canonical() []rewrite.Pattern {
	return append(slices.Concat(DimPatterns(), ReshapePatterns(), castPatterns()),
		rewrite.On("use the size that it was made with", dimOfEmpty, "tensor.dim"),
		rewrite.On("put constant sizes into the type", staticEmpty, "tensor.empty"),
		rewrite.On("read the tensor before its cast", extractUncast, "tensor.extract"),
		rewrite.On("two casts are one", joinCasts, castName),
	)
}

func dimOfEmpty(r *rewrite.Rewriter, op *ir.Op) bool {
	source, axis := op.Input("source"), opspec.Constant(op.Input("index")).IntOr(-1)
	if !source.Def().Is("tensor.empty") || axis < 0 || axis >= int64(source.Type().Rank()) {
		return r.Decline("it asks for no known dimension of a tensor.empty")
	}
	return r.Replace(slicing.Mix(source.Type().Shape(), ir.Dynamic, source.Def().Operands())[axis].In(r.Builder))
}

func staticEmpty(r *rewrite.Rewriter, op *ir.Op) bool {
	t := op.Result(0).Type()
	sizes := slicing.FoldSizes(slicing.Mix(t.Shape(), ir.Dynamic, op.Operands()))
	kept, _ := slicing.Split(sizes)
	if len(kept) == op.NumOperands() {
		return r.Decline("none of its dynamic sizes is a constant")
	}
	static := ir.EncodedTensor(t.Elem(), slicing.ShapeOf(sizes), t.Encoding())
	return r.ReplaceWithOp(castName, ir.Values(r.Value(op.Name(), kept, static)))
}

func extractUncast(r *rewrite.Rewriter, op *ir.Op) bool {
	cast := op.Input("tensor").Def()
	if !cast.Is(castName) || !cast.Operand(0).Type().HasRank() {
		return r.Decline("its tensor is no cast of a ranked one")
	}
	op.SetInput("tensor", cast.Operand(0))
	return true
}

func joinCasts(r *rewrite.Rewriter, op *ir.Op) bool {
	first := op.Operand(0).Def()
	if !first.Is(castName) {
		return r.Decline("its operand is no cast")
	}
	from, middle, to := first.Operand(0).Type(), op.Operand(0).Type(), op.Result(0).Type()
	checksMore := middle.HasRank() && !slicing.Refines(from, middle) && !slicing.Refines(to, middle)
	if checksMore || !ir.CompatibleShapes(from, to) {
		return r.Decline("the type between the casts claims sizes of its own")
	}
	op.SetOperand(0, first.Operand(0))
	return true
}
