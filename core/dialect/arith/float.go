package arith

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func floatOps() []opspec.Op {
	return []opspec.Op{
		onFloats("addf", commutes), onFloats("subf", pure), onFloats("mulf", commutes), onFloats("divf", pure),
		onFloats("remf", pure), onFloats("maximumf", commutes), onFloats("minimumf", commutes),
		onFloats("maxnumf", commutes), onFloats("minnumf", commutes), negate, compareFloats,
	}
}

func onFloats(name string, traits ir.Trait) opspec.Op {
	return opspec.Op{
		Name:     "arith." + name,
		Operands: opspec.Named("lhs: =result; rhs: =result"),
		Results:  opspec.Named("result: " + floats),
		Attrs:    opspec.Attrs(fastMathAttr),
		Traits:   traits | ir.SameType | ir.InfersType,
		Format:   twoValues + fastMathFormat + "attr-dict `:` type($result)",
	}
}

var negate = opspec.Op{
	Name:     "arith.negf",
	Operands: opspec.Named("operand: =result"),
	Results:  opspec.Named("result: " + floats),
	Attrs:    opspec.Attrs(fastMathAttr),
	Traits:   pure | ir.SameType | ir.InfersType,
	Format:   "$operand" + fastMathFormat + "attr-dict `:` type($result)",
}

const floatPredicates = "false,oeq,ogt,oge,olt,ole,one,ord,ueq,ugt,uge,ult,ule,une,uno,true"

var compareFloats = opspec.Op{
	Name:     "arith.cmpf",
	Operands: opspec.Named("lhs: " + floats + "; rhs: =lhs"),
	Results:  opspec.Named("result: =bool(lhs)"),
	Attrs:    opspec.Attrs("predicate: i64(" + floatPredicates + "); " + fastMathAttr),
	Traits:   pure | ir.InfersType,
	Format:   "$predicate `,` " + twoValues + fastMathFormat + "attr-dict `:` type($lhs)",
}
