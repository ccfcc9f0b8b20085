package slicing

import (
	"fmt"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Slice picks, along each axis, Sizes elements that start at Offsets and lie Strides apart.
type Slice struct{ Offsets, Sizes, Strides []int64 }

// Lists are the offsets, sizes and strides of an op that calls its operands so, and its attributes static_offsets,
// static_sizes and static_strides.
type Lists struct{ Offsets, Sizes, Strides List }

var listNames = [...]string{"offsets", "sizes", "strides"}

// ListsOf looks up the three lists of an op.
func ListsOf(op *ir.Op) Lists {
	list := func(name string) List { return ListOf(op, name, "static_"+name) }
	return Lists{list("offsets"), list("sizes"), list("strides")}
}

// In returns the slice in one call.
func (l Lists) In(c *opspec.Call) Slice {
	return Slice{l.Offsets.In(c), l.Sizes.In(c), l.Strides.In(c)}
}

// Static returns what the attributes say of the slice. Its other entries are Dynamic.
func (l Lists) Static() Slice { return Slice{l.Offsets.Static, l.Sizes.Static, l.Strides.Static} }

// CheckLists checks that op has so many offsets, and as many sizes and strides as a rank.
func CheckLists(op *ir.Op, offsets, rank int) error {
	for i, count := range [...]int{offsets, rank, rank} {
		name := listNames[i]
		if err := CheckList(op, name, "static_"+name); err != nil {
			return err
		}
		entries := op.Attr("static_" + name).Ints()
		if err := opspec.Exactly(count).Check(op, name, len(entries)); err != nil {
			return err
		}
		for _, entry := range entries {
			if entry < 0 && entry != Dynamic && name != "strides" {
				return op.Errorf("has %d among its %s, which cannot be negative", entry, name)
			}
		}
	}
	return nil
}

// CheckSlice checks that op's lists cut a part of one type out of a whole of another. The part may lack dimensions of
// size 1. Layouts are not looked at.
func CheckSlice(op *ir.Op, whole, part *ir.Type) error {
	if !whole.HasRank() || !part.HasRank() {
		return nil
	}
	if err := CheckLists(op, whole.Rank(), whole.Rank()); err != nil {
		return err
	}
	slice := ListsOf(op).Static()
	if whole.Elem() != part.Elem() {
		return op.Errorf("needs one element type, but has %s and %s", whole, part)
	}
	if _, fits := Kept(Shape(slice.Sizes), part.Shape()); !fits {
		sliced := ir.Tensor(part.Elem(), Shape(slice.Sizes)...)
		return op.Errorf("has sizes that give the shape of %s, less any dimensions of 1, and not of %s", sliced, part)
	}
	for axis, size := range whole.Shape() {
		if size != ir.Dynamic && slice.passesEnd(axis, size) {
			return op.Errorf("runs out of bounds in dimension %d of %s", axis, whole)
		}
	}
	return nil
}

func (s Slice) passesEnd(axis int, end int64) bool {
	offset, size, stride := s.Offsets[axis], s.Sizes[axis], s.Strides[axis]
	if offset == Dynamic {
		return false
	}
	return offset >= end || size != Dynamic && stride != Dynamic && offset+(size-1)*stride >= end
}

// Kept returns which axes of a full shape remain in one that lacks some of size 1. Of several it keeps the first.
func Kept(full, reduced []int64) (axes []int, fits bool) {
	for axis, size := range full {
		switch {
		case len(axes) < len(reduced) && reduced[len(axes)] == size:
			axes = append(axes, axis)
		case size != 1:
			return nil, false
		}
	}
	return axes, len(axes) == len(reduced)
}

// Within returns the error of a run in which the slice does not lie inside a shape.
func (s Slice) Within(shape []int64) error {
	for axis, end := range shape {
		offset, size, stride := s.Offsets[axis], s.Sizes[axis], s.Strides[axis]
		if size < 0 {
			return fmt.Errorf("has the negative size %d in dimension %d", size, axis)
		}
		if size > 0 && !isInside(offset, size, stride, end) {
			const message = "is out of bounds in dimension %d, of size %d: it takes %d from %d in steps of %d"
			return fmt.Errorf(message, axis, end, size, offset, stride)
		}
	}
	return nil
}

// isInside divides, where a product could overflow.
func isInside(offset, size, stride, end int64) bool {
	switch {
	case offset < 0 || offset >= end:
		return false
	case stride > 0:
		return size-1 <= (end-1-offset)/stride
	case stride < 0:
		return size-1 <= -(offset / stride)
	}
	return true
}
