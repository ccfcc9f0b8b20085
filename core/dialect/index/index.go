// Package index is MLIR's dialect of arithmetic on indices.
package index

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed index.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	specs := folding.Into(ops(), "index", laws())
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "index", Table: table, Ops: specs, Materialize: materialize},
		Canonical: canonical(),
	}
}
