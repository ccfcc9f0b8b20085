package loops

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
)

// bound names the lower or the upper bound of an affine.for.
type bound string

const (
	lower bound = "lowerBound"
	upper bound = "upperBound"
)

func (b bound) of(loop *ir.Op) applied {
	return applying(loop.Attr(string(b)+"Map").AffineMap(), loop.Inputs(string(b)+"Operands"))
}

func (b bound) set(loop *ir.Op, to applied) {
	loop.SetAttr(string(b)+"Map", ir.AffineMap(to.asMap()))
	loop.SetInput(string(b)+"Operands", to.inputs()...)
}

// ofParallel returns the bound of each counter of an affine.parallel, as the results of one map and their groups.
func (b bound) ofParallel(loop *ir.Op) (all applied, groups []int64) {
	all = mapOf(loop, "upperBoundsMap")
	if b == lower {
		all = applying(loop.Attr("lowerBoundsMap").AffineMap(), loop.Operands())
	}
	return all, loop.Attr(string(b) + "sGroups").Ints()
}

// split returns a map for each group of results.
func (a applied) split(groups []int64) []applied {
	return ir.Map(groups, func(size int64) applied {
		group := applied{a.results[:size], a.dims, a.symbols}
		a.results = a.results[size:]
		return group
	})
}

func stepOf(loop *ir.Op) int64 { return loop.Attr("step").Int() }

// simplified returns a bound without the results that repeat another, or are numbers that another number beats.
func (b bound) simplified(a applied) applied {
	a = a.composed().canonical()
	var kept []*affine.Expr
	for _, e := range a.results {
		beats := func(other *affine.Expr) bool {
			areNumbers := e.Kind == affine.Constant && other.Kind == affine.Constant
			return areNumbers && other.Value != e.Value && other.Value > e.Value == (b == lower)
		}
		if !slices.ContainsFunc(kept, e.Equal) && !slices.ContainsFunc(a.results, beats) {
			kept = append(kept, e)
		}
	}
	a.results = kept
	return a
}

// turnsOf returns how often a loop runs, as the least of some results. It has none if the lower bound has several.
func turnsOf(loop *ir.Op) applied {
	from, to := lower.of(loop), upper.of(loop)
	if len(from.results) > 1 {
		return applied{}
	}
	span := to.composed()
	start := span.adopt(from.composed())[0]
	span = span.each(func(end *affine.Expr) *affine.Expr { return end.Minus(start) }).composed().canonical()
	return span.each(func(e *affine.Expr) *affine.Expr { return e.CeilDiv(affine.Const(stepOf(loop))) })
}

// constantTurns returns how often a loop runs, if that is a number.
func constantTurns(loop *ir.Op) (int64, bool) {
	turns := turnsOf(loop).results
	if len(turns) == 0 || slices.ContainsFunc(turns, func(e *affine.Expr) bool { return e.Kind != affine.Constant }) {
		return 0, false
	}
	return max(0, slices.Min(ir.Map(turns, func(e *affine.Expr) int64 { return e.Value }))), true
}

// dividesTurns reports whether the number of a loop's turns is surely a multiple of a factor.
func dividesTurns(factor int64, loop *ir.Op) bool {
	turns := turnsOf(loop).results
	leavesRest := func(e *affine.Expr) bool { return e.Divisor()%factor != 0 }
	return factor == 1 || len(turns) > 0 && !slices.ContainsFunc(turns, leavesRest)
}

func (b builder) apply(a applied) *ir.Value {
	return b.Value(affineApply, a.inputs(), ir.Index, ir.Named("map", ir.AffineMap(a.asMap())))
}
