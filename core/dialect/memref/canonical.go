package memref

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

func canonical() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("put constant sizes into the type", allocateStatically, alloc.Name, alloca.Name),
		rewrite.On("remove a buffer that is never read", removeUnread, alloc.Name, alloca.Name),
		rewrite.On("remove a copy that moves nothing", removeIdleCopy, copyOp.Name),
		rewrite.On("write the constants of a slice as numbers", spellSubview, subview.Name),
	}
}

func allocateStatically(r *rewrite.Rewriter, op *ir.Op) bool {
	t, given := op.Result(0).Type(), op.Inputs("dynamicSizes")
	sizes := slicing.FoldSizes(slicing.Mix(t.Shape(), ir.Dynamic, given))
	kept, _ := slicing.Split(sizes)
	if len(kept) == len(given) {
		return r.Decline("none of its dynamic sizes is a constant")
	}
	static := ir.MemRef(t.Elem(), slicing.ShapeOf(sizes), t.Layout(), t.MemorySpace())
	simpler := r.Op(op.Name(), op.Operands(), ir.Types(static), op.Attrs()...)
	simpler.SetInput("dynamicSizes", kept...)
	return r.ReplaceWithOp(cast.Name, simpler.Results())
}

func removeUnread(r *rewrite.Rewriter, op *ir.Op) bool {
	for _, use := range op.Result(0).Uses() {
		if !use.Op.Is(dealloc.Name) && (!use.Op.Is(store.Name) || use.Index == 0) {
			return r.Decline("%s uses it", use.Op.Name())
		}
	}
	for _, user := range op.Users() {
		user.Erase()
	}
	return r.Erase()
}

func removeIdleCopy(r *rewrite.Rewriter, op *ir.Op) bool {
	isEmpty := func(t *ir.Type) bool { return slices.Contains(t.Shape(), 0) }
	if op.Operand(0) != op.Operand(1) && !slices.ContainsFunc(op.OperandTypes(), isEmpty) {
		return r.Decline("it copies some elements to another buffer")
	}
	return r.Erase()
}

func spellSubview(r *rewrite.Rewriter, op *ir.Op) bool {
	old, whole := slicing.CutOf(op), op.Input("source")
	cut, isNew := old.Folded()
	if !isNew || !cut.MayFit(whole.Type().Shape()) {
		return r.Decline("none of its offsets, sizes and strides is a constant operand")
	}
	t := SubviewType(whole.Type(), cut.Static(), cut.ShapeLike(old, op.Result(0).Type().Shape()))
	return r.ReplaceWithOp(cast.Name, cut.Build(r.Builder, op.Name(), ir.Values(whole), t).Results())
}
