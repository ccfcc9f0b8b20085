package tpu

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Where numbers are given, shown or counted, a tuple stands for what it holds, and a token for nothing.

func isTuple(t *ir.Type) bool { return t.Kind() == ir.TupleKind }

func isToken(t *ir.Type) bool { return strings.HasSuffix(t.String(), ".token") }

// leafTypes replaces each tuple by what it holds, and keeps tokens.
func leafTypes(types ...*ir.Type) (leaves []*ir.Type) {
	for _, t := range types {
		if isTuple(t) {
			leaves = append(leaves, leafTypes(t.Params()...)...)
		} else {
			leaves = append(leaves, t)
		}
	}
	return leaves
}

func flatTypes(types ...*ir.Type) []*ir.Type { return slices.DeleteFunc(leafTypes(types...), isToken) }

// flat may return the list that it is given.
func flat(tensors ...*tensor.Tensor) []*tensor.Tensor {
	holdsToken := func(t *tensor.Tensor) bool { return isToken(t.Elem) }
	if !slices.ContainsFunc(tensors, (*tensor.Tensor).IsTuple) && !slices.ContainsFunc(tensors, holdsToken) {
		return tensors
	}
	return slices.DeleteFunc(tensor.Leaves(tensors...), holdsToken)
}

// nest undoes flat: it makes values of some types from the first tensors of a list, and returns the rest too.
func nest(types []*ir.Type, tensors []*tensor.Tensor) (values, rest []*tensor.Tensor) {
	for _, t := range types {
		switch {
		case isTuple(t):
			var parts []*tensor.Tensor
			parts, tensors = nest(t.Params(), tensors)
			values = append(values, tensor.NewTuple(parts...))
		case isToken(t):
			values = append(values, &tensor.Tensor{Elem: t})
		default:
			values, tensors = append(values, tensors[0]), tensors[1:]
		}
	}
	return values, tensors
}

// shaped returns a tensor of a type that has no elements. An unknown dimension counts as 1.
func shaped(t *ir.Type) *tensor.Tensor {
	if isTuple(t) {
		return tensor.NewTuple(ir.Map(t.Params(), shaped)...)
	}
	return &tensor.Tensor{Elem: t.Elem(), Shape: ir.Map(t.Shape(), func(size int64) int64 { return max(size, -size) })}
}
