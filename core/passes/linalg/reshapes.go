package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

const notCollapsed = "its operand does not come from a tensor.collapse_shape"

func padBeforeCollapse(r *rewrite.Rewriter, pad *ir.Op) bool {
	collapse := pad.Input("source").Def()
	switch {
	case !collapse.Is(tensors.Collapse):
		return r.Decline(notCollapsed)
	case !hasOneUse(collapse):
		return r.Decline("the collapsed tensor has other users")
	case slices.ContainsFunc(pad.Body().Args(), func(index *ir.Value) bool { return !index.Unused() }):
		return r.Decline("its padding depends on the indexes")
	}
	source, groups := collapse.Operand(0), slicing.GroupsOf(collapse)
	shape := slices.Clone(source.Type().Shape())
	low, high := make([]int64, len(shape)), make([]int64, len(shape))
	for axis, group := range groups {
		before, behind := pad.Attr("static_low").IntAt(axis), pad.Attr("static_high").IntAt(axis)
		if len(group) > 1 && (before != 0 || behind != 0) {
			return r.Decline("it pads dimension %d, which the collapse makes of several", axis)
		}
		if len(group) == 1 {
			low[group[0]], high[group[0]], shape[group[0]] = before, behind, pad.Result(0).Type().Dim(axis)
		}
	}
	wider := pad.Clone(ir.Mapping{collapse.Result(0): source})
	wider.SetAttr("static_low", ir.DenseArray(ir.I64, low...))
	wider.SetAttr("static_high", ir.DenseArray(ir.I64, high...))
	wider.Result(0).SetType(source.Type().WithShape(shape...))
	for range len(shape) - len(groups) {
		wider.Body().AddArg(ir.Index)
	}
	return r.Replace(groups.BuildCollapse(r.Builder, r.Insert(wider).Result(0), pad.Result(0).Type()))
}

// expandBeforeCollapse swaps two reshapes that work on different dimensions, so that each can go on moving.
func expandBeforeCollapse(r *rewrite.Rewriter, expand *ir.Op) bool {
	collapse := expand.Operand(0).Def()
	if !collapse.Is(tensors.Collapse) || expand.Operand(0).Type().Rank() == 0 {
		return r.Decline(notCollapsed)
	}
	source, to := collapse.Operand(0), expand.Result(0).Type()
	joined, split := slicing.GroupsOf(collapse), slicing.GroupsOf(expand)
	for axis := range joined {
		from := source.Type().Shape()[joined[axis][0]:][:len(joined[axis])]
		into := to.Shape()[split[axis][0]:][:len(split[axis])]
		restores := slices.Equal(from, into) && slicing.Count(from, ir.Dynamic) < 2
		if len(joined[axis]) > 1 && len(split[axis]) > 1 && !restores {
			return r.Decline("it splits dimension %d, which the collapse has just joined", axis)
		}
	}
	var sizes []slicing.Entry
	var splits, joins []int
	ones := func(count int) []int { return slices.Repeat([]int{1}, count) }
	own, given := slicing.Sizes(r.Builder, source), slicing.OutputShape(expand)
	for axis := range joined {
		from, into := len(joined[axis]), len(split[axis])
		switch {
		case from == 1:
			sizes = append(sizes, given[split[axis][0]:][:into]...)
			splits, joins = append(splits, into), append(joins, ones(into)...)
		case into == 1:
			sizes = append(sizes, own[joined[axis][0]:][:from]...)
			splits, joins = append(splits, ones(from)...), append(joins, from)
		default:
			sizes = append(sizes, own[joined[axis][0]:][:from]...)
			splits, joins = append(splits, ones(from)...), append(joins, ones(from)...)
		}
	}
	wide := source.Type().WithShape(slicing.ShapeOf(sizes)...)
	expanded := slicing.GroupsSized(splits...).BuildExpand(r.Builder, source, wide, sizes)
	return r.Replace(slicing.GroupsSized(joins...).BuildCollapse(r.Builder, expanded, to))
}
