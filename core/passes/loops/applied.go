package loops

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// applied is the results of an affine map, with the values that are its dimensions and symbols.
type applied struct {
	results       []*affine.Expr
	dims, symbols []*ir.Value
}

func applying(m affine.Map, inputs []*ir.Value) applied {
	return applied{m.Results, slices.Clip(inputs[:m.Dims]), slices.Clip(inputs[m.Dims:m.Inputs()])}
}

// mapOf returns the map of an op whose last operands are its inputs, such as a load.
func mapOf(op *ir.Op, attr string) applied {
	m := op.Attr(attr).AffineMap()
	return applying(m, op.Operands()[op.NumOperands()-m.Inputs():])
}

func number(value int64) applied { return applied{results: []*affine.Expr{affine.Const(value)}} }

// shifted returns a value plus a number.
func shifted(value *ir.Value, by int64) applied {
	return applied{results: []*affine.Expr{affine.Dim(0).Plus(affine.Const(by))}, dims: ir.Values(value)}
}

func (a applied) asMap() affine.Map {
	return affine.Map{Dims: len(a.dims), Symbols: len(a.symbols), Results: a.results}
}

func (a applied) inputs() []*ir.Value { return slices.Concat(a.dims, a.symbols) }

// number returns the one result, if that is a number.
func (a applied) number() (int64, bool) {
	return a.results[0].Value, len(a.results) == 1 && a.results[0].Kind == affine.Constant
}

func (a applied) each(change func(*affine.Expr) *affine.Expr) applied {
	return applied{ir.Map(a.results, change), a.dims, a.symbols}
}

// rebuilt returns the results over new inputs: dim and symbol give what stands for each old one, and add to those.
func (a applied) rebuilt(dim, symbol func(to *applied, position int) *affine.Expr) (to applied) {
	var dims, symbols []*affine.Expr
	for i := range a.dims {
		dims = append(dims, dim(&to, i))
	}
	for i := range a.symbols {
		symbols = append(symbols, symbol(&to, i))
	}
	to.results = ir.Map(a.results, func(e *affine.Expr) *affine.Expr { return e.Replace(dims, symbols) })
	return to
}

// adopt adds the inputs of another map, and returns the results of that in terms of a.
func (a *applied) adopt(other applied) []*affine.Expr {
	dim := func(_ *applied, i int) *affine.Expr { return affine.Dim(len(a.dims) + i) }
	symbol := func(_ *applied, i int) *affine.Expr { return affine.Sym(len(a.symbols) + i) }
	results := other.rebuilt(dim, symbol).results
	a.dims, a.symbols = slices.Concat(a.dims, other.dims), slices.Concat(a.symbols, other.symbols)
	return results
}

func place(list *[]*ir.Value, value *ir.Value) int {
	if !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
	return slices.Index(*list, value)
}

func (a applied) uses(kind affine.Kind, position int) bool {
	return slices.ContainsFunc(a.results, func(e *affine.Expr) bool { return e.Uses(kind, position) })
}

// canonical makes symbols of the dimensions that can be, puts in constants, and drops unused and repeated inputs.
func (a applied) canonical() applied {
	symbols := a.symbols
	promoted := a.rebuilt(func(to *applied, i int) *affine.Expr {
		if isSymbol(a.dims[i]) {
			symbols = append(slices.Clip(symbols), a.dims[i])
			return affine.Sym(len(symbols) - 1)
		}
		return affine.Dim(place(&to.dims, a.dims[i]))
	}, func(_ *applied, i int) *affine.Expr { return affine.Sym(i) })
	promoted.symbols = symbols
	return promoted.rebuilt(func(to *applied, i int) *affine.Expr {
		if !promoted.uses(affine.Dimension, i) {
			return affine.Const(0)
		}
		return affine.Dim(place(&to.dims, promoted.dims[i]))
	}, func(to *applied, i int) *affine.Expr {
		if value, isNumber := numberOf(symbols[i]); isNumber || !promoted.uses(affine.Symbol, i) {
			return affine.Const(value)
		}
		return affine.Sym(place(&to.symbols, symbols[i]))
	})
}

func isApplied(v *ir.Value) bool { return v.Def().Is(affineApply) }

// composed takes in the maps of the affine.apply ops that give its inputs, and simplifies.
func (a applied) composed() applied {
	for slices.ContainsFunc(a.inputs(), isApplied) {
		at := slices.IndexFunc(a.inputs(), isApplied)
		value := a.inputs()[at]
		inner := a.adopt(mapOf(value.Def(), "map").canonical())[0]
		a = a.substituted(value, inner)
	}
	a = a.canonical()
	a.results = a.asMap().Simplified().Results
	return a
}

// substituted puts an expression in the place of an input, which it drops.
func (a applied) substituted(value *ir.Value, by *affine.Expr) applied {
	keep := func(list []*ir.Value, i int, name func(int) *affine.Expr) *affine.Expr {
		if list[i] == value {
			return by
		}
		return name(i)
	}
	a.results = a.rebuilt(
		func(_ *applied, i int) *affine.Expr { return keep(a.dims, i, affine.Dim) },
		func(_ *applied, i int) *affine.Expr { return keep(a.symbols, i, affine.Sym) }).results
	renumber := func(list *[]*ir.Value, input *ir.Value, name func(int) *affine.Expr) *affine.Expr {
		if input == value {
			return affine.Const(0)
		}
		return name(place(list, input))
	}
	return a.rebuilt(
		func(to *applied, i int) *affine.Expr { return renumber(&to.dims, a.dims[i], affine.Dim) },
		func(to *applied, i int) *affine.Expr { return renumber(&to.symbols, a.symbols[i], affine.Sym) })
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
