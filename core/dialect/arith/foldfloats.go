package arith

import (
	"math"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func floatLaws() folding.Laws {
	compute := folding.Compute()
	same := left("min(x, x) = max(x, x) = x").If(folding.SameOperands)
	neutral := func(says string, x float64) folding.Law { return left(says).IfRight(folding.IsFloat(x)) }
	return folding.Laws{
		"negf": {folding.UndoesTwin(), compute},
		"addf": {neutral("x + -0.0 = x", math.Copysign(0, -1)), addsPlusZero().If(varies), compute},
		"subf": {neutral("x - 0.0 = x", 0), compute},
		"mulf": {neutral("x * 1.0 = x", 1), compute},
		"divf": {neutral("x / 1.0 = x", 1), compute},
		"remf": {compute},

		"maximumf":        {same, neutral("max(x, -inf) = x", math.Inf(-1)), compute},
		"minimumf":        {same, neutral("min(x, inf) = x", math.Inf(1)), compute},
		"maxnumf minnumf": {same, neutral("a NaN is passed over", math.NaN()), compute},
	}
}

func varies(q query) bool { return q.Constants[0] == nil }

// addsPlusZero never folds. It answers the question that everybody asks first.
func addsPlusZero() folding.Law {
	return folding.Law{Says: "not x + 0.0", Try: func(query) ([]opspec.Folded, error) {
		return nil, opspec.Declined("x + 0.0 is not x if x is -0.0; only x + -0.0 always is")
	}}.IfRight(folding.IsFloat(0))
}

func castLaws() folding.Laws {
	compute, exactly := folding.Compute(), folding.Compute(isExact)
	return folding.Laws{
		"extui extsi": {folding.SkipsTwin(), compute},
		"trunci":      {narrowedBack(extui, extsi), narrowedFurther(extui, extsi), folding.SkipsTwin(), compute},
		"extf":        {folding.ToValue("widening undoes narrowing, under contract", widenedBack), exactly},
		"truncf":      {narrowedBack(extf), narrowedFurther(extf), exactly},
		"fptosi":      {folding.Compute(fitsInteger(true))},
		"fptoui":      {folding.Compute(fitsInteger(false))},

		"bitcast": {folding.ChangesNothing(), compute},

		"sitofp uitofp index_cast index_castui": {compute},
	}
}

func widthOf(v *ir.Value) int { return v.Type().Elem().Width() }

func narrowedBack(widenings ...string) folding.Law {
	return folding.ToValue("narrowing undoes widening", func(q query) *ir.Value {
		return q.From(0, widenings...).Operand(0)
	})
}

func narrowedFurther(widenings ...string) folding.Law {
	return folding.InPlace("narrowing needs no widening before it", func(q query) func() {
		if source := q.From(0, widenings...).Operand(0); source != nil && widthOf(source) > widthOf(q.Result(0)) {
			return func() { q.SetOperand(0, source) }
		}
		return nil
	})
}

func widenedBack(q query) *ir.Value {
	contracts := func(op *ir.Op) bool {
		return hasFlag(op.Attr(fastMathAttr), "contract") || hasFlag(op.Attr(fastMathAttr), "fast")
	}
	if narrowing := q.From(0, "arith.truncf"); contracts(narrowing) && contracts(q.Op) {
		return narrowing.Operand(0)
	}
	return nil
}

func isExact(_ interp.Types, in, out []opspec.Value) string {
	if x, y := in[0].Float(), out[0].Float(); x != y && !(math.IsNaN(x) && math.IsNaN(y)) {
		return "the type of the result cannot hold the constant exactly"
	}
	return ""
}

func fitsInteger(signed bool) folding.Guard {
	return func(t interp.Types, in, _ []opspec.Value) string {
		low, end := integerRange(t.Out, signed)
		if whole := math.Trunc(in[0].Float()); low <= whole && whole < end {
			return ""
		}
		return "the constant is beyond the range of the result, which gives poison"
	}
}

// integerRange returns the least integer of a type, and the one after its greatest.
func integerRange(t *ir.Type, signed bool) (low, end float64) {
	count := math.Ldexp(1, t.Width())
	if signed {
		return -count / 2, count / 2
	}
	return 0, count
}
