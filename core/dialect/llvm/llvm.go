// Package llvm is MLIR's dialect of LLVM IR. It runs as on x86-64, over the memory of package interp.
package llvm

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed llvm.tsv
var table string

const aliased = `access_group alias_scope alias_scope_domain tbaa_root tbaa_tag tbaa_type_desc
	loop_annotation loop_vectorize loop_interleave loop_unroll loop_unroll_and_jam loop_licm loop_distribute
	loop_pipeline loop_peeled loop_unswitch di_basic_type di_common_block di_compile_unit di_composite_type
	di_derived_type di_file di_global_variable di_global_variable_expression di_imported_entity di_label
	di_lexical_block di_lexical_block_file di_local_variable di_module di_namespace di_null_type di_string_type
	di_subprogram di_subroutine_type`

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := slices.Concat(
		constantOps(), integerOps(), overflowOps(), floatOps(), compareOps(), castOps(), aggregateOps(),
		[]opspec.Op{elementPointer}, stackOps(), accessOps(), globalOps(), functionOps(), callOps(), branchOps(),
		vectorOps(), maskedOps(), matrixOps(), hintOps(),
	)
	ops = folding.Into(ops, "llvm", laws())
	return dialect.Dialect{
		Specs: opspec.Dialect{
			Name: "llvm", Table: table, Ops: ops, Custom: keywordDirectives, Materialize: materialize,
		},
		Syntax: syntax.Dialect{ParseType: parseType, Aliased: aliased},
	}
}

// hintOps only tell a compiler or a debugger something.
func hintOps() []opspec.Op {
	const silent = `llvm.fence llvm.intr.lifetime.start llvm.intr.lifetime.end llvm.intr.prefetch llvm.intr.dbg.value
		llvm.intr.dbg.declare llvm.intr.dbg.label llvm.intr.experimental.noalias.scope.decl llvm.intr.var.annotation`
	const transparent = `llvm.freeze llvm.intr.expect llvm.intr.expect.with.probability llvm.intr.ssa.copy
		llvm.intr.annotation llvm.intr.ptr.annotation llvm.intr.launder.invariant.group llvm.intr.strip.invariant.group`
	return slices.Concat(
		opspec.Family(silent, opspec.Op{Eval: doNothing}),
		opspec.Family(transparent, opspec.Op{Eval: passOn}),
	)
}

func locally(checks ...func(*ir.Op) error) []opspec.Check { return ir.Map(checks, opspec.Locally) }
