// Package tensors is MLIR's dialect of making and reshaping tensors.
package tensors

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed tensor.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := slices.Concat(elementOps, shapeOps, sliceOps, gatherOps)
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "tensor", Table: table, Ops: ops, Fold: fold, Materialize: materialize},
		Canonical: canonical(),
	}
}
