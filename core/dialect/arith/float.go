package arith

import (
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func floatOps() []opspec.Op {
	return []opspec.Op{
		onFloats("addf", commutes, func(a, b float64) float64 { return a + b }),
		onFloats("subf", pure, func(a, b float64) float64 { return a - b }),
		onFloats("mulf", commutes, func(a, b float64) float64 { return a * b }),
		onFloats("divf", pure, func(a, b float64) float64 { return a / b }),
		onFloats("remf", pure, math.Mod),
		onFloats("maximumf", commutes, func(a, b float64) float64 { return max(a, b) }),
		onFloats("minimumf", commutes, func(a, b float64) float64 { return min(a, b) }),
		onFloats("maxnumf", commutes, IgnoringNaN(math.Max)),
		onFloats("minnumf", commutes, IgnoringNaN(math.Min)),
		negate, compareFloats,
	}
}

// IgnoringNaN makes a choice between two floats take the other where one is NaN.
func IgnoringNaN(choose func(a, b float64) float64) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		switch {
		case math.IsNaN(a):
			return b
		case math.IsNaN(b):
			return a
		}
		return choose(a, b)
	}
}

// Floats computes on two floats, and rounds the result once.
func Floats(f func(a, b float64) float64) interp.ScalarFunc {
	return func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Float(t.Out, f(in[0].Float(), in[1].Float()))
		return nil
	}
}

func onFloats(name string, traits ir.Trait, compute func(a, b float64) float64) opspec.Op {
	return opspec.Op{
		Name:     "arith." + name,
		Operands: opspec.Named("lhs: =result; rhs: =result"),
		Results:  opspec.Named("result: " + floats),
		Attrs:    opspec.Attrs(fastMathAttr),
		Traits:   traits | ir.SameType | ir.InfersType,
		Format:   twoValues + fastMathFormat + "attr-dict `:` type($result)",
		Eval:     interp.Elementwise(Floats(compute)),
	}
}

var negate = opspec.Op{
	Name:     "arith.negf",
	Operands: opspec.Named("operand: =result"),
	Results:  opspec.Named("result: " + floats),
	Attrs:    opspec.Attrs(fastMathAttr),
	Traits:   pure | ir.SameType | ir.InfersType,
	Format:   "$operand" + fastMathFormat + "attr-dict `:` type($result)",
	Eval:     Converts(func(t interp.Types, v opspec.Value) opspec.Value { return interp.Float(t.Out, -v.Float()) }),
}

const floatPredicates = "false,oeq,ogt,oge,olt,ole,one,ord,ueq,ugt,uge,ult,ule,une,uno,true"

var compareFloats = opspec.Op{
	Name:     "arith.cmpf",
	Operands: opspec.Named("lhs: " + floats + "; rhs: =lhs"),
	Results:  opspec.Named("result: =bool(lhs)"),
	Attrs:    opspec.Attrs("predicate: i64(" + floatPredicates + "); " + fastMathAttr),
	Traits:   pure | ir.InfersType,
	Format:   "$predicate `,` " + twoValues + fastMathFormat + "attr-dict `:` type($lhs)",
	Eval:     interp.Elementwise(CompareFloats),
}

// CompareFloats computes an op whose attribute predicate is numbered as that of arith.cmpf.
func CompareFloats(op *ir.Op, _ interp.Types, in, out []opspec.Value) error {
	a, b := in[0].Float(), in[1].Float()
	nan := math.IsNaN(a) || math.IsNaN(b)
	answers := [...]bool{
		false, a == b, a > b, a >= b, a < b, a <= b, a != b && !nan, !nan,
		a == b || nan, a > b || nan, a >= b || nan, a < b || nan, a <= b || nan, a != b, nan, true,
	}
	out[0] = interp.Bool(answers[op.Attr("predicate").Int()])
	return nil
}
