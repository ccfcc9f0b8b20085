package slicing

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Groups says, for each dimension of a collapsed shape, which dimensions of an expanded shape make it up.
type Groups [][]int64

// GroupsOf returns those of op's attribute reassociation.
func GroupsOf(op *ir.Op) Groups { return ir.Map(op.Attr("reassociation").Elems(), (*ir.Attr).Ints) }

// Collapse returns the product of each group's sizes, which is [ir.Dynamic] if one of them is.
func (g Groups) Collapse(expanded []int64) []int64 {
	return ir.Map(g, func(group []int64) int64 {
		product := int64(1)
		for _, axis := range group {
			if expanded[axis] == ir.Dynamic {
				return ir.Dynamic
			}
			product *= expanded[axis]
		}
		return product
	})
}

// Expands returns the error of a run in which the sizes of the groups do not multiply to a collapsed shape.
func (g Groups) Expands(collapsed, expanded []int64) error {
	for _, size := range expanded {
		if size < 0 {
			return fmt.Errorf("has the negative size %d", size)
		}
	}
	for axis, product := range g.Collapse(expanded) {
		if product != collapsed[axis] {
			return fmt.Errorf("cannot expand the shape %v to %v", collapsed, expanded)
		}
	}
	return nil
}

// CheckGroups checks that op's reassociation leads from one type to the other. Layouts are not looked at.
func CheckGroups(op *ir.Op, collapsed, expanded *ir.Type) error {
	if !collapsed.HasRank() || !expanded.HasRank() {
		return nil
	}
	groups := GroupsOf(op)
	switch {
	case collapsed.Elem() != expanded.Elem():
		return op.Errorf("needs one element type, but has %s and %s", collapsed, expanded)
	case len(groups) != collapsed.Rank():
		return op.Errorf("needs a group for each dimension of %s, but has %d", collapsed, len(groups))
	case len(groups) == 0 && Count(expanded.Shape(), 1) != expanded.Rank():
		return op.Errorf("needs every dimension of %s to be 1, since the other type has none", expanded)
	case len(groups) > 0 && !groups.countTo(expanded.Rank()):
		return op.Errorf("needs groups that list the dimensions of %s in order, each once", expanded)
	}
	for axis, product := range groups.Collapse(expanded.Shape()) {
		if product != collapsed.Dim(axis) {
			return op.Errorf("has a group that does not multiply to dimension %d of %s", axis, collapsed)
		}
	}
	return nil
}

func (g Groups) countTo(rank int) bool {
	next := int64(0)
	for _, group := range g {
		for _, axis := range group {
			if axis != next {
				return false
			}
			next++
		}
	}
	return next == int64(rank)
}

// CheckOutputShape checks the mixed list output_shape against the type that op expands to.
func CheckOutputShape(op *ir.Op, expanded *ir.Type) error {
	if err := CheckList(op, "output_shape", "static_output_shape"); err != nil || !expanded.HasRank() {
		return err
	}
	sizes := op.Attr("static_output_shape").Ints()
	if len(sizes) != expanded.Rank() {
		return op.Errorf("needs a size in its output shape for each dimension of %s, but has %d", expanded, len(sizes))
	}
	for axis, size := range expanded.Shape() {
		if size != ir.Dynamic && sizes[axis] != Dynamic && size != sizes[axis] {
			return op.Errorf("has an output shape that differs from %s in dimension %d", expanded, axis)
		}
	}
	return nil
}

// Undone returns the value that a collapse or an expansion gives back as it was before the opposite op, or nil.
func Undone(op *ir.Op) *ir.Value {
	t, def := op.Result(0).Type(), op.Operand(0).Def()
	if op.Operand(0).Type() == t {
		return op.Operand(0)
	}
	if def.Attr("reassociation") == nil || def.Name() == op.Name() || def.Operand(0).Type() != t {
		return nil
	}
	sameGroups := def.Attr("reassociation") == op.Attr("reassociation")
	isAmbiguous := func(group []int64) bool { return Count(t.Shape()[group[0]:][:len(group)], ir.Dynamic) > 1 }
	collapses := t.Rank() < op.Operand(0).Type().Rank()
	keepsSizes := sameGroups && (collapses || !slices.ContainsFunc(GroupsOf(op), isAmbiguous))
	if keepsSizes || Count(t.Shape(), ir.Dynamic) < 2 {
		return def.Operand(0)
	}
	return nil
}
