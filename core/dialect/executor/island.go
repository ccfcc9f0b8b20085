package executor

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// IslandSyntax is the form of an op that holds others, has controls as operands, and gives its outputs and a control:
// `(%controls) keyword "op"(...)` for one op, and otherwise `(%controls) {...}`. TFLite's control_node shares it.
func IslandSyntax(keyword, yield string, control *ir.Type) syntax.Part {
	parse := func(p *syntax.Parser, d *syntax.Draft) {
		if p.Accept("(") {
			d.AddOperands(control, p.Operands()...)
			p.Expect(")")
		}
		if p.Accept(keyword) {
			wrapped := p.WrappedOp(d)
			p.Terminate(d, d.Regions[0], yield, wrapped.Results()...)
		} else {
			p.Terminate(d, p.Region(d), yield)
		}
		d.Types = append(d.Regions[0].Entry().Last().OperandTypes(), control)
		p.AttrDict(d)
	}
	print := func(p *syntax.Printer, op *ir.Op) {
		if op.NumOperands() > 0 {
			p.Text("(").Values(op.Operands()).Text(")")
		}
		// The short form has room for one location only.
		wrapped := onlyOp(op)
		if wrapped != nil && len(op.Attrs()) == 0 && op.Loc().Same(wrapped.Loc()) && op.Loc().Same(wrapped.Next().Loc()) {
			p.Text(" ").Text(keyword).Text(" ").WrappedOp(wrapped)
		} else {
			p.Text(" ").Region(op.Region(0), syntax.WholeRegion).AttrDict(op.Attrs())
		}
	}
	return syntax.Part{Parse: parse, Print: print}
}

func parseGraph(p *syntax.Parser, d *syntax.Draft) {
	body := p.Region(d)
	if body.Branches() {
		p.Reject(d, "needs a single block")
	}
	p.Terminate(d, body, Fetch)
	d.Types = ir.TypesOf(DataOperands(body.Entry().Last()))
}

func printGraph(p *syntax.Printer, op *ir.Op) {
	p.Text(" ").Region(op.Region(0), syntax.WholeRegion)
}
