package vector

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

func transferLaws(own folding.Law) []folding.Law {
	return []folding.Law{
		own.If(func(q query) bool { return q.Input("base").Type().IsTensor() && isPlain(q.Op) }),
		folding.InPlace("note the dimensions that stay in bounds", markInBounds),
		folding.InPlace("its mask hides nothing", withoutFullMask),
		memref.LooksThroughCasts(),
		folding.InPlace("it can read the tensor as that was before a cast", readBeforeCast),
	}
}

// movedBy returns the type of the vector that a transfer reads or writes.
func movedBy(op *ir.Op) *ir.Type {
	if op.Is(readName) {
		return op.Result(0).Type()
	}
	return op.Operand(0).Type()
}

// isPlain reports whether a transfer moves each element of its vector.
func isPlain(op *ir.Op) bool {
	return op.Input("mask") == nil && !op.Parent().Is("vector.mask") &&
		!slices.Contains(op.Attr("in_bounds").Elems(), ir.Bool(false))
}

func moveAlike(a, b *ir.Op) bool {
	return isPlain(a) && isPlain(b) && movedBy(a) == movedBy(b) &&
		a.Attr("permutation_map") == b.Attr("permutation_map") && slices.Equal(a.Inputs("indices"), b.Inputs("indices"))
}

// areApart reports whether constant indexes show that two transfers touch no element in common.
func areApart(a, b *ir.Op) bool {
	order := a.Attr("permutation_map").AffineMap()
	isInOrder := order.Equal(affine.MinorIdentity(order.Dims, len(order.Results)))
	if movedBy(a) != movedBy(b) || a.Attr("permutation_map") != b.Attr("permutation_map") || !isInOrder {
		return false
	}
	outer := order.Dims - len(order.Results)
	for axis, index := range a.Inputs("indices") {
		x, hasX := slicing.Given(index).Known()
		y, hasY := slicing.Given(b.Inputs("indices")[axis]).Known()
		size := int64(1)
		if axis >= outer {
			size = movedBy(a).Dim(axis - outer)
		}
		if hasX && hasY && max(x-y, y-x) >= size && !isScalable(movedBy(a)) {
			return true
		}
	}
	return false
}

func justWritten(q query) *ir.Value {
	for write := q.Input("base").Def(); write.Is("vector.transfer_write"); write = write.Input("base").Def() {
		if moveAlike(write, q.Op) {
			return write.Operand(0)
		}
		if !areApart(write, q.Op) {
			break
		}
	}
	return nil
}

func writtenBack(q query) *ir.Value {
	read := q.From(0, readName)
	if read == nil || !moveAlike(read, q.Op) {
		return nil
	}
	source := read.Input("base")
	isOffset := func(index *ir.Value) bool { return !slicing.Given(index).Is(0) }
	copiesAll := source.Type() == q.Type() && slices.Equal(movedBy(read).Shape(), q.Type().Shape()) &&
		q.Attr("permutation_map").AffineMap().IsIdentity() && !slices.ContainsFunc(q.Inputs("indices"), isOffset)
	if source == q.Input("base") || copiesAll {
		return source
	}
	return nil
}

func withoutFullMask(q query) func() {
	mask := q.Input("mask")
	if mask == nil {
		return nil
	}
	isFull := mask.Def().Is("vector.constant_mask") &&
		slices.Equal(mask.Def().Attr("mask_dim_sizes").Ints(), mask.Type().Shape())
	if !isFull && !folding.AllOnes(q.Known("mask")[0]) {
		return nil
	}
	return func() { q.SetInput("mask") }
}

func readBeforeCast(q query) func() {
	cast := q.From(0, "tensor.cast")
	if cast == nil || !slicing.Refines(cast.Operand(0).Type(), cast.Result(0).Type()) {
		return nil
	}
	return func() { q.SetOperand(0, cast.Operand(0)) }
}
