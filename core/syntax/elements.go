package syntax

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// run is one slot of an op's operands or results, or all of them.
type run struct {
	index    int
	arity    ir.Arity
	isResult bool
}

const all = -1

var wholeList = run{index: all, arity: ir.Variadic}

func runNamed(spec *opspec.Op, name string) (r run, found bool) {
	if i := opspec.SlotIndex(spec.Operands, name); i >= 0 {
		return run{i, spec.Operands[i].Arity, false}, true
	}
	if i := opspec.SlotIndex(spec.Results, name); i >= 0 {
		return run{i, spec.Results[i].Arity, true}, true
	}
	return run{}, false
}

func (r run) span(op *ir.Op) (start, end int) {
	switch {
	case r.index == all && r.isResult:
		return 0, op.NumResults()
	case r.index == all:
		return 0, op.NumOperands()
	case r.isResult:
		return op.ResultRun(r.index)
	}
	return op.OperandRun(r.index)
}

func (r run) value(op *ir.Op, i int) *ir.Value {
	if r.isResult {
		return op.Result(i)
	}
	return op.Operand(i)
}

func (r run) isPresent(op *ir.Op) bool {
	start, end := r.span(op)
	return start < end
}

func (r run) types(op *ir.Op) (types []*ir.Type) {
	for i, end := r.span(op); i < end; i++ {
		types = append(types, r.value(op, i).Type())
	}
	return types
}

func operandsElement(r run) element {
	parse := func(p *Parser, d *Draft) {
		switch {
		case r.arity == ir.Variadic:
			d.bind(r.index, p.Operands()...)
		case r.arity == ir.One || p.AtOperand():
			d.bind(r.index, p.Operand())
		}
	}
	show := func(p *Printer, op *ir.Op) {
		start, end := r.span(op)
		for i := start; i < end; i++ {
			p.Comma(i - start).Value(op.Operand(i))
		}
	}
	return element{Part: Part{Parse: parse, Print: show, Starts: (*Parser).atOwnOperand}, present: r.isPresent}
}

// atOwnOperand tells an operand that may be left out from the result of the next op. MLIR prints ops whose text may
// end before one, though it cannot read them again.
func (p *Parser) atOwnOperand() bool {
	return p.AtOperand() && (!p.startsLine() || !p.Foresees(p.atOp))
}

// AtType reports whether a type comes next.
func (p *Parser) AtType() bool { return p.Foresees(func() bool { return p.Type() != nil }) }

func typesElement(r run) element {
	parse := func(p *Parser, d *Draft) {
		count, isCounted := d.count(r)
		switch {
		case r.arity == ir.One:
			d.setTypes(r, p.Type())
		case isCounted && count == 0, !isCounted && !p.AtType():
			d.setTypes(r)
		case isCounted:
			d.setTypes(r, p.typesUpTo(count)...)
		case r.arity == ir.Optional:
			d.setTypes(r, p.Type())
		default:
			d.setTypes(r, p.Types()...)
		}
	}
	return element{present: r.isPresent, skip: func(d *Draft) { d.setTypes(r) }, Part: Part{
		Parse:  parse,
		Print:  func(p *Printer, op *ir.Op) { p.Types(r.types(op)) },
		Starts: (*Parser).AtType,
	}}
}

// typesUpTo leaves the comma after the last type that is wanted.
func (p *Parser) typesUpTo(count int) []*ir.Type {
	types := ir.Types(p.Type())
	for len(types) < count && p.Accept(",") {
		types = append(types, p.Type())
	}
	return types
}

func functionalElement(inputs, results run) element {
	parse := func(p *Parser, d *Draft) {
		from, to := p.Signature()
		d.setTypes(inputs, from...)
		d.setTypes(results, to...)
	}
	show := func(p *Printer, op *ir.Op) {
		p.Text("(").Types(inputs.types(op)).Text(") -> ")
		p.text = ir.AppendResultTypes(p.text, results.types(op))
	}
	return element{Part: Part{Parse: parse, Print: show}}
}

func (f *form) dictionary(withKeyword bool) Part {
	opening := " {"
	if withKeyword {
		opening = " attributes {"
	}
	parse := func(p *Parser, d *Draft) {
		if !withKeyword || p.Accept("attributes") {
			p.AttrDict(d)
		}
	}
	show := func(p *Printer, op *ir.Op) {
		p.entries(opening, op.Attrs(), "}", func(name string) bool { return !f.hides(ir.Named(name, op.Attr(name))) })
	}
	return Part{Parse: parse, Print: show}
}

// regionsElement is region number first, or for a run all from there on.
func (f *form) regionsElement(first int, arity ir.Arity) element {
	terminator := f.spec.Terminator
	parseOne := func(p *Parser, d *Draft) {
		if region := p.Region(d); terminator != "" {
			p.Terminate(d, region, terminator)
		}
		// The text may give a later region first.
		if last := len(d.Regions) - 1; arity == ir.One && first < last {
			d.Regions = slices.Insert(d.Regions[:last:last], first, d.Regions[last])
		}
	}
	parse := func(p *Parser, d *Draft) {
		for more := arity == ir.One || p.At("{"); more; more = arity == ir.Variadic && p.Accept(",") {
			parseOne(p, d)
		}
	}
	show := func(p *Printer, op *ir.Op) {
		regions := op.Regions()[first:]
		if arity == ir.One {
			regions = regions[:1]
		}
		for i, region := range regions {
			p.Comma(i).Region(region, TerminatorStyle(region))
		}
	}
	return element{
		Part:    Part{Parse: parse, Print: show, Starts: func(p *Parser) bool { return p.At("{") }},
		present: func(op *ir.Op) bool { return first < len(op.Regions()) && op.Region(first).Entry() != nil },
		skip: func(d *Draft) {
			if arity == ir.One {
				d.Regions = append(d.Regions, &ir.Region{})
			}
		},
	}
}

// TerminatorStyle hides a terminator that the parser would put back.
func TerminatorStyle(region *ir.Region) RegionStyle {
	if region.Entry() == nil {
		return WholeRegion
	}
	last := region.Entry().Last()
	if last.Is(opspec.Of(region.Parent()).Terminator) && last.NumOperands() == 0 && len(last.Attrs()) == 0 {
		return HideTerminator
	}
	return WholeRegion
}

func successorsElement(first int, arity ir.Arity) element {
	parse := func(p *Parser, d *Draft) {
		for more := true; more; more = arity == ir.Variadic && p.Accept(",") {
			d.Successors = append(d.Successors, p.Successor())
		}
	}
	show := func(p *Printer, op *ir.Op) {
		successors := op.Successors()[first:]
		if arity == ir.One {
			successors = successors[:1]
		}
		for i, successor := range successors {
			p.Comma(i).Successor(successor)
		}
	}
	return element{Part: Part{Parse: parse, Print: show}}
}
