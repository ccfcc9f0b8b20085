// Package tosa is MLIR's dialect of the Tensor Operator Set Architecture.
package tosa

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed tosa.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := slices.Concat(
		elementwiseOps(), layoutOps, reduceOps(), networkOps, poolOps, scaleOps, imageOps, controlOps, variableOps,
	)
	ops = folding.Into(ops, "tosa", laws())
	return dialect.Dialect{
		Specs: opspec.Dialect{Name: "tosa", Table: table, Ops: ops, Materialize: materialize},
	}
}
