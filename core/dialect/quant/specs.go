package quant

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	casts := opspec.Family("quant.qcast dcast scast", opspec.Op{
		Operands: opspec.Named("input"),
		Results:  opspec.Named("result"),
		Traits:   ir.Pure,
		Format:   "$input attr-dict `:` type($input) `to` type($result)",
	})
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: "quant", Ops: casts},
		Syntax: syntax.Dialect{ParseType: parseType},
	}
}

//go:embed quantfork.tsv
var forkTable string

// Fork returns quantfork, in which TensorFlow keeps the ops that MLIR has dropped.
func Fork() dialect.Dialect {
	return dialect.Dialect{Specs: opspec.Dialect{Name: "quantfork", Complete: true, Table: forkTable}}
}
