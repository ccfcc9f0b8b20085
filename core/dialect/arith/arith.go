// Package arith is MLIR's dialect of arithmetic on scalars, and on the elements of vectors and tensors.
package arith

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed arith.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := slices.Concat([]opspec.Op{constant, selectOp}, integerOps(), floatOps(), castOps())
	return dialect.Dialect{
		Specs: opspec.Dialect{Name: "arith", Complete: true, Table: table, Ops: ops, Materialize: materialize},
		Syntax: syntax.Dialect{
			OnceStandard: `constant addf addi subf subi mulf muli divf negf remf cmpf cmpi select index_cast sitofp fptosi
				maxf minf trunci bitcast`,
		},
	}
}

// The types and attributes that many ops share.
const (
	integers = "like(i1,int,index)"
	floats   = "like(float)"

	fastMathAttr = "fastmath: #arith.fastmath = #arith.fastmath<none>"
	overflowAttr = "overflowFlags: #arith.overflow = #arith.overflow<none>"

	fastMathFormat = " (`fastmath` `` $fastmath^)? "
	overflowFormat = " (`overflow` `` $overflowFlags^)? "
)
