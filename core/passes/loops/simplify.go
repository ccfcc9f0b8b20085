package loops

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// simplifyMaps does what MLIR's folders do to an affine op, but leaves the op in its place.
func simplifyMaps(op *ir.Op) {
	switch {
	case op.Is(affineFor):
		for _, b := range []bound{lower, upper} {
			if simpler := b.simplified(b.of(op)); !simpler.asMap().Equal(b.of(op).asMap()) {
				b.set(op, simpler)
			}
		}
	case op.Is(affineParallel):
		from, _ := lower.ofParallel(op)
		to, _ := upper.ofParallel(op)
		from, to = from.composed(), to.composed()
		op.SetAttr("lowerBoundsMap", ir.AffineMap(from.asMap()))
		op.SetAttr("upperBoundsMap", ir.AffineMap(to.asMap()))
		setOperands(op, slices.Concat(from.inputs(), to.inputs()))
	case op.Is(affineIf):
		set := op.Attr("condition").AffineSet()
		a := applying(set.Map, op.Operands())
		if slices.ContainsFunc(op.Operands(), isApplied) {
			a = a.composed()
		}
		a = a.canonical()
		op.SetAttr("condition", ir.AffineSet(affine.Set{Map: a.asMap(), IsEquality: set.IsEquality}))
		setOperands(op, a.inputs())
	case op.Is(affineApply, "affine.min", "affine.max"):
		foldNumbers(op)
	case plainAccess(op) != "" && !op.Is("affine.vector_load", "affine.vector_store"):
		skipCasts(op)
	}
}

// skipCasts gives an op the buffers that it works on as they were before a cast.
func skipCasts(op *ir.Op) {
	for i, operand := range op.Operands() {
		isStored := i == 0 && op.Is("affine.store")
		if cast := operand.Def(); cast.Is("memref.cast") && cast.Operand(0).Type().HasRank() && !isStored {
			op.SetOperand(i, cast.Operand(0))
		}
	}
}

func setOperands(op *ir.Op, operands []*ir.Value) {
	if !slices.Equal(op.Operands(), operands) {
		op.SetOperands(operands...)
	}
}

// foldNumbers computes the results of a map that depend only on constants. The operands stay.
func foldNumbers(op *ir.Op) {
	a := mapOf(op, "map")
	if op.Is(affineApply) && a.results[0].Kind < affine.Add {
		return
	}
	var numbers []int64
	folded := a.each(func(e *affine.Expr) *affine.Expr {
		value, isNumber := a.compute(e)
		if !isNumber {
			return e
		}
		numbers = append(numbers, value)
		return affine.Const(value)
	})
	switch {
	case len(numbers) < len(a.results):
	case op.Is("affine.max"):
		folded.results = number(slices.Max(numbers)).results
	default:
		folded.results = number(slices.Min(numbers)).results
	}
	op.SetAttr("map", ir.AffineMap(folded.asMap()))
}

// compute returns the value of an expression whose inputs are all constants.
func (a applied) compute(e *affine.Expr) (int64, bool) {
	switch e.Kind {
	case affine.Constant:
		return e.Value, true
	case affine.Dimension:
		return numberOf(a.dims[e.Value])
	case affine.Symbol:
		return numberOf(a.symbols[e.Value])
	}
	x, hasX := a.compute(e.Left)
	y, hasY := a.compute(e.Right)
	result := affine.Binary(e.Kind, affine.Const(x), affine.Const(y))
	return result.Value, hasX && hasY && result.Kind == affine.Constant
}

// foldConstantLoads replaces the loads of known elements of constant globals.
func foldConstantLoads(c *pass.Context, ops []*ir.Op) {
	tables := map[*ir.Op]*analysis.Symbols{}
	for _, op := range ops {
		if !op.Is("affine.load") || !op.Input("memref").Def().Is("memref.get_global") {
			continue
		}
		module := ir.SymbolTableOf(op)
		if tables[module] == nil {
			tables[module] = analysis.SymbolsOf(module)
		}
		global := tables[module].Resolve(op.Input("memref").Def().Attr("name"))
		element := elementAt(global.Attr("initial_value"), mapOf(op, "map"))
		if element != nil && global.HasAttr("constant") {
			c.Rewrite("fold a load from a constant", op)
			op.Replace(before(op).constant(element))
		}
	}
}

// elementAt returns nil unless the subscripts are numbers, or do not matter.
func elementAt(elements *ir.Attr, subscript applied) *ir.Attr {
	if elements.Kind() != ir.DenseAttr {
		return nil
	}
	if elements.IsSplat() {
		return elements.At(0)
	}
	position := int64(0)
	for axis, index := range subscript.results {
		size := elements.Type().Dim(axis)
		if index.Kind != affine.Constant || index.Value < 0 || index.Value >= size {
			return nil
		}
		position = position*size + index.Value
	}
	return elements.At(int(position))
}
