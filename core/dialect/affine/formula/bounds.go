package formula

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
)

// Bound names the lower or the upper bound of an affine.for.
type Bound string

// The two bounds.
const (
	Lower Bound = "lowerBound"
	Upper Bound = "upperBound"
)

// Of returns this bound of a loop.
func (b Bound) Of(loop *ir.Op) Formula {
	return New(loop.Attr(string(b)+"Map").AffineMap(), loop.Inputs(string(b)+"Operands"))
}

// Set changes it.
func (b Bound) Set(loop *ir.Op, to Formula) {
	loop.SetAttr(string(b)+"Map", ir.AffineMap(to.Map()))
	loop.SetInput(string(b)+"Operands", to.Inputs()...)
}

// OfParallel returns the bound of each counter of an affine.parallel, as the results of one map and their groups.
func (b Bound) OfParallel(loop *ir.Op) (all Formula, groups []int64) {
	all = Of(loop, "upperBoundsMap")
	if b == Lower {
		all = New(loop.Attr("lowerBoundsMap").AffineMap(), loop.Operands())
	}
	return all, loop.Attr(string(b) + "sGroups").Ints()
}

// Split returns a map for each group of results.
func (a Formula) Split(groups []int64) []Formula {
	return ir.Map(groups, func(size int64) Formula {
		group := Formula{a.Results[:size], a.Dims, a.Symbols}
		a.Results = a.Results[size:]
		return group
	})
}

// Simplified returns a bound without the results that repeat another, or are numbers that another number beats.
func (b Bound) Simplified(a Formula) Formula {
	a = a.Composed().Canonical()
	var kept []*affine.Expr
	for _, e := range a.Results {
		beats := func(other *affine.Expr) bool {
			areNumbers := e.Kind == affine.Constant && other.Kind == affine.Constant
			return areNumbers && other.Value != e.Value && other.Value > e.Value == (b == Lower)
		}
		if !slices.ContainsFunc(kept, e.Equal) && !slices.ContainsFunc(a.Results, beats) {
			kept = append(kept, e)
		}
	}
	a.Results = kept
	return a
}
