package linalg

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

func laws() folding.Laws {
	names := []string{"generic", "softmax"}
	for _, n := range slices.Concat(elementwiseOps(), productOps()) {
		names = append(names, n.name)
	}
	keepsOrder := func(q folding.Query) bool {
		return q.NumResults() > 0 && q.Operand(0).Type() == q.Type() && slices.IsSorted(q.Attr("permutation").Ints())
	}
	return folding.Laws{
		strings.Join(names, " "): {memref.LooksThroughCasts()},

		"index":       {folding.ToConstant("a loop of one turn counts only to 0", onlyCount)},
		"transpose":   {folding.Keeps("the order of the dimensions stays", 0).If(keepsOrder)},
		"pack unpack": {folding.KeepsSplat().If(padsAlike)},
	}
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

// padsAlike reports whether a packing adds no other element than the one of its source.
func padsAlike(q folding.Query) bool {
	if !q.Is("linalg.pack") || q.Input("padding_value") == nil {
		return true
	}
	return q.Known("padding_value")[0] == folding.Scalar(q.Constants[0])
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
