package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

const parallelInsert = "tensor.parallel_insert_slice"

// elementModels has the ops that read or write some elements of a tensor.
func elementModels() map[string]*model {
	asks := func(name string) *model {
		return &model{does: "ask the buffer", rewrite: func(r *rewriter, op *ir.Op) error {
			operands := ir.Map(op.Operands(), r.buffer)
			return replace(op, r.Value(name, operands, op.Result(0).Type()))
		}}
	}
	readsVector := &model{access: always(reads), does: "read from the buffer", rewrite: onBuffers}
	return map[string]*model{
		"tensor.dim":           asks("memref.dim"),
		"tensor.rank":          asks("memref.rank"),
		"tensor.extract":       {access: always(reads), does: "load from the buffer", rewrite: rewriteExtract},
		"vector.transfer_read": readsVector,
		"vector.gather":        readsVector,
		"tensor.insert": {
			access: always(reads | writes), aliases: becomesResult("dest"),
			does: "store into the buffer", rewrite: rewriteInsert,
		},
		"tensor.insert_slice": {
			access: insertionAccess, aliases: becomesResult("dest"),
			does: "copy into a view of the buffer", rewrite: rewriteInsertSlice,
		},
		parallelInsert: {access: insertionAccess, does: "copy into a view of the buffer", rewrite: rewriteInsertSlice},
		"vector.transfer_write": {
			access: transferAccess, aliases: becomesResult("base"),
			does: "write into the buffer", rewrite: rewriteTransferWrite,
		},
	}
}

func onBuffers(r *rewriter, op *ir.Op) error {
	r.useBuffers(op)
	return nil
}

func rewriteExtract(r *rewriter, op *ir.Op) error {
	return replace(op, memref.BuildLoad(r.Builder, ir.Map(op.Operands(), r.buffer)))
}

func rewriteInsert(r *rewriter, op *ir.Op) error {
	operands := ir.Map(op.Operands(), r.buffer)
	memref.BuildStore(r.Builder, operands[0], operands[1:])
	return replace(op, operands[1])
}

// insertionAccess counts what an insertion leaves as it is as read, since that is part of the result.
func insertionAccess(_ *analysis, use ir.Use) access {
	switch {
	case isInput(use, "source"):
		return reads
	case slicing.CutOf(use.Op).Covers(use.Value().Type().Shape()):
		return writes
	}
	return reads | writes
}

func subview(b ir.Builder, whole *ir.Value, cut slicing.Cut, shape []int64) *ir.Value {
	t := memref.SubviewType(whole.Type(), cut.Static(), shape)
	return cut.Build(b, "memref.subview", ir.Values(whole), t).Result(0)
}

func rewriteInsertSlice(r *rewriter, op *ir.Op) error {
	b := r.Builder
	if op.Is(parallelInsert) {
		b = ir.Before(op.Parent()).From(op)
	}
	whole := r.buffer(op.Input("dest"))
	part := subview(b, whole, slicing.CutOf(op), op.Input("source").Type().Shape())
	copyInto(b, r.buffer(op.Input("source")), part)
	if op.Is(parallelInsert) {
		op.Erase()
		return nil
	}
	return replace(op, whole)
}

// insertsPart reports whether an op puts its first operand into a part of its second, or into all of it.
func insertsPart(op *ir.Op) bool {
	return op.Is("tensor.insert_slice", parallelInsert, "linalg.copy", materialize)
}

// isTarget reports whether a result is just that part of a tensor which an insertion overwrites.
func isTarget(v *ir.Value, insertion *ir.Op) bool {
	whole := insertion.Operand(1)
	if insertion.Is("linalg.copy", materialize) {
		return v == whole && !v.IsArg()
	}
	slice := v.Def()
	return slice.Is("tensor.extract_slice") && slice.Operand(0) == whole &&
		slicing.CutOf(slice).Equal(slicing.CutOf(insertion))
}

// transferAccess counts a tensor as read unless the vector surely covers all of it.
func transferAccess(_ *analysis, use ir.Use) access {
	op := use.Op
	if op.Input("mask") != nil || op.Parent().Is(mask) {
		return reads | writes
	}
	along := op.Attr("permutation_map").AffineMap().Results
	for axis, size := range use.Value().Type().Shape() {
		written := int64(1)
		if at := slices.IndexFunc(along, affine.Dim(axis).Equal); at >= 0 {
			written = op.Input("valueToStore").Type().Dim(at)
		}
		if size == ir.Dynamic || written < size || !slicing.Given(op.Inputs("indices")[axis]).Is(0) {
			return reads | writes
		}
	}
	return writes
}

func rewriteTransferWrite(r *rewriter, op *ir.Op) error {
	r.useBuffers(op)
	return dropResults(op, op.Inputs("base"))
}
