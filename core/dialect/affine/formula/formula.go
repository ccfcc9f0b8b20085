// Package formula computes with affine maps whose inputs are values, as the ops of the affine dialect hold them.
package formula

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Apply is the op that computes a formula.
const Apply = "affine.apply"

// Formula is the results of an affine map, with the values that are its dimensions and symbols.
type Formula struct {
	Results       []*affine.Expr
	Dims, Symbols []*ir.Value
}

// New returns a map applied to some values, of which the dimensions come first.
func New(m affine.Map, inputs []*ir.Value) Formula {
	return Formula{m.Results, slices.Clip(inputs[:m.Dims]), slices.Clip(inputs[m.Dims:m.Inputs()])}
}

// Of returns the map of an op whose last operands are its inputs, such as a load.
func Of(op *ir.Op, attr string) Formula {
	m := op.Attr(attr).AffineMap()
	return New(m, op.Operands()[op.NumOperands()-m.Inputs():])
}

// Number returns the formula that is a number.
func Number(value int64) Formula { return Formula{Results: []*affine.Expr{affine.Const(value)}} }

// Shifted returns a value plus a number.
func Shifted(value *ir.Value, by int64) Formula {
	return Formula{Results: []*affine.Expr{affine.Dim(0).Plus(affine.Const(by))}, Dims: ir.Values(value)}
}

// Map returns the formula without its values.
func (a Formula) Map() affine.Map {
	return affine.Map{Dims: len(a.Dims), Symbols: len(a.Symbols), Results: a.Results}
}

// Inputs returns the dimensions and then the symbols.
func (a Formula) Inputs() []*ir.Value { return slices.Concat(a.Dims, a.Symbols) }

// Number returns the one result, if that is a number.
func (a Formula) Number() (int64, bool) {
	return a.Results[0].Value, len(a.Results) == 1 && a.Results[0].Kind == affine.Constant
}

// Each returns the formula with each result changed.
func (a Formula) Each(change func(*affine.Expr) *affine.Expr) Formula {
	return Formula{ir.Map(a.Results, change), a.Dims, a.Symbols}
}

// rebuilt returns the results over new inputs: dim and symbol give what stands for each old one, and add to those.
func (a Formula) rebuilt(dim, symbol func(to *Formula, position int) *affine.Expr) (to Formula) {
	var dims, symbols []*affine.Expr
	for i := range a.Dims {
		dims = append(dims, dim(&to, i))
	}
	for i := range a.Symbols {
		symbols = append(symbols, symbol(&to, i))
	}
	to.Results = ir.Map(a.Results, func(e *affine.Expr) *affine.Expr { return e.Replace(dims, symbols) })
	return to
}

// Adopt adds the inputs of another map, and returns the results of that in terms of a.
func (a *Formula) Adopt(other Formula) []*affine.Expr {
	dim := func(_ *Formula, i int) *affine.Expr { return affine.Dim(len(a.Dims) + i) }
	symbol := func(_ *Formula, i int) *affine.Expr { return affine.Sym(len(a.Symbols) + i) }
	results := other.rebuilt(dim, symbol).Results
	a.Dims, a.Symbols = slices.Concat(a.Dims, other.Dims), slices.Concat(a.Symbols, other.Symbols)
	return results
}

func place(list *[]*ir.Value, value *ir.Value) int {
	if !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
	return slices.Index(*list, value)
}

func (a Formula) uses(kind affine.Kind, position int) bool {
	return slices.ContainsFunc(a.Results, func(e *affine.Expr) bool { return e.Uses(kind, position) })
}

// Canonical makes symbols of the dimensions that can be, puts in constants, and drops unused and repeated inputs.
func (a Formula) Canonical() Formula {
	symbols := a.Symbols
	promoted := a.rebuilt(func(to *Formula, i int) *affine.Expr {
		if isSymbol(a.Dims[i]) {
			symbols = append(slices.Clip(symbols), a.Dims[i])
			return affine.Sym(len(symbols) - 1)
		}
		return affine.Dim(place(&to.Dims, a.Dims[i]))
	}, func(_ *Formula, i int) *affine.Expr { return affine.Sym(i) })
	promoted.Symbols = symbols
	return promoted.rebuilt(func(to *Formula, i int) *affine.Expr {
		if !promoted.uses(affine.Dimension, i) {
			return affine.Const(0)
		}
		return affine.Dim(place(&to.Dims, promoted.Dims[i]))
	}, func(to *Formula, i int) *affine.Expr {
		if value, isNumber := numberOf(symbols[i]); isNumber || !promoted.uses(affine.Symbol, i) {
			return affine.Const(value)
		}
		return affine.Sym(place(&to.Symbols, symbols[i]))
	})
}

// IsApplied reports whether a value is the result of a formula.
func IsApplied(v *ir.Value) bool { return v.Def().Is(Apply) }

// Composed takes in the maps of the affine.apply ops that give its inputs, and simplifies.
func (a Formula) Composed() Formula {
	for slices.ContainsFunc(a.Inputs(), IsApplied) {
		at := slices.IndexFunc(a.Inputs(), IsApplied)
		value := a.Inputs()[at]
		inner := a.Adopt(Of(value.Def(), "map").Canonical())[0]
		a = a.substituted(value, inner)
	}
	a = a.Canonical()
	a.Results = a.Map().Simplified().Results
	return a
}

// substituted puts an expression in the place of an input, which it drops.
func (a Formula) substituted(value *ir.Value, by *affine.Expr) Formula {
	keep := func(list []*ir.Value, i int, name func(int) *affine.Expr) *affine.Expr {
		if list[i] == value {
			return by
		}
		return name(i)
	}
	a.Results = a.rebuilt(
		func(_ *Formula, i int) *affine.Expr { return keep(a.Dims, i, affine.Dim) },
		func(_ *Formula, i int) *affine.Expr { return keep(a.Symbols, i, affine.Sym) }).Results
	renumber := func(list *[]*ir.Value, input *ir.Value, name func(int) *affine.Expr) *affine.Expr {
		if input == value {
			return affine.Const(0)
		}
		return name(place(list, input))
	}
	return a.rebuilt(
		func(to *Formula, i int) *affine.Expr { return renumber(&to.Dims, a.Dims[i], affine.Dim) },
		func(to *Formula, i int) *affine.Expr { return renumber(&to.Symbols, a.Symbols[i], affine.Sym) })
}

// isSymbol reports whether a value stays the same in all the affine loops around its uses.
func isSymbol(v *ir.Value) bool {
	def := v.Def()
	switch {
	case v.Block().Parent().Has(ir.IsolatedFromAbove), def.Has(ir.ConstantLike):
		return true
	case def == nil || len(def.Regions()) > 0 || opspec.EffectsOf(def) != 0:
		return false
	}
	return !slices.ContainsFunc(def.Operands(), func(operand *ir.Value) bool { return !isSymbol(operand) })
}

func numberOf(v *ir.Value) (int64, bool) { return slicing.Given(v).Known() }
