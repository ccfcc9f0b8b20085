// Package ub is MLIR's dialect of undefined behaviour.
package ub

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

//go:embed ub.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs: opspec.Dialect{Name: "ub", Table: table, Ops: []opspec.Op{poison}, Materialize: materialize},
	}
}

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	return b.Op(poison.Name, nil, ir.Types(t), ir.Named("value", value))
}
