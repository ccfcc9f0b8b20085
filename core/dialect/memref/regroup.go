package memref

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

var collapseShape = opspec.Op{
	Name:       "memref.collapse_shape",
	Traits:     ir.View,
	NameResult: called("collapse_shape"),
	Verify:     opspec.Checks(keepsSpace, between(checkCollapse)),
	Eval: opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		groups := slicing.GroupsOf(op)
		return OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
			strides, areJoined := collapsed(groups, b.Sizes, b.Strides)
			if ir.Product(b.Sizes) == 0 {
				strides = make([]int64, len(groups))
			} else if !areJoined {
				return errGaps
			}
			return giveView(c, b.View(b.Offset, groups.Collapse(b.Sizes), strides))
		}), nil
	}),
}

var errGaps = errors.New("collapses dimensions whose elements do not follow each other in memory")

// collapsed returns the stride of each group. It is false if a group surely has gaps.
func collapsed(groups slicing.Groups, sizes, strides []int64) (result []int64, areJoined bool) {
	for _, group := range groups {
		// The stride of a dimension of 1 means nothing, and a dynamic one may turn out to be 1.
		axes := slices.DeleteFunc(slices.Clone(group), func(axis int64) bool { return sizes[axis] == 1 })
		for i := 1; i < len(axes); i++ {
			outer, inner := axes[i-1], axes[i]
			areStatic := sizes[outer] != ir.Dynamic && sizes[inner] != ir.Dynamic
			if areStatic && !mayBeEqual(strides[outer], times(strides[inner], sizes[inner])) {
				return nil, false
			}
		}
		stride := int64(1)
		if len(axes) > 0 {
			stride = strides[axes[len(axes)-1]]
		}
		result = append(result, stride)
	}
	return result, true
}

func checkCollapse(op *ir.Op, from, to *ir.Type) error {
	if err := slicing.CheckGroups(op, to, from); err != nil {
		return err
	}
	own, isStrided := layoutOf(from)
	if !isStrided {
		return nil
	}
	strides, areJoined := collapsed(slicing.GroupsOf(op), from.Shape(), own.strides)
	if !areJoined {
		return op.Errorf("%v", errGaps)
	}
	return layout{own.offset, strides}.check(op)
}

var expandShape = opspec.Op{
	Name:       "memref.expand_shape",
	Traits:     ir.View,
	NameResult: called("expand_shape"),
	Verify:     opspec.Checks(keepsSpace, between(checkExpand)),
	Eval: opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		groups, shape := slicing.GroupsOf(op), slicing.ListOf(op, "output_shape", "static_output_shape")
		return OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
			sizes := shape.In(c)
			if err := groups.Expands(b.Sizes, sizes); err != nil {
				return err
			}
			return giveView(c, b.View(b.Offset, sizes, expanded(groups, b.Strides, sizes)))
		}), nil
	}),
}

// expanded returns the strides for the sizes into which some groups expand.
func expanded(groups slicing.Groups, strides, sizes []int64) []int64 {
	result := slices.Repeat([]int64{1}, len(sizes))
	for i, group := range groups {
		stride := strides[i]
		for _, axis := range slices.Backward(group) {
			result[axis] = stride
			if sizes[axis] == ir.Dynamic {
				stride = ir.DynamicIndex
			} else {
				stride = times(stride, sizes[axis])
			}
		}
	}
	return result
}

func checkExpand(op *ir.Op, from, to *ir.Type) error {
	if err := slicing.CheckGroups(op, from, to); err != nil {
		return err
	}
	if err := slicing.CheckOutputShape(op, to); err != nil {
		return err
	}
	if own, isStrided := layoutOf(from); isStrided {
		return layout{own.offset, expanded(slicing.GroupsOf(op), own.strides, to.Shape())}.check(op)
	}
	return nil
}
