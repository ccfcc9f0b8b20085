package formula

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

// Equal reports whether two formulas are spelt alike.
func (a Formula) Equal(other Formula) bool {
	return a.Map().Equal(other.Map()) && slices.Equal(a.Inputs(), other.Inputs())
}

// Build makes the op that computes a formula of one result.
func (a Formula) Build(b ir.Builder) *ir.Value {
	return b.Value(Apply, a.Inputs(), ir.Index, ir.Named("map", ir.AffineMap(a.Map())))
}

// Evaluate returns the value of an expression. It builds an op only if that is no number and none of the inputs.
func Evaluate(b ir.Builder, e *affine.Expr, dims []slicing.Entry, symbols ...slicing.Entry) slicing.Entry {
	var a Formula
	named := func(entries []slicing.Entry, values *[]*ir.Value, name func(int) *affine.Expr) []*affine.Expr {
		return ir.Map(entries, func(entry slicing.Entry) *affine.Expr {
			if n, isKnown := entry.Known(); isKnown {
				return affine.Const(n)
			}
			return name(place(values, entry.Value))
		})
	}
	a.Results = []*affine.Expr{e.Replace(named(dims, &a.Dims, affine.Dim), named(symbols, &a.Symbols, affine.Sym))}
	a = a.Composed()
	if n, isNumber := a.Number(); isNumber {
		return slicing.Number(n)
	}
	return slicing.Given(slicing.OrFolded(a.Build(b)))
}

// Tidy returns what simplifies the maps of an affine op in place, as MLIR's folders do, or nil.
func Tidy(op *ir.Op) func() {
	switch {
	case op.Is("affine.for"):
		return tidyFor(op)
	case op.Is("affine.parallel"):
		return tidyParallel(op)
	case op.Is("affine.if"):
		return tidyIf(op)
	case op.Is(Apply, "affine.min", "affine.max"):
		return tidyNumbers(op)
	}
	return nil
}

func tidyFor(loop *ir.Op) func() {
	from, to := Lower.Simplified(Lower.Of(loop)), Upper.Simplified(Upper.Of(loop))
	isNew := func(b Bound, a Formula) bool { return !a.Map().Equal(b.Of(loop).Map()) }
	if !isNew(Lower, from) && !isNew(Upper, to) {
		return nil
	}
	return func() {
		if isNew(Lower, from) {
			Lower.Set(loop, from)
		}
		if isNew(Upper, to) {
			Upper.Set(loop, to)
		}
	}
}

func tidyParallel(loop *ir.Op) func() {
	oldFrom, _ := Lower.OfParallel(loop)
	oldTo, _ := Upper.OfParallel(loop)
	from, to := oldFrom.Composed(), oldTo.Composed()
	if from.Equal(oldFrom) && to.Equal(oldTo) {
		return nil
	}
	return func() {
		loop.SetAttr("lowerBoundsMap", ir.AffineMap(from.Map()))
		loop.SetAttr("upperBoundsMap", ir.AffineMap(to.Map()))
		loop.SetOperands(slices.Concat(from.Inputs(), to.Inputs())...)
	}
}

func tidyIf(op *ir.Op) func() {
	set := op.Attr("condition").AffineSet()
	old := New(set.Map, op.Operands())
	a := old
	if slices.ContainsFunc(op.Operands(), IsApplied) {
		a = a.Composed()
	}
	a = a.Canonical()
	if a.Equal(old) {
		return nil
	}
	return func() {
		op.SetAttr("condition", ir.AffineSet(affine.Set{Map: a.Map(), IsEquality: set.IsEquality}))
		op.SetOperands(a.Inputs()...)
	}
}

// tidyNumbers computes the results of a map that depend only on constants. The operands stay.
func tidyNumbers(op *ir.Op) func() {
	a := Of(op, "map")
	if op.Is(Apply) && a.Results[0].Kind < affine.Add {
		return nil
	}
	var numbers []int64
	folded := a.Each(func(e *affine.Expr) *affine.Expr {
		value, isNumber := a.Compute(e)
		if !isNumber {
			return e
		}
		numbers = append(numbers, value)
		return affine.Const(value)
	})
	switch {
	case len(numbers) < len(a.Results):
	case op.Is("affine.max"):
		folded.Results = Number(slices.Max(numbers)).Results
	default:
		folded.Results = Number(slices.Min(numbers)).Results
	}
	if folded.Equal(a) {
		return nil
	}
	return func() { op.SetAttr("map", ir.AffineMap(folded.Map())) }
}

// Compute returns the value of an expression whose inputs are all constants.
func (a Formula) Compute(e *affine.Expr) (int64, bool) {
	switch e.Kind {
	case affine.Constant:
		return e.Value, true
	case affine.Dimension:
		return numberOf(a.Dims[e.Value])
	case affine.Symbol:
		return numberOf(a.Symbols[e.Value])
	}
	x, hasX := a.Compute(e.Left)
	y, hasY := a.Compute(e.Right)
	result := affine.Binary(e.Kind, affine.Const(x), affine.Const(y))
	return result.Value, hasX && hasY && result.Kind == affine.Constant
}
