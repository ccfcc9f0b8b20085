// Package loops has what the loops and conditionals of scf and affine share: pieces of their text, checks of their
// regions, and the ways to run them.
package loops

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// ParseArrow reads `-> i32`, `-> (i32, f32)` or nothing.
func ParseArrow(p *syntax.Parser) []*ir.Type {
	if !p.Accept("->") {
		return nil
	}
	return p.ResultTypes()
}

// PrintArrow writes op's result types as ParseArrow reads them, with parentheses only where they are needed.
func PrintArrow(p *syntax.Printer, op *ir.Op) {
	if op.NumResults() > 0 {
		p.Text(" -> ").Text(string(ir.AppendResultTypes(nil, op.ResultTypes())))
	}
}

// PrintEnclosedArrow is PrintArrow with parentheses also around a single type.
func PrintEnclosedArrow(p *syntax.Printer, op *ir.Op) {
	if op.NumResults() > 0 {
		p.Text(" -> (").Types(op.ResultTypes()).Text(")")
	}
}

// Arrow and EnclosedArrow are an op's result types as parts of a format.
var (
	Arrow         = syntax.Part{Parse: parseResults, Print: PrintArrow}
	EnclosedArrow = syntax.Part{Parse: parseResults, Print: PrintEnclosedArrow}
)

func parseResults(p *syntax.Parser, d *syntax.Draft) { d.Types = ParseArrow(p) }

// ParseOperands reads `(%a, %b)`.
func ParseOperands(p *syntax.Parser) (refs []syntax.Ref) {
	p.List("(", ")", func() { refs = append(refs, p.Operand()) })
	return refs
}

// ParseCounters reads `(%i, %j)` as the arguments of a body.
func ParseCounters(p *syntax.Parser) (counters []syntax.Arg) {
	p.List("(", ")", func() { counters = append(counters, p.UntypedArg(ir.Index)) })
	return counters
}

// Assignments are `(%argument = %operand, ...)`, whose types the text gives later.
type Assignments struct {
	arguments []syntax.Arg
	operands  []syntax.Ref
}

// ParseAssignments reads them.
func ParseAssignments(p *syntax.Parser) (a Assignments) {
	p.List("(", ")", func() {
		a.arguments = append(a.arguments, p.UntypedArg(nil))
		p.Expect("=")
		a.operands = append(a.operands, p.Operand())
	})
	return a
}

// Bind gives the operands to a slot, and returns the arguments.
func (a Assignments) Bind(p *syntax.Parser, d *syntax.Draft, slot string, types []*ir.Type) []syntax.Arg {
	if len(types) != len(a.operands) {
		p.Reject(d, "carries %d values, but has %d types for them", len(a.operands), len(types))
	}
	d.Bind(slot, a.operands...)
	d.SetTypes(slot, types...)
	for i, t := range types {
		a.arguments[i].Type = t
	}
	return a.arguments
}

// ParseCarried reads `keyword(%argument = %operand) -> (type)` or nothing. The op's results get those types.
func ParseCarried(p *syntax.Parser, d *syntax.Draft, keyword, slot string) []syntax.Arg {
	if !p.Accept(keyword) {
		return nil
	}
	assignments := ParseAssignments(p)
	d.Types = ParseArrow(p)
	return assignments.Bind(p, d, slot, d.Types)
}

// PrintAssignments writes a prefix and the assignments to the last arguments of op's body, if there are any.
func PrintAssignments(p *syntax.Printer, op *ir.Op, prefix, slot string) *syntax.Printer {
	carried := CarriedBy(op, slot)
	if len(carried) == 0 {
		return p
	}
	p.Text(prefix).Text("(")
	for i, c := range carried {
		p.Comma(i).Value(c.Argument).Text(" = ").Value(c.First)
	}
	return p.Text(")")
}

// BindIndexes gives operands of type index to a slot.
func BindIndexes(d *syntax.Draft, slot string, refs ...syntax.Ref) {
	d.Bind(slot, refs...)
	for range refs {
		d.SetTypes(slot, ir.Index)
	}
}

// PrintBody writes a region without its arguments. The terminator is left out if the op has no results.
func PrintBody(p *syntax.Printer, region *ir.Region) *syntax.Printer {
	style := syntax.HideArgs
	if region.Parent().NumResults() == 0 {
		style |= syntax.HideTerminator
	}
	return p.Text(" ").Region(region, style)
}

// Branches is `{...} else {...}` for an op whose regions end in a terminator that may be left out.
func Branches(terminator string) syntax.Part {
	parse := func(p *syntax.Parser, d *syntax.Draft) {
		p.Terminate(d, p.Region(d), terminator)
		if p.Accept("else") {
			p.Terminate(d, p.Region(d), terminator)
		} else {
			d.Regions = append(d.Regions, &ir.Region{})
		}
	}
	show := func(p *syntax.Printer, op *ir.Op) {
		PrintBody(p, op.Region(0))
		if op.Region(1).Entry() != nil {
			PrintBody(p.Text(" else"), op.Region(1))
		}
	}
	return syntax.Part{Parse: parse, Print: show}
}
