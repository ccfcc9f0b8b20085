package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// WithDim returns a copy of shape with one dimension changed.
func WithDim(shape []int64, axis, size int64) []int64 {
	shape = slices.Clone(shape)
	shape[axis] = size
	return shape
}

// InsertDim returns a copy of shape with one more dimension.
func InsertDim(shape []int64, axis, size int64) []int64 {
	return slices.Concat(shape[:axis], []int64{size}, shape[axis:])
}

// RemoveDim returns a copy of shape without one dimension.
func RemoveDim(shape []int64, axis int64) []int64 { return slices.Concat(shape[:axis], shape[axis+1:]) }

// BroadcastShape returns the shape to which two others must broadcast.
func BroadcastShape(a, b []int64) []int64 {
	shape, ok := ir.BroadcastShapes(a, b)
	if !ok {
		Failf("has a shape mismatch: %v and %v do not broadcast", a, b)
	}
	return shape
}

// Unravel returns the index in each dimension of element i.
func Unravel(i int64, shape []int64) []int64 {
	index := make([]int64, len(shape))
	for axis, size := range slices.Backward(shape) {
		index[axis] = i % size
		i /= size
	}
	return index
}

// marks returns, for each axis of a tensor of this rank, whether it is among axes.
func marks(axes []int64, rank int64) []bool {
	marked := make([]bool, rank)
	for _, axis := range axes {
		marked[Axis(axis, rank)] = true
	}
	return marked
}

// Permutation checks an order of all axes, and returns it counted from the start.
func Permutation(order []int64, rank int64) []int64 {
	if int64(len(order)) != rank || slices.Contains(marks(order, rank), false) {
		Failf("needs a permutation of %d axes, but got %v", rank, order)
	}
	return ir.Map(order, func(axis int64) int64 { return Axis(axis, rank) })
}

// Inverse returns the permutation that undoes another.
func Inverse(order []int64) []int64 {
	result := make([]int64, len(order))
	for i, axis := range order {
		result[axis] = int64(i)
	}
	return result
}

func pick(from, indexes []int64) []int64 {
	return ir.Map(indexes, func(i int64) int64 { return from[i] })
}

// Count returns the integers from 0 up to n.
func Count(n int64) []int64 {
	numbers := make([]int64, n)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return numbers
}

// Reshape returns the same elements in another shape, of which one dimension may be -1 to take what is left.
func (t *Tensor) Reshape(shape ...int64) *Tensor {
	resolved := shape
	if open := slices.Index(shape, -1); open >= 0 {
		resolved = WithDim(shape, int64(open), t.Len()/max(1, -ir.Product(shape)))
	}
	if ir.Product(resolved) != t.Len() || Fits(resolved, noLimit) != nil {
		Failf("has a shape mismatch: %v cannot be reshaped to %v", t.Shape, shape)
	}
	return t.WithShape(resolved...)
}

// Expand adds a dimension of size 1.
func (t *Tensor) Expand(axis int64) *Tensor {
	return t.WithShape(InsertDim(t.Shape, Axis(axis, t.Rank()+1), 1)...)
}

// Drop removes dimensions, which must have size 1.
func (t *Tensor) Drop(axes ...int64) *Tensor {
	var shape []int64
	for axis, dropped := range marks(axes, t.Rank()) {
		if !dropped {
			shape = append(shape, t.Shape[axis])
		} else if t.Shape[axis] != 1 {
			Failf("cannot squeeze dimension %d of %s", axis, t.Type())
		}
	}
	return t.WithShape(shape...)
}

// Squeeze is Drop, but without axes it removes every dimension of size 1.
func (t *Tensor) Squeeze(axes ...int64) *Tensor {
	if len(axes) > 0 {
		return t.Drop(axes...)
	}
	isOne := func(size int64) bool { return size == 1 }
	return t.WithShape(slices.DeleteFunc(slices.Clone(t.Shape), isOne)...)
}

// AlongAxis shapes a vector so that it broadcasts along one axis of a tensor of this rank.
func (t *Tensor) AlongAxis(axis, rank int64) *Tensor {
	ones := slices.Repeat([]int64{1}, int(rank))
	return t.WithShape(WithDim(ones, axis, t.Len())...)
}
