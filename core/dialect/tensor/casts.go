package tensors

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

const (
	extractSliceName = "tensor.extract_slice"
	insertSliceName  = "tensor.insert_slice"
)

// castPatterns move what is known of sizes into the types of ops, and the casts behind them.
func castPatterns() []rewrite.Pattern {
	const spell = "write the constants of a slice as numbers"
	return []rewrite.Pattern{
		rewrite.On(spell, spellExtraction, extractSliceName),
		rewrite.On(spell, spellInsertion, insertSliceName, "tensor.parallel_insert_slice"),
		UseBeforeCasts(extractSliceName, "tensor.insert", "vector.transfer_write"),
		rewrite.On("insert into the tensor as it was before a cast", insertBeforeCasts, insertSliceName),
		rewrite.On("make the tensor with the sizes that are cast to", makeAsCast, castName),
	}
}

// spelt returns op's cut with numbers for its constants, and the shape of the part that it then picks.
func spelt(op *ir.Op, part *ir.Type) (cut slicing.Cut, shape []int64, isNew bool) {
	old := slicing.CutOf(op)
	cut, isNew = old.Folded()
	return cut, cut.ShapeLike(old, part.Shape()), isNew
}

const noConstants = "none of its offsets, sizes and strides is a constant operand"

func reshapedTo(t *ir.Type, shape []int64) *ir.Type {
	return ir.EncodedTensor(t.Elem(), shape, t.Encoding())
}

func spellExtraction(r *rewrite.Rewriter, op *ir.Op) bool {
	t := op.Result(0).Type()
	cut, shape, isNew := spelt(op, t)
	if !isNew || !cut.MayFit(op.Operand(0).Type().Shape()) {
		return r.Decline(noConstants)
	}
	cut.Set(op)
	Retype(op.Result(0), reshapedTo(t, shape))
	return true
}

func spellInsertion(r *rewrite.Rewriter, op *ir.Op) bool {
	source := op.Input("source")
	cut, shape, isNew := spelt(op, source.Type())
	if !isNew || !cut.MayFit(op.Input("dest").Type().Shape()) {
		return r.Decline(noConstants)
	}
	b := r.Builder
	if op.NumResults() == 0 {
		b = ir.Before(op.Parent()).From(op)
	}
	cut.Set(op)
	op.SetInput("source", Cast(b, source, reshapedTo(source.Type(), shape)))
	return true
}

// UseBeforeCasts returns the pattern by which some ops take their tensors as those were before a cast that forgets
// sizes. A result that updates such a tensor gets its type.
func UseBeforeCasts(roots ...string) rewrite.Pattern {
	return rewrite.On("use the tensor as it was before a cast", func(r *rewrite.Rewriter, op *ir.Op) bool {
		operands := ir.Map(op.Operands(), beforeCast)
		if slices.Equal(operands, op.Operands()) {
			return r.Decline("no operand is a cast that forgets sizes")
		}
		if op.Is(extractSliceName) && !slicing.CutOf(op).MayFit(operands[0].Type().Shape()) {
			return r.Decline("the slice lies outside the tensor before the cast")
		}
		op.SetOperands(operands...)
		for _, result := range slices.Backward(op.Results()) {
			if destination := Destination(result); destination != nil {
				Retype(result, destination.Type())
			}
		}
		return true
	}, roots...)
}

func beforeCast(v *ir.Value) *ir.Value {
	if losesSizes(v.Def()) {
		return v.Def().Operand(0)
	}
	return v
}

func insertBeforeCasts(r *rewrite.Rewriter, op *ir.Op) bool {
	old, cut := op.Input("source"), slicing.CutOf(op)
	source, destination := beforeCast(old), beforeCast(op.Input("dest"))
	if source == old && destination == op.Input("dest") {
		return r.Decline("no operand is a cast that forgets sizes")
	}
	cut = cut.Sized(old.Type().Shape(), source.Type().Shape())
	if !cut.MayFit(destination.Type().Shape()) {
		return r.Decline("the slice lies outside the tensor before the cast")
	}
	cut.Set(op)
	op.SetInput("source", source)
	op.SetInput("dest", destination)
	Retype(op.Result(0), destination.Type())
	return true
}

func makeAsCast(r *rewrite.Rewriter, cast *ir.Op) bool {
	from, to := cast.Operand(0).Type(), cast.Result(0).Type()
	switch maker := cast.Operand(0).Def(); {
	case !slicing.Refines(to, from):
		return r.Decline("it forgets sizes")
	case maker.Is("tensor.empty"):
		sizes := slicing.Mix(from.Shape(), ir.Dynamic, maker.Operands())
		return r.Replace(Empty(r.Builder, to, slicing.Box(nil, sizes).Sized(from.Shape(), to.Shape()).Sizes))
	case maker.Is(extractSliceName):
		cut := slicing.CutOf(maker).Sized(from.Shape(), to.Shape())
		if cut.MayFit(maker.Operand(0).Type().Shape()) {
			return r.Replace(cut.Build(r.Builder, extractSliceName, maker.Operands()[:1], to).Results()...)
		}
	}
	return r.Decline("its operand is neither a tensor.empty nor a slice that can have those sizes")
}
