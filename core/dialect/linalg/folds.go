package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

func laws() folding.Laws {
	return folding.Laws{"index": {folding.ToConstant("a loop of one turn counts only to 0", onlyCount)}}
}

func onlyCount(q folding.Query) *ir.Attr {
	if !IsStructured(q.Parent()) {
		return nil
	}
	if of, axis := Of(q.Parent()).Measure(int(q.Attr("dim").Int())); of == nil || of.Type().Dim(axis) != 1 {
		return nil
	}
	return ir.Int(ir.Index, 0)
}

// tilesMayNotFit is the trap of packing and unpacking.
func tilesMayNotFit(op *ir.Op) string {
	isPadded := op.Is("linalg.pack") && op.Input("padding_value") != nil
	isOpen := func(size slicing.Entry) bool { return size.Folded().Value != nil }
	sizes := slicing.Entries(op, "inner_tiles", "static_inner_tiles")
	if isPadded || op.Input("source").Type().IsStatic() && !slices.ContainsFunc(sizes, isOpen) {
		return ""
	}
	return "may have tiles that do not fit its tensor"
}

func canonical() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.On("remove a loop that only copies", removeIdentity, Generic)}
}

func removeIdentity(r *rewrite.Rewriter, op *ir.Op) bool {
	s, yielded := Of(op), op.Body().Last().Operands()
	movesElements := func(a Access) bool { return !a.Map.Equal(s.Outputs[0].Map) }
	isComputed := func(v *ir.Value) bool { return !v.IsArg() || v.Block() != op.Body() }
	switch {
	case len(s.Outputs) == 0 || op.Body().Len() > 1 || slices.ContainsFunc(yielded, isComputed):
		return r.Decline("its body computes something")
	case !s.IsParallel() || slices.ContainsFunc(s.Operands(), movesElements):
		return r.Decline("its maps move elements to other places")
	}
	sources := ir.Map(yielded, func(v *ir.Value) *ir.Value { return op.Operand(v.Index()) })
	switch {
	case !OnTensors(op) && op.NumOperands() == 2 && op.Operand(0) == op.Operand(1):
		return r.Erase()
	case len(sources) != op.NumResults() || slices.ContainsFunc(op.OperandTypes(), (*ir.Type).IsMemRef):
		return r.Decline("it copies between buffers")
	case !slices.Equal(ir.TypesOf(sources), op.ResultTypes()):
		return r.Decline("its results differ from its inputs in type")
	}
	return r.Replace(sources...)
}
