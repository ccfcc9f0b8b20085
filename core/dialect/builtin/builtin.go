// Package builtin is MLIR's builtin dialect.
package builtin

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Module is the name of the op that holds a program.
const Module = "builtin.module"

func init() {
	syntax.Register(syntax.Format{Parse: parseModule, Print: printModule, DefaultDialect: "builtin"}, Module)
	dialect.RegisterChecks(Module, dialect.Counts(dialect.Exactly(0), dialect.Exactly(0)), checkModule)
	syntax.Register(syntax.Declare(syntax.TypedOperands, syntax.Literal(" to "), resultTypes, syntax.Attributes),
		"builtin.unrealized_conversion_cast")
}

// NewModule returns an empty module that is in no block.
func NewModule() *ir.Op {
	module := ir.NewOp(ir.State{Def: ir.Lookup(Module)})
	module.AddRegion().AddBlock()
	return module
}

var resultTypes = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) { d.Types = p.Types() },
	Print: func(p *syntax.Printer, op *ir.Op) { p.Types(op.ResultTypes()) },
	Fits:  func(op *ir.Op) bool { return op.NumResults() > 0 },
}

func parseModule(p *syntax.Parser, d *syntax.Draft) {
	if p.AtSymbol() {
		d.Set(dialect.SymbolNameAttr, ir.String(p.SymbolName()))
	}
	if p.Accept("attributes") {
		d.SetAll(p.Dict())
	}
	if body := p.Region(d); body.Entry() == nil {
		body.AddBlock()
	}
}

func printModule(p *syntax.Printer, op *ir.Op) {
	if op.HasAttr(dialect.SymbolNameAttr) {
		p.Text(" ").Attr(ir.Symbol(dialect.SymbolName(op)))
	}
	p.KeywordAttrDict(op.Attrs(), dialect.SymbolNameAttr).Text(" ").Region(op.Region(0), syntax.WholeRegion)
}

func checkModule(_ *dialect.Verifier, op *ir.Op) error {
	if len(op.Regions()) != 1 || op.Body() == nil || len(op.Body().Args()) > 0 {
		return op.Errorf("needs one region of one block without arguments")
	}
	return nil
}
