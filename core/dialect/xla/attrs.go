package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

const (
	// maxList is the length of the longest list of numbers among the attributes. A splat may claim any.
	maxList = 1 << 12
	// maxExtent bounds paddings, strides and the like, so that their products with a dimension do not overflow.
	maxExtent = 1 << 31
)

// followsXLA tells which way an instruction goes in the few cases where XLA and the specification differ.
func (in *Instruction) followsXLA() bool { return in.Op.Dialect() != "stablehlo" }

func (in *Instruction) flag(name string) bool {
	value := in.Attrs.Get(name)
	return value != nil && value != ir.Bool(false)
}

func (in *Instruction) number(name string) int64 { return in.Attrs.Get(name).Int() }

func (in *Instruction) word(name string) string { return in.Attrs.Get(name).Str() }

func (in *Instruction) list(name string) []int64 {
	value := in.Attrs.Get(name)
	if value.Len() > maxList || value.Len() < 0 {
		tensor.Failf("has too many numbers in %s", name)
	}
	return value.Ints()
}

// perAxis returns a list that has a number for each of some axes. If it is left out, all have the default.
func (in *Instruction) perAxis(name string, count, fallback int64) []int64 {
	list := in.list(name)
	if len(list) == 0 {
		return slices.Repeat([]int64{fallback}, int(count))
	}
	return needLength(name, list, count)
}

// steps is perAxis for strides, dilations and the sizes of windows.
func (in *Instruction) steps(name string, count int64) []int64 {
	return needWithin(name, in.perAxis(name, count, 1), 1, maxExtent)
}

// axis returns an attribute that names a dimension.
func (in *Instruction) axis(name string, rank int64) int64 { return tensor.Axis(in.number(name), rank) }

// axes returns a list of different dimensions.
func (in *Instruction) axes(name string, rank int64) []int64 {
	return needAxes(name, in.list(name), rank)
}

func needAxes(name string, axes []int64, rank int64) []int64 {
	for i, axis := range axes {
		if axis < 0 || axis >= rank || slices.Contains(axes[:i], axis) {
			tensor.Failf("needs different dimensions below %d as %s, but has %v", rank, name, axes)
		}
	}
	return axes
}

func needLength(name string, list []int64, count int64) []int64 {
	if int64(len(list)) != count {
		tensor.Failf("needs %d numbers as %s, but has %v", count, name, list)
	}
	return list
}

func needWithin(name string, list []int64, least, most int64) []int64 {
	if slices.ContainsFunc(list, func(n int64) bool { return n < least || n > most }) {
		tensor.Failf("needs numbers from %d to %d as %s, but has %v", least, most, name, list)
	}
	return list
}

// otherAxes returns, in order, the axes of a rank that are in none of some lists.
func otherAxes(rank int64, taken ...[]int64) []int64 {
	all := slices.Concat(taken...)
	return slices.DeleteFunc(tensor.Count(rank), func(axis int64) bool { return slices.Contains(all, axis) })
}

// along picks the sizes or strides of some axes.
func along(list, axes []int64) []int64 {
	return ir.Map(axes, func(axis int64) int64 { return list[axis] })
}
