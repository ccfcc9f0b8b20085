// Package maths is MLIR's dialect of mathematical functions.
package maths

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed math.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: "math", Table: table, Ops: append(floatOps(), integerOps()...)},
		Syntax: syntax.Dialect{OnceStandard: "absf ceil floor exp log sqrt rsqrt tanh"},
	}
}
