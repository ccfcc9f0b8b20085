package affines

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	formulas "github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

func laws() folding.Laws {
	computes := folding.ToConstant("a map of constants gives a constant", constantResult)
	picks := folding.ToValue("a map that only picks an input gives that", pickedInput)
	tidies := folding.InPlace("its maps can be simplified", func(q folding.Query) func() { return formulas.Tidy(q.Op) })
	return folding.Laws{
		"apply":          {picks, computes},
		"min max":        {computes, picks, tidies},
		"for":            {tidies, {Says: "a loop without turns gives what it starts with", Try: withoutTurns}},
		"if parallel":    {tidies},
		"load":           {memref.LooksThroughCasts(), folding.ToConstant("a constant's elements are known", loaded)},
		"store prefetch": {memref.LooksThroughCasts()},
	}
}

func constantResult(q folding.Query) *ir.Attr {
	m := q.Attr("map").AffineMap()
	known := func(first, count int, unknown func(int) *affine.Expr) (exprs []*affine.Expr) {
		for i, constant := range q.Constants[first : first+count] {
			exprs = append(exprs, unknown(i))
			if constant.Kind() == ir.IntAttr {
				exprs[i] = affine.Const(constant.Int())
			}
		}
		return exprs
	}
	dims, symbols := known(0, m.Dims, affine.Dim), known(m.Dims, m.Symbols, affine.Sym)
	numbers := make([]int64, len(m.Results))
	for i, e := range m.Results {
		result := e.Replace(dims, symbols)
		if result.Kind != affine.Constant {
			return nil
		}
		numbers[i] = result.Value
	}
	if q.Is(maxOp.Name) {
		return ir.Int(ir.Index, slices.Max(numbers))
	}
	return ir.Int(ir.Index, slices.Min(numbers))
}

func pickedInput(q folding.Query) *ir.Value {
	switch f := formulas.Of(q.Op, "map"); {
	case len(f.Results) > 1:
	case f.Results[0].Kind == affine.Dimension && q.Is(formulas.Apply):
		return f.Dims[f.Results[0].Value]
	case f.Results[0].Kind == affine.Symbol:
		return f.Symbols[f.Results[0].Value]
	}
	return nil
}

func withoutTurns(q folding.Query) ([]opspec.Folded, error) {
	start, hasStart := formulas.Lower.Of(q.Op).Number()
	end, hasEnd := formulas.Upper.Of(q.Op).Number()
	if !hasStart || !hasEnd || start < end {
		return nil, nil
	}
	return ir.Map(q.Inputs("inits"), func(v *ir.Value) opspec.Folded { return opspec.Folded{Value: v} }), nil
}

func loaded(q folding.Query) *ir.Attr {
	indexes := ir.Map(formulas.Of(q.Op, "map").Results, func(e *affine.Expr) slicing.Entry {
		if e.Kind != affine.Constant {
			return slicing.Number(-1)
		}
		return slicing.Number(e.Value)
	})
	return slicing.ElementAt(memref.ConstantContents(q.Input("memref")), indexes)
}

func canonical() []rewrite.Pattern {
	const name = "take in the maps of the inputs"
	return []rewrite.Pattern{
		rewrite.On(name, compose, formulas.Apply),
		rewrite.On(name, compose, minOp.Name, maxOp.Name, load.Name, store.Name, vectorLoad.Name, vectorStore.Name),
	}
}

func compose(r *rewrite.Rewriter, op *ir.Op) bool {
	old := formulas.Of(op, "map")
	simpler := old.Composed().Canonical().WithinLoops()
	if simpler.Equal(old) {
		return r.Decline("its map is as simple as it gets, and no input comes from an affine.apply")
	}
	others := op.Operands()[:op.NumOperands()-len(old.Inputs())]
	op.SetAttr("map", ir.AffineMap(simpler.Map()))
	op.SetOperands(append(others, simpler.Inputs()...)...)
	return true
}
