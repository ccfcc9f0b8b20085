// Package maths is MLIR's dialect of mathematical functions.
package maths

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed math.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := folding.Into(append(floatOps(), integerOps()...), "math", laws())
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: "math", Table: table, Ops: ops, Materialize: arith.Materialize},
		Syntax: syntax.Dialect{OnceStandard: "absf ceil floor exp log sqrt rsqrt tanh"},
	}
}
