// Package arith is MLIR's dialect of arithmetic on scalars, and on the elements of vectors and tensors.
package arith

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed arith.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	singles := []opspec.Op{constant, selectOp, compareIntegers, compareFloats}
	ops := slices.Concat(singles, integerOps(), floatOps(), castOps())
	ops = folding.Into(ops, "arith", integerLaws(), bitLaws(), floatLaws(), castLaws(), choiceLaws())
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "arith", Complete: true, Table: table, Ops: ops, Materialize: Materialize},
		Canonical: canonical(),
		Syntax: syntax.Dialect{
			OnceStandard: `constant addf addi subf subi mulf muli divf negf remf cmpf cmpi select index_cast sitofp
				fptosi maxf minf trunci bitcast`,
		},
	}
}
