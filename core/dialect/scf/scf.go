// Package scf is MLIR's dialect of structured control flow.
package scf

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed scf.tsv
var table string

const yield = "scf.yield"

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := []opspec.Op{
		forOp, whileOp, ifOp, indexSwitch, executeRegion, parallelOp, reduceOp, forallOp, inParallelOp,
	}
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "scf", Table: table, Ops: ops, Materialize: arith.Materialize},
		Canonical: canonical(),
	}
}
