package rules

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Count returns 0, 1, ... n − 1.
func Count(n int) (numbers []int64) {
	for i := range n {
		numbers = append(numbers, int64(i))
	}
	return numbers
}

func Permuted(list, order []int64) []int64 {
	return ir.Map(order, func(axis int64) int64 { return list[axis] })
}

func IsPermutation(order []int64, rank int) bool {
	return len(order) == rank && slices.Equal(slices.Sorted(slices.Values(order)), Count(rank))
}

func PermutedType(t *ir.Type, order []int64) *ir.Type {
	if !IsPermutation(order, t.Rank()) {
		return ir.Unranked(t.Elem())
	}
	return t.WithShape(Permuted(t.Shape(), order)...)
}

func DynamicDims(shape []int64) int {
	return len(slices.DeleteFunc(slices.Clone(shape), func(size int64) bool { return size != ir.Dynamic }))
}

func WithoutOnes(shape []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(shape), func(size int64) bool { return size == 1 })
}

// LongAxes returns what a transpose does to the dimensions of t that are longer than 1, as a permutation of those.
func LongAxes(t *ir.Type, order []int64) []int64 {
	long := slices.DeleteFunc(slices.Clone(order), func(axis int64) bool { return t.Dim(int(axis)) == 1 })
	sorted := slices.Sorted(slices.Values(long))
	return ir.Map(long, func(axis int64) int64 { return int64(slices.Index(sorted, axis)) })
}

func Flattened(a *ir.Attr) *ir.Attr { return a.Reshaped(a.Type().WithShape(a.Type().NumElements())) }

// BroadcastType returns the type that some types broadcast to, with the elements of the last. It is nil if they do not.
func BroadcastType(types ...*ir.Type) *ir.Type {
	last := types[len(types)-1]
	var shape []int64
	for _, t := range types {
		if !t.HasRank() {
			return ir.Unranked(last.Elem())
		}
		wider, fits := ir.BroadcastShapes(shape, t.Shape())
		if !fits {
			return nil
		}
		shape = wider
	}
	return last.WithShape(shape...)
}

var comparisons = []string{
	"tf.Equal", "tf.NotEqual", "tf.Less", "tf.LessEqual", "tf.Greater", "tf.GreaterEqual",
	"tfl.equal", "tfl.not_equal", "tfl.less", "tfl.less_equal", "tfl.greater", "tfl.greater_equal",
}

// ElementwiseType returns the type of the result of an elementwise op.
func ElementwiseType(name string, operands ...*ir.Value) *ir.Type {
	t := BroadcastType(ir.TypesOf(operands)...)
	if t == nil {
		t = ir.Unranked(operands[0].Type().Elem())
	}
	if slices.Contains(comparisons, name) {
		return t.WithElem(ir.I1)
	}
	return t
}
