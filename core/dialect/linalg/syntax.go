package linalg

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// parseOperands reads `ins(%a : type) outs(%b : type)`, of which each half may be missing. It returns all their types.
func parseOperands(p *syntax.Parser, d *syntax.Draft) (inputs, outputs []*ir.Type) {
	inputs, outputs = parseHalf(p, d, "ins"), parseHalf(p, d, "outs")
	if d.Def.Has(ir.OperandSegments) {
		d.Set(ir.OperandSegmentsAttr, ir.Segments(len(inputs), len(outputs)))
	}
	return inputs, outputs
}

func parseHalf(p *syntax.Parser, d *syntax.Draft, keyword string) []*ir.Type {
	if !p.Accept(keyword) {
		return nil
	}
	p.Expect("(")
	refs, types := p.TypedOperands(d)
	p.Expect(")")
	for i, ref := range refs {
		d.AddOperands(types[i], ref)
	}
	return types
}

func printOperands(p *syntax.Printer, op *ir.Op, inputs int) {
	operands := op.Operands()
	if inputs > 0 {
		p.Text(" ins(").TypedValues(operands[:inputs]).Text(")")
	}
	if inputs < len(operands) {
		p.Text(" outs(").TypedValues(operands[inputs:]).Text(")")
	}
}

func parseResults(p *syntax.Parser, d *syntax.Draft) {
	if p.Accept("->") {
		d.Types = p.ResultTypes()
	}
}

func printResults(p *syntax.Printer, op *ir.Op) {
	switch types := op.ResultTypes(); {
	case len(types) == 1:
		p.Text(" -> ").Type(types[0])
	case len(types) > 1:
		p.Text(" -> (").Types(types).Text(")")
	}
}

// withForm gives a spec a custom form that is one part.
func withForm(spec opspec.Op, form syntax.Part) opspec.Op {
	spec.Format, spec.Custom = "custom<Form>", opspec.Directives{"Form": form}
	return spec
}

var yield = opspec.Op{
	Name:   "linalg.yield",
	Format: "($values^)? attr-dict custom<Types>",
	Verify: opspec.Checks(opspec.Locally(insideStructured)),
	Custom: opspec.Directives{"Types": syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) {
			if len(d.Operands) > 0 {
				p.Expect(":")
				d.SetTypes("values", p.Types()...)
			}
		},
		Print: func(p *syntax.Printer, op *ir.Op) {
			if op.NumOperands() > 0 {
				p.Text(" : ").Types(op.OperandTypes())
			}
		},
	}},
}
