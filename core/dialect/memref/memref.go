// Package memref is MLIR's dialect of buffers.
package memref

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed memref.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := []opspec.Op{
		alloc, alloca, allocaScope, realloc, dealloc, globalOp, getGlobal,
		load, store, copyOp, atomicUpdate, genericAtomicUpdate, prefetch, dmaStart, dmaWait,
		cast, spaceCast, assumeAlignment, reinterpretCast, view,
		subview, transpose, reshape, collapseShape, expandShape,
		dim, rank, alignedPointer, stridedMetadata,
	}
	ops = folding.Into(ops, "memref", laws())
	return dialect.Dialect{
		Specs: opspec.Dialect{
			Name: "memref", Table: table, Ops: ops, Custom: slicing.Directives, Materialize: arith.Materialize,
		},
		Syntax:    syntax.Dialect{OnceStandard: "alloc alloca dealloc load store dim view subview"},
		Canonical: canonical(),
	}
}

// called gives an op's result a name.
func called(name string) func(*ir.Op, int) string { return func(*ir.Op, int) string { return name } }
