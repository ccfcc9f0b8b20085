// Package cf is MLIR's dialect of branches between blocks.
package cf

import (
	_ "embed"
	"fmt"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// The ops.
const (
	Branch     = "cf.br"
	CondBranch = "cf.cond_br"
	Switch     = "cf.switch"
)

//go:embed cf.tsv
var table string

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := []opspec.Op{branch, condBranch, switchOp, assert}
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "cf", Complete: true, Table: table, Ops: ops},
		Syntax:    syntax.Dialect{OnceStandard: "br cond_br assert"},
		Canonical: canonical,
	}
}

var branch = opspec.Op{
	Name:       Branch,
	Operands:   opspec.Named("passed..."),
	Successors: opspec.Named("target"),
	Traits:     ir.Pure | ir.Terminator,
	Format:     "$target (`(` $passed^ `:` type($passed) `)`)? attr-dict",
	Passes:     opspec.PassesRuns("passed"),
	Eval:       func(c *opspec.Call) error { return c.Branch(0) },
}

var condBranch = opspec.Op{
	Name:       CondBranch,
	Operands:   opspec.Named("condition: i1; if_true...; if_false..."),
	Successors: opspec.Named("true_target; false_target"),
	Traits:     ir.Pure | ir.Terminator | ir.OperandSegments,
	Format: "$condition `,` $true_target (`(` $if_true^ `:` type($if_true) `)`)? `,` " +
		"$false_target (`(` $if_false^ `:` type($if_false) `)`)? attr-dict",
	Passes: opspec.PassesRuns("if_true", "if_false"),
	Eval: func(c *opspec.Call) error {
		if c.Input("condition").Bits != 0 {
			return c.Branch(0)
		}
		return c.Branch(1)
	},
}

var assert = opspec.Op{
	Name:     "cf.assert",
	Operands: opspec.Named("condition: i1"),
	Attrs:    opspec.Attrs("msg: string"),
	Format:   "$condition `,` $msg attr-dict",
	Eval: func(c *opspec.Call) error {
		if c.Input("condition").Bits == 0 {
			return fmt.Errorf("fails: %s", c.Op.Attr("msg").Str())
		}
		return nil
	},
}
