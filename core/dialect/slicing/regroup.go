package slicing

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// GroupsSized returns the groups that have some numbers of dimensions.
func GroupsSized(counts ...int) Groups {
	next := int64(0)
	return ir.Map(counts, func(count int) []int64 {
		group := make([]int64, count)
		for i := range group {
			group[i], next = next, next+1
		}
		return group
	})
}

// Of returns the groups that lead in one step to where inner ones and then g lead.
func (g Groups) Of(inner Groups) Groups {
	return ir.Map(g, func(group []int64) []int64 { return slices.Concat(inner[group[0]:][:len(group)]...) })
}

// Covering returns which of some finer groups of the same dimensions make up each of g. It is false if one of them
// lies in two.
func (g Groups) Covering(finer Groups) (Groups, bool) {
	counts := make([]int, len(g))
	for i, group := range g {
		for rest := len(group); rest != 0; counts[i]++ {
			if len(finer) == 0 || len(finer[0]) > rest {
				return nil, false
			}
			rest, finer = rest-len(finer[0]), finer[1:]
		}
	}
	return GroupsSized(counts...), true
}

// Splitting returns the groups that collapse a long shape to a short one, given that g and some other groups collapse
// the two to the same shape.
func (g Groups) Splitting(others Groups, long, short []int64) (Groups, bool) {
	if len(g) == 0 {
		counts, fits := splitSizes(long, short)
		return GroupsSized(counts...), fits
	}
	var all []int
	for i, group := range g {
		counts, fits := splitSizes(long[group[0]:][:len(group)], short[others[i][0]:][:len(others[i])])
		if !fits {
			return nil, false
		}
		all = append(all, counts...)
	}
	return GroupsSized(all...), true
}

// splitSizes returns how many sizes of a long shape multiply to each of a short one of as many elements.
func splitSizes(long, short []int64) (counts []int, fits bool) {
	if Count(short, ir.Dynamic) > 1 || len(long) == len(short) && !slices.Equal(long, short) {
		return nil, false
	}
	for i, size := range short {
		count := 1
		if i == len(short)-1 {
			count = len(long)
		}
		for count <= len(long) && count > 0 && GroupsSized(count).Collapse(long)[0] != size {
			count++
		}
		if count == 0 || count > len(long) {
			return nil, false
		}
		counts, long = append(counts, count), long[count:]
	}
	return counts, true
}
