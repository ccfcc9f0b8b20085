// Package memref is MLIR's dialect of buffers.
package memref

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed memref.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: "memref", Table: table},
		Syntax: syntax.Dialect{OnceStandard: "alloc alloca dealloc load store dim view subview"},
	}
}
