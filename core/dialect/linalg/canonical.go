package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// GenericPatterns returns the canonical patterns of linalg.generic, and those that all structured ops share.
func GenericPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("remove an op that only passes its input on", removeIdentity, Generic),
		rewrite.On("remove an op on an empty buffer", removeEmpty, StructuredOps()...),
		rewrite.On("let the op give the type that is cast to", absorbCast, "tensor.cast"),
		rewrite.On("spread the known sizes to all operands", spreadSizes, StructuredOps()...),
	}
}

func canonical() []rewrite.Pattern {
	return append(GenericPatterns(),
		tensors.UseBeforeCasts(StructuredOps()...),
		rewrite.On("remove an op that only passes its input on", removeIdentity, "linalg.broadcast"),
		rewrite.On("remove a copy onto itself", removeSelfCopy, "linalg.copy"),
		rewrite.On("fill the result at once", fillAtOnce, "linalg.copy", "linalg.transpose"),
		rewrite.On("reshape before filling", fillReshaped, "tensor.collapse_shape", "tensor.expand_shape"),
		rewrite.On("fill the padded tensor at once", fillPadded, "tensor.pad"),
		rewrite.On("take the element that was filled in", extractFilled, "tensor.extract"),
		rewrite.On("join two transpositions", joinTransposes, "linalg.transpose"),
	)
}

func removeIdentity(r *rewrite.Rewriter, op *ir.Op) bool {
	operands, body := Of(op).Operands(), op.Body()
	differs := func(operand Access) bool { return !operand.Map.Equal(operands[0].Map) }
	isForeign := func(v *ir.Value) bool {
		return !v.IsArg() || v.Block() != body || !isIndexed(op.Operand(v.Index()).Type())
	}
	switch {
	case body.Len() > 1 || slices.ContainsFunc(body.Last().Operands(), isForeign):
		return r.Decline("its body does more than yield the elements of its operands")
	case slices.ContainsFunc(operands, differs):
		return r.Decline("its maps differ, so that it moves elements")
	case !OnTensors(op) && len(operands) == 2 && op.Operand(0) == op.Operand(1):
		return r.Erase()
	case !OnTensors(op):
		return r.Decline("it copies from one buffer to another")
	}
	results := body.Last().Operands()
	for i, yielded := range results {
		results[i] = tensors.Cast(r.Builder, op.Operand(yielded.Index()), op.Result(i).Type())
	}
	return r.Replace(results...)
}

func removeEmpty(r *rewrite.Rewriter, op *ir.Op) bool {
	isEmpty := func(t *ir.Type) bool { return t.IsMemRef() && slices.Contains(t.Shape(), 0) }
	if !slices.ContainsFunc(op.OperandTypes(), isEmpty) {
		return r.Decline("no operand is a buffer without elements")
	}
	return r.Erase()
}

func absorbCast(r *rewrite.Rewriter, cast *ir.Op) bool {
	result, to := cast.Operand(0), cast.Result(0).Type()
	op := result.Def()
	switch {
	case !IsStructured(op):
		return r.Decline("its operand does not come from a structured op")
	case !slicing.Refines(to, result.Type()):
		return r.Decline("it forgets sizes")
	case op.Block() != cast.Block():
		return r.Decline("it is in another block, and so may not run whenever the structured op does")
	}
	output := NumInputs(op) + result.Index()
	op.SetOperand(output, tensors.Cast(ir.Before(op), op.Operand(output), to))
	tensors.Retype(result, to)
	return r.Replace(result)
}

func spreadSizes(r *rewrite.Rewriter, op *ir.Op) bool {
	operands := Of(op).Operands()
	if !OnTensors(op) || slices.ContainsFunc(operands, func(operand Access) bool { return !operand.IsProjection() }) {
		return r.Decline("it is not an op on tensors whose maps only pick counters")
	}
	lengths := map[int64]int64{}
	for _, operand := range slices.Backward(operands) {
		for axis, index := range operand.Map.Results {
			if size := operand.Value.Type().Dim(axis); size != ir.Dynamic {
				lengths[index.Value] = size
			}
		}
	}
	before := op.Program().Changes()
	for i, operand := range operands {
		t := operand.Value.Type()
		shape := slices.Clone(shapeOf(t))
		for axis, index := range operand.Map.Results {
			if length, isKnown := lengths[index.Value]; isKnown && shape[axis] == ir.Dynamic {
				shape[axis] = length
			}
		}
		if slices.Equal(shape, shapeOf(t)) {
			continue
		}
		t = ir.EncodedTensor(t.Elem(), shape, t.Encoding())
		op.SetOperand(i, tensors.Cast(r.Builder, operand.Value, t))
	}
	for i, result := range slices.Backward(op.Results()) {
		tensors.Retype(result, op.Operand(NumInputs(op)+i).Type())
	}
	return op.Program().Changes() != before || r.Decline("no operand knows a size that another lacks")
}

func removeSelfCopy(r *rewrite.Rewriter, op *ir.Op) bool {
	if op.Operand(0) != op.Operand(1) {
		return r.Decline("its input is not its output")
	}
	return r.Replace(op.Operands()[:op.NumResults()]...)
}

func joinTransposes(r *rewrite.Rewriter, op *ir.Op) bool {
	inner := op.Operand(0).Def()
	if !inner.Is(op.Name()) {
		return r.Decline("its input does not come from a transposition")
	}
	first := inner.Attr("permutation").Ints()
	joined := ir.Map(op.Attr("permutation").Ints(), func(axis int64) int64 { return first[axis] })
	op.SetOperand(0, inner.Operand(0))
	op.SetAttr("permutation", ir.DenseArray(ir.I64, joined...))
	return true
}
