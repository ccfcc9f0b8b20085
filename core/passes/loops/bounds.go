package loops

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/ir"
)

func stepOf(loop *ir.Op) int64 { return loop.Attr("step").Int() }

// turnsOf returns how often a loop runs, as the least of some results. It has none if the lower bound has several.
func turnsOf(loop *ir.Op) formula.Formula {
	from, to := formula.Lower.Of(loop), formula.Upper.Of(loop)
	if len(from.Results) > 1 {
		return formula.Formula{}
	}
	span := to.Composed()
	start := span.Adopt(from.Composed())[0]
	span = span.Each(func(end *affine.Expr) *affine.Expr { return end.Minus(start) }).Composed().Canonical()
	return span.Each(func(e *affine.Expr) *affine.Expr { return e.CeilDiv(affine.Const(stepOf(loop))) })
}

// constantTurns returns how often a loop runs, if that is a number.
func constantTurns(loop *ir.Op) (int64, bool) {
	turns := turnsOf(loop).Results
	if len(turns) == 0 || slices.ContainsFunc(turns, func(e *affine.Expr) bool { return e.Kind != affine.Constant }) {
		return 0, false
	}
	return max(0, slices.Min(ir.Map(turns, func(e *affine.Expr) int64 { return e.Value }))), true
}

// dividesTurns reports whether the number of a loop's turns is surely a multiple of a factor.
func dividesTurns(factor int64, loop *ir.Op) bool {
	turns := turnsOf(loop).Results
	leavesRest := func(e *affine.Expr) bool { return e.Divisor()%factor != 0 }
	return factor == 1 || len(turns) > 0 && !slices.ContainsFunc(turns, leavesRest)
}

func (b builder) apply(a formula.Formula) *ir.Value {
	return b.Value(affineApply, a.Inputs(), ir.Index, ir.Named("map", ir.AffineMap(a.Map())))
}
