package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Broadcast repeats a tensor to a shape.
func (m *Math) Broadcast(x *Tensor, shape []int64) *Tensor {
	if slices.Equal(x.Shape, shape) {
		return x
	}
	return m.copyOf(whole(x).stretched(shape))
}

// Transpose makes axis order[i] of x axis i of the result.
func (m *Math) Transpose(x *Tensor, order ...int64) *Tensor {
	order = Permutation(order, x.Rank())
	if slices.IsSorted(order) {
		return x
	}
	return m.copyOf(whole(x).permuted(order))
}

// Concat joins tensors along one of their axes.
func (m *Math) Concat(parts []*Tensor, axis int64) *Tensor {
	first := parts[0]
	axis = Axis(axis, first.Rank())
	var size int64
	for _, part := range parts {
		size += NeedRank(part, first.Rank()).Shape[axis]
	}
	result := m.Zeros(first.Elem, WithDim(first.Shape, axis, size)...)
	var at int64
	for _, part := range parts {
		whole(result).along(axis, at, part.Shape[axis], 1).assign(whole(part))
		at += part.Shape[axis]
	}
	return result
}

// Stack joins tensors of one shape along a new axis.
func (m *Math) Stack(parts []*Tensor, axis int64) *Tensor {
	expanded := ir.Map(parts, func(part *Tensor) *Tensor { return NeedShape(part, parts[0].Shape...).Expand(axis) })
	return m.Concat(expanded, axis)
}

// Split cuts x along an axis into parts of some sizes, of which one may be -1 to take what is left.
func (m *Math) Split(x *Tensor, axis int64, sizes []int64) (parts []*Tensor) {
	axis = Axis(axis, x.Rank())
	rest := x.Shape[axis]
	for _, size := range sizes {
		rest -= max(size, 0)
	}
	var at int64
	for _, size := range sizes {
		if size == -1 {
			size = rest
		}
		parts = append(parts, m.copyOf(whole(x).along(axis, at, size, 1)))
		at += size
	}
	if at != x.Shape[axis] {
		Failf("has a shape mismatch: dimension %d of %s cannot be split into %v", axis, x.Type(), sizes)
	}
	return parts
}

// SplitEvenly cuts x along an axis into parts of one size.
func (m *Math) SplitEvenly(x *Tensor, axis int64, count int) []*Tensor {
	size := x.Dim(axis) / int64(max(count, 1))
	return m.Split(x, axis, slices.Repeat([]int64{size}, count))
}

// Unstack undoes Stack.
func (m *Math) Unstack(x *Tensor, axis int64) []*Tensor {
	parts := m.SplitEvenly(x, axis, int(x.Dim(axis)))
	return ir.Map(parts, func(part *Tensor) *Tensor { return part.Drop(axis) })
}

// Tile repeats x so many times along each axis.
func (m *Math) Tile(x *Tensor, multiples []int64) *Tensor {
	// Each axis gets a new one of size 1 in front of it, and x is broadcast along those.
	var spaced, repeated, shape []int64
	for axis, size := range NeedRank(x, int64(len(multiples))).Shape {
		spaced = append(spaced, 1, size)
		repeated = append(repeated, multiples[axis], size)
		shape = append(shape, multiples[axis]*size)
	}
	return m.Broadcast(x.WithShape(spaced...), repeated).WithShape(shape...)
}

// Reverse turns x around along some axes.
func (m *Math) Reverse(x *Tensor, axes ...int64) *Tensor {
	v := whole(x)
	for _, axis := range axes {
		v = v.reversed(Axis(axis, x.Rank()))
	}
	return m.copyOf(v)
}

// ReverseSequences turns around the start of each sequence in a batch. There is a length for each.
func (m *Math) ReverseSequences(x *Tensor, batchAxis, sequenceAxis int64, lengths *Tensor) *Tensor {
	batchAxis, sequenceAxis = Axis(batchAxis, x.Rank()), Axis(sequenceAxis, x.Rank())
	result := x.Clone()
	for i, length := range Indexes(NeedShape(lengths, x.Shape[batchAxis])) {
		from := whole(x).along(batchAxis, int64(i), 1, 1).along(sequenceAxis, length-1, length, -1)
		to := whole(result).along(batchAxis, int64(i), 1, 1).along(sequenceAxis, 0, length, 1)
		to.assign(from)
	}
	return result
}

