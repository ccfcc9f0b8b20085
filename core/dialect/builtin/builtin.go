// Package builtin is MLIR's builtin dialect.
package builtin

import (
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/llvm"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: "builtin", Complete: true, Ops: []opspec.Op{module, unrealizedCast}},
		Syntax: syntax.Dialect{Closed: true, OnceStandard: "module"},
	}
}

var module = opspec.Op{
	Name:           ir.ModuleName,
	Regions:        opspec.Named("body"),
	Attrs:          opspec.Attrs("sym_name?: name; sym_visibility?: string"),
	Traits:         ir.IsolatedFromAbove | ir.SymbolTable | ir.GraphRegions | ir.NoTerminator,
	Format:         "($sym_name^)? attr-dict-with-keyword $body custom<OneBlock>",
	Custom:         opspec.Directives{"OneBlock": syntax.Implied(addFirstBlock)},
	DefaultDialect: "builtin",
	Verify:         opspec.Checks(opspec.Locally(checkModule)),
}

func addFirstBlock(_ *syntax.Parser, d *syntax.Draft) {
	if body := d.Regions[0]; body.Entry() == nil {
		body.AddBlock()
	}
}

func checkModule(op *ir.Op) error {
	if op.Body() == nil || len(op.Body().Args()) > 0 {
		return op.Errorf("needs one region of one block without arguments")
	}
	return nil
}

// Cast is the op that joins converted values to those that are not yet.
const Cast = "builtin.unrealized_conversion_cast"

var unrealizedCast = opspec.Op{
	Name:     Cast,
	Operands: opspec.Named("inputs..."),
	Results:  opspec.Named("outputs..."),
	Traits:   ir.Pure,
	Format:   "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
	Fold:     foldCast,
	Eval:     llvm.Convert,
	Cost:     opspec.Free,
	Verify: opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		return opspec.AtLeast(1).Check(op, "results", op.NumResults())
	})),
}

// foldCast drops a cast that changes no type, or that undoes the one before it.
func foldCast(op *ir.Op, _ []*ir.Attr) ([]opspec.Folded, error) {
	values := op.Operands()
	undoes := op.Operand(0).Def().Is(Cast) && slices.Equal(op.Operand(0).Def().Results(), values)
	if undoes && !slices.Equal(op.OperandTypes(), op.ResultTypes()) {
		values = op.Operand(0).Def().Operands()
	}
	if !slices.Equal(ir.TypesOf(values), op.ResultTypes()) {
		return nil, opspec.Declined("it changes types, and does not undo another cast")
	}
	return ir.Map(values, func(v *ir.Value) opspec.Folded { return opspec.Folded{Value: v} }), nil
}
