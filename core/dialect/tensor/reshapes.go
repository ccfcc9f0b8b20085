package tensors

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// The two ops that regroup dimensions.
const (
	Collapse = "tensor.collapse_shape"
	Expand   = "tensor.expand_shape"
)

// ReshapePatterns returns their canonical patterns.
func ReshapePatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.On("join two reshapes", joinReshapes, Collapse, Expand),
		rewrite.On("expand the tensor as it was before a cast", expandBeforeCast, Expand),
		rewrite.On("make the tensor in its new shape at once", reshapeElements, Collapse, Expand),
		rewrite.On("collapse the tensor as it was before a cast", collapseBeforeCast, Collapse),
	}
}

func joinReshapes(r *rewrite.Rewriter, op *ir.Op) bool {
	inner := op.Operand(0).Def()
	if !inner.Is(Collapse, Expand) {
		return r.Decline("its operand does not come from a reshape")
	}
	source, to := inner.Operand(0), op.Result(0).Type()
	if source.Type() == to {
		return r.Decline("the sizes may differ from those before the first reshape, though the type is the same")
	}
	// The groups of fine have the dimensions of the longer of the two ends, and those of coarse the shorter's.
	fine, coarse, long, short := slicing.GroupsOf(inner), slicing.GroupsOf(op), source.Type(), to
	if long.Rank() < short.Rank() {
		fine, coarse, long, short = coarse, fine, short, long
	}
	var groups slicing.Groups
	var fits bool
	switch {
	case inner.Name() == op.Name():
		groups, fits = coarse.Of(fine), true
	case op.Is(Collapse):
		groups, fits = coarse.Covering(fine)
	default:
		groups, fits = fine.Splitting(coarse, long.Shape(), short.Shape())
	}
	switch {
	case !fits:
		return r.Decline("the groups of the two reshapes cut across each other")
	case long.Rank() == short.Rank() && ir.CompatibleShapes(long, short):
		return r.Replace(Cast(r.Builder, source, to))
	case !slices.Equal(groups.Collapse(long.Shape()), short.Shape()):
		return r.Decline("one reshape could not keep the sizes that the two types have")
	case to == short:
		return r.Replace(groups.BuildCollapse(r.Builder, source, to))
	case op.Is(Expand):
		return r.Replace(groups.BuildExpand(r.Builder, source, to, slicing.OutputShape(op)))
	}
	sizes := collapsedSizes(r.Builder, slicing.OutputShape(inner), slicing.GroupsOf(op))
	return r.Replace(groups.BuildExpand(r.Builder, source, to, sizes))
}

func collapsedSizes(b ir.Builder, sizes []slicing.Entry, groups slicing.Groups) []slicing.Entry {
	return ir.Map(groups, func(group []int64) slicing.Entry {
		values, static := slicing.Split(sizes[group[0]:][:len(group)])
		number := ir.Product(slices.DeleteFunc(static, func(size int64) bool { return size == slicing.Dynamic }))
		if len(values) == 0 {
			return slicing.Number(number)
		}
		product := values[0]
		for _, factor := range append(values[1:], slicing.Index(b, number)) {
			product = b.Value("arith.muli", ir.Values(product, factor), ir.Index)
		}
		return slicing.Given(product)
	})
}

const noCast = "its operand is no cast that forgets sizes"

func expandBeforeCast(r *rewrite.Rewriter, op *ir.Op) bool {
	cast := op.Operand(0).Def()
	if !losesSizes(cast) {
		return r.Decline(noCast)
	}
	groups, old, source := slicing.GroupsOf(op), slicing.OutputShape(op), cast.Operand(0).Type()
	sizes := slices.Clone(old)
	for axis, group := range groups {
		for _, inner := range group {
			if source.Dim(axis) != ir.Dynamic {
				sizes[inner] = sizes[inner].Folded()
			}
		}
	}
	if slices.Equal(sizes, old) {
		return r.Decline("the cast tells no size of the result")
	}
	to := source.WithShape(slicing.ShapeOf(sizes)...)
	known := Cast(r.Builder, op.Operand(0), source.WithShape(groups.Collapse(to.Shape())...))
	return r.Replace(Cast(r.Builder, groups.BuildExpand(r.Builder, known, to, sizes), op.Result(0).Type()))
}

func collapseBeforeCast(r *rewrite.Rewriter, op *ir.Op) bool {
	cast := op.Operand(0).Def()
	if !losesSizes(cast) {
		return r.Decline(noCast)
	}
	source := cast.Operand(0)
	op.SetOperand(0, source)
	Retype(op.Result(0), source.Type().WithShape(slicing.GroupsOf(op).Collapse(source.Type().Shape())...))
	return true
}

func reshapeElements(r *rewrite.Rewriter, op *ir.Op) bool {
	maker := op.Operand(0).Def()
	if !maker.Is("tensor.splat", "tensor.from_elements") || !op.Operand(0).Type().IsStatic() {
		return r.Decline("its operand is not made of a fixed number of given elements")
	}
	return r.ReplaceWithOp(maker.Name(), maker.Operands())
}
