// Package llvm is MLIR's dialect of LLVM IR.
package llvm

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed llvm.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs: opspec.Dialect{Name: "llvm", Table: table},
	}
}
