package array

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Verify lists checks for a spec. They pass over an op of which some type is not known.
func Verify(checks ...func(op *ir.Op) error) []opspec.Check {
	return opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		if hasUnknownType(op) {
			return nil
		}
		for _, check := range checks {
			if err := check(op); err != nil {
				return err
			}
		}
		return nil
	}))
}

func hasUnknownType(op *ir.Op) bool {
	for i := range op.NumOperands() {
		if op.Operand(i).Type() == ir.Unknown {
			return true
		}
	}
	return slices.ContainsFunc(op.Results(), func(result *ir.Value) bool { return result.Type() == ir.Unknown })
}

// Has returns an error on op unless a type has these elements and this shape. The role reads as in "its mask".
func Has(op *ir.Op, role string, t, elem *ir.Type, shape []int64) error {
	if t.Elem() != elem || !slices.Equal(t.Shape(), shape) {
		const message = "needs %s to have the shape and elements of %s, but it is %s"
		return op.Errorf(message, role, ir.Tensor(elem, shape...), t)
	}
	return nil
}

// Gives is Has for the first result.
func Gives(op *ir.Op, elem *ir.Type, shape []int64) error {
	return Has(op, "its result", op.Result(0).Type(), elem, shape)
}

// Indexed checks that the operands called indices are as many as another operand has dimensions.
func Indexed(name string) func(op *ir.Op) error {
	return func(op *ir.Op) error {
		start, end := op.InputRange("indices")
		if t := op.Input(name).Type(); t.HasRank() && end-start != t.Rank() {
			return op.Errorf("needs %d indices for %s, but has %d", t.Rank(), t, end-start)
		}
		return nil
	}
}

// SameElements checks that an op's first operand and first result have one element type.
func SameElements(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result(0).Type(); from.Elem() != to.Elem() {
		return op.Errorf("needs one element type, but has %s and %s", from, to)
	}
	return nil
}

// Axes checks that an attribute lists dimensions of some rank, none of them twice.
func Axes(op *ir.Op, name string, rank int) error {
	axes := op.Attr(name).Ints()
	for i, axis := range axes {
		if axis < 0 || axis >= int64(rank) || slices.Contains(axes[:i], axis) {
			return op.Errorf("needs different dimensions in [0, %d) as '%s', but has %v", rank, name, axes)
		}
	}
	return nil
}

// Permutes checks that an attribute lists all dimensions of some rank.
func Permutes(op *ir.Op, name string, rank int) error {
	if order := op.Attr(name); order.Len() != rank {
		return op.Errorf("needs a permutation of %d dimensions as '%s', but has %v", rank, name, order.Ints())
	}
	return Axes(op, name, rank)
}

// Maps returns the members of an array of affine maps. It is false if one is something else.
func Maps(list *ir.Attr) ([]affine.Map, bool) {
	isOther := func(member *ir.Attr) bool { return member.Kind() != ir.AffineMapAttr }
	isList := list.Kind() == ir.ArrayAttr && !slices.ContainsFunc(list.Elems(), isOther)
	return ir.Map(list.Elems(), (*ir.Attr).AffineMap), isList
}

// Named gives each result of an op a name.
func Named(name string) func(op *ir.Op, i int) string {
	return func(_ *ir.Op, i int) string {
		if i > 0 {
			return ""
		}
		return name
	}
}
