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
		Canonical: canonical(),
	}
}

var branch = opspec.Op{
	Name:   Branch,
	Passes: opspec.PassesRuns("destOperands"),
	Eval: func(c *opspec.Call) error {
		c.Next, c.Passed = c.Op.Successors()[0], c.In
		return nil
	},
}

var condBranch = opspec.Op{
	Name:   CondBranch,
	Passes: passedByCondition(),
	Eval: opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		ifTrue, ifFalse := op.Successors()[0], op.Successors()[1]
		start, middle := op.InputRange("trueDestOperands")
		return func(c *opspec.Call) error {
			if c.In[0].Bits != 0 {
				c.Next, c.Passed = ifTrue, c.In[start:middle]
			} else {
				c.Next, c.Passed = ifFalse, c.In[middle:]
			}
			return nil
		}, nil
	}),
}

func passedByCondition() *opspec.Passing {
	passing := opspec.PassesRuns("trueDestOperands", "falseDestOperands")
	passing.Taken = func(_ *ir.Op, condition *ir.Attr) int { return 1 - int(condition.Int()) }
	return passing
}

var assert = opspec.Op{
	Name: "cf.assert",
	Eval: func(c *opspec.Call) error {
		if c.In[0].Bits == 0 {
			return fmt.Errorf("fails: %s", c.Op.Attr("msg").Str())
		}
		return nil
	},
}
