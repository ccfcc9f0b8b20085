// Package linalg is MLIR's dialect of structured linear algebra.
package linalg

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed linalg.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs: opspec.Dialect{Name: "linalg", Table: table},
	}
}
