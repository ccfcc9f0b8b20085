// Package llvm is MLIR's dialect of LLVM IR. It runs as on x86-64, over the memory of package interp.
package llvm

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed llvm.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := slices.Concat(
		constantOps(), integerOps(), overflowOps(), floatOps(), compareOps(), castOps(), aggregateOps(),
		[]opspec.Op{elementPointer}, stackOps(), accessOps(), globalOps(), functionOps(), callOps(), branchOps(),
		vectorOps(), maskedOps(), matrixOps(), hintOps(),
	)
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: "llvm", Table: table, Ops: ops, Custom: keywordDirectives},
		Syntax: syntax.Dialect{ParseType: parseType},
	}
}

// hintOps only tell a compiler or a debugger something.
func hintOps() []opspec.Op {
	const silent = `llvm.fence llvm.intr.lifetime.start llvm.intr.lifetime.end llvm.intr.prefetch llvm.intr.dbg.value
		llvm.intr.dbg.declare llvm.intr.dbg.label llvm.intr.experimental.noalias.scope.decl llvm.intr.var.annotation`
	const transparent = `llvm.freeze llvm.intr.expect llvm.intr.expect.with.probability llvm.intr.ssa.copy
		llvm.intr.annotation llvm.intr.ptr.annotation llvm.intr.launder.invariant.group llvm.intr.strip.invariant.group`
	return append(opspec.Family(silent, opspec.Op{Eval: doNothing}), opspec.Family(transparent, opspec.Op{Eval: passOn})...)
}

func locally(checks ...func(*ir.Op) error) []opspec.Check { return ir.Map(checks, opspec.Locally) }
