// Package affines is MLIR's dialect of loops and accesses with affine bounds and indices.
package affines

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed affine.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs: opspec.Dialect{Name: "affine", Table: table},
	}
}
