package slicing

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Cut is a slice as the operands and attributes of an op give it.
type Cut struct{ Offsets, Sizes, Strides []Entry }

// CutOf returns that of an op whose lists have the names that [Lists] says.
func CutOf(op *ir.Op) Cut {
	return Cut{
		Entries(op, "offsets", "static_offsets"),
		Entries(op, "sizes", "static_sizes"),
		Entries(op, "strides", "static_strides"),
	}
}

// Box returns the cut that leaves no gaps.
func Box(offsets, sizes []Entry) Cut {
	return Cut{offsets, sizes, slices.Repeat([]Entry{Number(1)}, len(sizes))}
}

// Equal reports whether two cuts are known to pick the same elements.
func (c Cut) Equal(other Cut) bool {
	return slices.EqualFunc(c.entries(), other.entries(), Entry.Equal)
}

func (c Cut) entries() []Entry { return slices.Concat(c.Offsets, c.Sizes, c.Strides) }

// Covers reports whether the cut is known to pick all of a shape.
func (c Cut) Covers(shape []int64) bool {
	return !slices.Contains(shape, ir.Dynamic) && c.Equal(Box(make([]Entry, len(shape)), ir.Map(shape, Number)))
}

// Static returns the numbers of the cut. Its other entries are [Dynamic].
func (c Cut) Static() Slice {
	_, offsets := Split(c.Offsets)
	_, sizes := Split(c.Sizes)
	_, strides := Split(c.Strides)
	return Slice{offsets, sizes, strides}
}

// Build makes an op that has the cut behind some other operands.
func (c Cut) Build(b ir.Builder, name string, operands []*ir.Value, results ...*ir.Type) *ir.Op {
	segments := slices.Repeat([]int{1}, len(operands))
	for _, list := range [][]Entry{c.Offsets, c.Sizes, c.Strides} {
		values, _ := Split(list)
		operands, segments = slices.Concat(operands, values), append(segments, len(values))
	}
	static := c.Static()
	return b.Op(name, operands, results,
		ir.Named("static_offsets", ir.DenseArray(ir.I64, static.Offsets...)),
		ir.Named("static_sizes", ir.DenseArray(ir.I64, static.Sizes...)),
		ir.Named("static_strides", ir.DenseArray(ir.I64, static.Strides...)),
		ir.Named(ir.OperandSegmentsAttr, ir.Segments(segments...)))
}

// Set gives an op the cut in place of its own.
func (c Cut) Set(op *ir.Op) {
	for i, list := range [][]Entry{c.Offsets, c.Sizes, c.Strides} {
		name := []string{"offsets", "sizes", "strides"}[i]
		values, static := Split(list)
		op.SetAttr("static_"+name, ir.DenseArray(ir.I64, static...))
		op.SetInput(name, values...)
	}
}

// Folded returns the cut with numbers in place of its constants, and reports whether there were any.
func (c Cut) Folded() (Cut, bool) {
	folded := Cut{FoldSizes(c.Offsets), FoldSizes(c.Sizes), ir.Map(c.Strides, Entry.Folded)}
	return folded, !slices.Equal(folded.entries(), c.entries())
}

// ShapeLike returns the shape of the cut, less the dimensions that some shape of an earlier cut lacks.
func (c Cut) ShapeLike(earlier Cut, shape []int64) []int64 {
	kept, _ := Kept(ShapeOf(earlier.Sizes), shape)
	return ShapeOf(ir.Map(kept, func(axis int) Entry { return c.Sizes[axis] }))
}

// Sized returns the cut that picks a part of a better known shape than its own.
func (c Cut) Sized(own, known []int64) Cut {
	kept, _ := Kept(ShapeOf(c.Sizes), own)
	c.Sizes = slices.Clone(c.Sizes)
	for i, axis := range kept {
		if known[i] != ir.Dynamic {
			c.Sizes[axis] = Number(known[i])
		}
	}
	return c
}

// MayFit reports whether no number of the cut shows that it lies outside a shape.
func (c Cut) MayFit(shape []int64) bool {
	s := c.Static()
	for axis, end := range shape {
		offset, size, stride := s.Offsets[axis], s.Sizes[axis], s.Strides[axis]
		if end == ir.Dynamic || offset == Dynamic {
			continue
		}
		if offset >= end || size != Dynamic && stride != Dynamic && size > 0 && !isInside(offset, size, stride, end) {
			return false
		}
	}
	return true
}
