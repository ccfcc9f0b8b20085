package arith

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

const (
	pure      = ir.Pure
	commutes  = ir.Pure | ir.Commutative
	mayTrap   = ir.NoEffects
	twoValues = "$lhs `,` $rhs"
)

func integerOps() []opspec.Op {
	return []opspec.Op{
		wrapping("addi", commutes), wrapping("subi", pure), wrapping("muli", commutes), wrapping("shli", pure),
		onIntegers("andi", commutes|ir.Idempotent), onIntegers("ori", commutes|ir.Idempotent), onIntegers("xori", commutes),
		onIntegers("divsi", mayTrap), onIntegers("divui", mayTrap),
		onIntegers("ceildivsi", mayTrap), onIntegers("ceildivui", mayTrap), onIntegers("floordivsi", pure),
		onIntegers("remsi", pure), onIntegers("remui", pure), onIntegers("shrsi", pure), onIntegers("shrui", pure),
		onIntegers("maxsi", commutes), onIntegers("maxui", commutes),
		onIntegers("minsi", commutes), onIntegers("minui", commutes),
		extendedProduct("mulsi_extended"), extendedProduct("mului_extended"), extendedSum, compareIntegers,
	}
}

func onIntegers(name string, traits ir.Trait) opspec.Op {
	return opspec.Op{
		Name:     "arith." + name,
		Operands: opspec.Named("lhs: =result; rhs: =result"),
		Results:  opspec.Named("result: " + integers),
		Traits:   traits | ir.SameType | ir.InfersType,
		Format:   twoValues + " attr-dict `:` type($result)",
	}
}

// wrapping is an op on integers that may promise not to overflow.
func wrapping(name string, traits ir.Trait) opspec.Op {
	spec := onIntegers(name, traits)
	spec.Attrs = opspec.Attrs(overflowAttr)
	spec.Format = twoValues + overflowFormat + "attr-dict `:` type($result)"
	return spec
}

func extendedProduct(name string) opspec.Op {
	return opspec.Op{
		Name:     "arith." + name,
		Operands: opspec.Named("lhs: " + integers + "; rhs: =lhs"),
		Results:  opspec.Named("low: =lhs; high: =lhs"),
		Traits:   commutes | ir.InfersType | ir.NamedResults,
		Format:   twoValues + " attr-dict `:` type($lhs)",
	}
}

var extendedSum = opspec.Op{
	Name:     "arith.addui_extended",
	Operands: opspec.Named("lhs: =sum; rhs: =sum"),
	Results:  opspec.Named("sum: " + integers + "; overflow: =bool(sum)"),
	Traits:   commutes | ir.NamedResults,
	Format:   twoValues + " attr-dict `:` type($sum) `,` type($overflow)",
}

var compareIntegers = opspec.Op{
	Name:     "arith.cmpi",
	Operands: opspec.Named("lhs: " + integers + "; rhs: =lhs"),
	Results:  opspec.Named("result: =bool(lhs)"),
	Attrs:    opspec.Attrs("predicate: i64(eq,ne,slt,sle,sgt,sge,ult,ule,ugt,uge)"),
	Traits:   pure | ir.InfersType,
	Format:   "$predicate `,` " + twoValues + " attr-dict `:` type($lhs)",
}
