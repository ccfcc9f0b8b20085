// Package linalg is MLIR's dialect of structured linear algebra.
package linalg

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed linalg.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	namedOps := ir.Map(slices.Concat(elementwiseOps(), productOps()), named.spec)
	terseSpecs := ir.Map(terseOps(), terse.spec)
	ops := slices.Concat(namedOps, terseSpecs, packOps, []opspec.Op{generic(), index, yield, softmax})
	ops = folding.Into(ops, "linalg", laws())
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "linalg", Table: table, Ops: ops, Materialize: arith.Materialize},
		Canonical: canonical(),
	}
}
