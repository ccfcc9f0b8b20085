// Package vector is MLIR's dialect of vectors.
package vector

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed vector.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs: opspec.Dialect{Name: "vector", Table: table},
	}
}
