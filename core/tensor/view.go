package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// view picks elements of a tensor by strides. To slice, transpose, reverse or broadcast is to copy a view.
type view struct {
	of      *Tensor
	shape   []int64
	strides []int64
	start   int64
}

func stridesOf(shape []int64) []int64 {
	strides := make([]int64, len(shape))
	stride := int64(1)
	for i, size := range slices.Backward(shape) {
		strides[i] = stride
		stride *= size
	}
	return strides
}

func whole(t *Tensor) view { return view{t, t.Shape, stridesOf(t.Shape), 0} }

// along keeps count indexes of one axis, from first on and step apart.
func (v view) along(axis, first, count, step int64) view {
	last := first + (count-1)*step
	if count < 0 || count > 0 && (min(first, last) < 0 || max(first, last) >= v.shape[axis]) {
		Failf("takes %d elements from index %d of a dimension of size %d", count, first, v.shape[axis])
	}
	v.start += first * v.strides[axis]
	v.shape = WithDim(v.shape, axis, count)
	v.strides = WithDim(v.strides, axis, v.strides[axis]*step)
	return v
}

// box keeps a block of this size at this corner.
func (v view) box(corner, size []int64) view {
	if len(corner) != len(v.shape) || len(size) != len(v.shape) {
		Failf("needs %d indexes, one for each dimension, but got %v and %v", len(v.shape), corner, size)
	}
	for axis := range corner {
		v = v.along(int64(axis), corner[axis], size[axis], 1)
	}
	return v
}

func (v view) permuted(order []int64) view {
	return view{v.of, pick(v.shape, order), pick(v.strides, order), v.start}
}

func (v view) reversed(axis int64) view { return v.along(axis, v.shape[axis]-1, v.shape[axis], -1) }

// diagonal keeps the main diagonal of the last two dimensions.
func (v view) diagonal() view {
	last := int64(len(v.shape) - 1)
	shape := WithDim(v.shape[:last], last-1, min(v.shape[last-1], v.shape[last]))
	strides := WithDim(v.strides[:last], last-1, v.strides[last-1]+v.strides[last])
	return view{v.of, shape, strides, v.start}
}

// stretched repeats the view to a shape that it broadcasts to.
func (v view) stretched(shape []int64) view {
	strides := make([]int64, len(shape))
	extra := len(shape) - len(v.shape)
	for i, size := range v.shape {
		if extra < 0 || size != 1 && size != shape[extra+i] {
			Failf("cannot broadcast shape %v to %v", v.shape, shape)
		}
		if size != 1 {
			strides[extra+i] = v.strides[i]
		}
	}
	return view{v.of, shape, strides, v.start}
}

// merged returns two views of one shape with as few axes as give the same order of elements, so that rows are long.
func merged(a, b view) (_, _ view) {
	rank := len(a.shape)
	room := make([]int64, 3*rank)
	shape, stridesA, stridesB := room[:0:rank], room[rank:rank:2*rank], room[2*rank:2*rank]
	for axis, size := range a.shape {
		stepA, stepB, last := a.strides[axis], b.strides[axis], len(shape)-1
		switch {
		case size == 1:
		case last >= 0 && stridesA[last] == size*stepA && stridesB[last] == size*stepB:
			shape[last], stridesA[last], stridesB[last] = shape[last]*size, stepA, stepB
		default:
			shape, stridesA, stridesB = append(shape, size), append(stridesA, stepA), append(stridesB, stepB)
		}
	}
	return view{a.of, shape, stridesA, a.start}, view{b.of, shape, stridesB, b.start}
}

// eachRow calls visit with the positions, in two views of one shape, at which each innermost row starts.
func eachRow(a, b view, visit func(atA, atB, length, stepA, stepB int64)) {
	last := len(a.shape) - 1
	var descend func(axis int, atA, atB int64)
	descend = func(axis int, atA, atB int64) {
		if axis == last {
			visit(atA, atB, a.shape[last], a.strides[last], b.strides[last])
			return
		}
		for i := range a.shape[axis] {
			descend(axis+1, atA+i*a.strides[axis], atB+i*b.strides[axis])
		}
	}
	if last < 0 {
		visit(a.start, b.start, 1, 1, 1)
	} else if ir.Product(a.shape) > 0 {
		descend(0, a.start, b.start)
	}
}

func copyElements[T any](to, from []T, toView, fromView view) {
	eachRow(toView, fromView, func(atTo, atFrom, length, stepTo, stepFrom int64) {
		switch {
		case stepTo == 1 && stepFrom == 1:
			copy(to[atTo:atTo+length], from[atFrom:atFrom+length])
		case stepTo == 1 && stepFrom == 0:
			fill(to[atTo:atTo+length], from[atFrom])
		default:
			for i := range length {
				to[atTo+i*stepTo] = from[atFrom+i*stepFrom]
			}
		}
	})
}

// assign writes the elements of another view of the same shape into v's tensor.
func (v view) assign(from view) {
	NeedElem(from.of, v.of.Elem)
	if !slices.Equal(v.shape, from.shape) {
		Failf("has a shape mismatch: %v against %v", from.shape, v.shape)
	}
	v, from = merged(v, from)
	switch size := v.of.storage.size(); {
	case v.of.storage == text:
		copyElements(v.of.Strings, from.of.Strings, v, from)
	case size == 1:
		copyElements(v.of.bytes, from.of.bytes, v, from)
	case size == 2:
		copyElements(elements[uint16](v.of), elements[uint16](from.of), v, from)
	case size == 4 && v.transposes(from):
		transposed := matrix{from.of, from.start, v.shape[0], v.shape[1], 1, from.strides[1]}
		transposeWords(elements[uint32](v.of)[v.start:], v.strides[0], transposed)
	case size == 4:
		copyElements(elements[uint32](v.of), elements[uint32](from.of), v, from)
	default:
		copyElements(elements[uint64](v.of), elements[uint64](from.of), v, from)
	}
}

// transposes reports whether v is a matrix that runs forward in rows, and the other one that does so in columns.
func (v view) transposes(from view) bool {
	isMatrix := len(v.shape) == 2 && ir.Product(v.shape) > 0
	return isMatrix && v.strides[0] > 0 && v.strides[1] == 1 && from.strides[0] == 1 && from.strides[1] > 0
}

// transposeWords copies a few rows at a time, which stay in the cache until they are full.
func transposeWords(to []uint32, step int64, from matrix) {
	const rows = 32
	for row := int64(0); row < from.rows; row += rows {
		copyByColumns(to[row*step:], step, from.block(row, rows, 0, from.columns))
	}
}

// copyOf returns the elements of a view as a tensor.
func (m *Math) copyOf(v view) *Tensor {
	result := m.blank(v.of.Elem, v.shape...)
	result.isCheap = true
	// Along the first axes that only repeat, one block is copied, and the others are copies of that.
	axes := 0
	for result.Size() > chunk && axes < len(v.shape) && (v.strides[axes] == 0 || v.shape[axes] == 1) {
		axes++
	}
	v.shape, v.strides = v.shape[axes:], v.strides[axes:]
	view{result, v.shape, stridesOf(v.shape), 0}.assign(v)
	repeatStart(result.bytes, int(ir.Product(v.shape)*result.storage.size()))
	return result
}

// repeatStart fills some bytes with copies of the first ones, in pieces that stay in the cache.
func repeatStart(bytes []byte, size int) {
	const cached = 16 << 10
	for filled := size; size > 0 && filled < len(bytes); {
		filled += copy(bytes[filled:], bytes[:size])
		if size < cached {
			size = filled
		}
	}
}