// Roll moves the elements along an axis, and brings those that leave it in at the other end.
func (m *Math) Roll(x *Tensor, axis, shift int64) *Tensor {
	parts := m.Split(x, axis, []int64{-1, intModulo(shift, max(1, x.Dim(axis)))})
	slices.Reverse(parts)
	return m.Concat(parts, axis)
}

// Margin is how many elements lie before and after the others along one axis.
type Margin struct{ Before, After int64 }

// Margins reads a tensor that has a row of two numbers for each of some axes.
func Margins(pairs *Tensor, axes int64) (margins []Margin) {
	for pair := range slices.Chunk(Indexes(NeedShape(pairs, axes, 2)), 2) {
		margins = append(margins, Margin{pair[0], pair[1]})
	}
	return margins
}

// Pad puts margins around x, of a scalar or, if that is nil, of zeros.
func (m *Math) Pad(x *Tensor, margins []Margin, fill *Tensor) *Tensor {
	var corner, shape []int64
	for axis, size := range x.Shape {
		corner = append(corner, margins[axis].Before)
		shape = append(shape, margins[axis].Before+size+margins[axis].After)
	}
	result := m.Zeros(x.Elem, shape...)
	if fill != nil {
		whole(result).assign(whole(fill).stretched(shape))
	}
	whole(result).box(corner, x.Shape).assign(whole(x))
	return result
}

// Crop undoes Pad.
func (m *Math) Crop(x *Tensor, margins []Margin) *Tensor {
	v := whole(x)
	for axis, margin := range margins {
		v = v.along(int64(axis), margin.Before, x.Shape[axis]-margin.Before-margin.After, 1)
	}
	return m.copyOf(v)
}

// MirrorPad fills margins with the mirror image of what they adjoin, with or without the element at the edge.
func (m *Math) MirrorPad(x *Tensor, margins []Margin, withEdge bool) *Tensor {
	skip := truth(!withEdge)
	for axis := range x.Rank() {
		margin := margins[axis]
		before := m.copyOf(whole(x).along(axis, margin.Before-1+skip, margin.Before, -1))
		after := m.copyOf(whole(x).along(axis, x.Shape[axis]-1-skip, margin.After, -1))
		x = m.Concat([]*Tensor{before, x, after}, axis)
	}
	return x
}

// Diagonal returns the main diagonal of each matrix in the last two dimensions.
func (m *Math) Diagonal(x *Tensor) *Tensor { return m.copyOf(whole(x).diagonal()) }

// WithDiagonal returns x with another main diagonal in each of its matrices.
func (m *Math) WithDiagonal(x, diagonal *Tensor) *Tensor {
	result := x.Clone()
	whole(result).diagonal().assign(whole(diagonal))
	return result
}

// DiagonalMatrix returns square matrices with these diagonals, and elsewhere a scalar or, if that is nil, zeros.
func (m *Math) DiagonalMatrix(diagonal, fill *Tensor) *Tensor {
	if fill == nil {
		fill = m.Zeros(diagonal.Elem)
	}
	shape := InsertDim(diagonal.Shape, diagonal.Rank(), diagonal.Dim(-1))
	return m.WithDiagonal(m.Broadcast(fill, shape), diagonal)
}

// Band keeps so many diagonals below and above the main one, and zeroes the others. A negative number keeps all.
func (m *Math) Band(x *Tensor, below, above int64) *Tensor {
	result := m.Zeros(x.Elem, x.Shape...)
	rows, columns := x.Dim(-2), x.Dim(-1)
	for i := range x.Len() {
		offset := i%columns - i/columns%rows
		if (below < 0 || -offset <= below) && (above < 0 || offset <= above) {
			result.CopySpan(i, x, i, 1)
		}
	}
	return result
}
