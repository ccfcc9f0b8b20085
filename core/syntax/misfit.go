package syntax

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// misfits is what the parser knows of ops whose text is from another version of MLIR than their spec.
type misfits struct {
	// isDump makes an op in generic form that does not fit its spec an unknown one, and no fault.
	isDump bool
	// misfitAt has the fault of each custom form that did not fit, by its start. An op around it may be read again,
	// and would otherwise double the work at each level.
	misfitAt map[int]*ir.Error
	// mistake is the last fault that is one in every version.
	mistake *ir.Error
}

// refuseAt is failAt for a fault that no other version of MLIR explains.
func (p *Parser) refuseAt(offset int, format string, arguments ...any) {
	p.mistake = catch(func() { p.failAt(offset, format, arguments...) })
	panic(p.mistake)
}

// Refuse is [Parser.Reject] for such a fault.
func (p *Parser) Refuse(d *Draft, format string, arguments ...any) {
	p.mistake = catch(func() { p.Reject(d, format, arguments...) })
	panic(p.mistake)
}

// catch returns the fault in the text with which read fails, or nil.
func catch(read func()) (fault *ir.Error) {
	defer func() {
		failure := recover()
		if located, isFault := failure.(*ir.Error); isFault {
			fault = located
		} else if failure != nil {
			panic(failure)
		}
	}()
	read()
	return nil
}

// formOrUnknown reads an op by its form, or else as unknown syntax. If both fail, the fault is that of the form.
func (p *Parser) formOrUnknown(f *form, d *Draft) {
	fault := p.misfitAt[d.start]
	if fault == nil {
		fault = p.tryForm(f, d)
	}
	if fault == nil {
		return
	}
	*d = Draft{Def: ir.LookupWithProperties(d.Def.Name, nil), start: d.start, NamedResults: d.NamedResults}
	switch second := catch(func() { p.unknownOp(d) }); {
	case second == nil:
	case d.inRegion:
		panic(second)
	default:
		panic(fault)
	}
}

// tryForm returns nil if the op fits its form. Otherwise it goes back, and returns why not.
func (p *Parser) tryForm(f *form, d *Draft) *ir.Error {
	start, ops, locations := p.lexer, p.ops, len(p.locations)
	fault := catch(func() {
		f.read(p, d)
		p.checkEnd(d)
	})
	if fault == nil {
		return nil
	}
	if d.inRegion || fault == p.mistake {
		panic(fault)
	}
	for _, region := range d.Regions {
		for _, block := range region.Blocks() {
			block.Erase() // or its ops would stay among the users of outer values
		}
	}
	p.lexer, p.ops, p.locations = start, ops, p.locations[:locations]
	if p.misfitAt == nil {
		p.misfitAt = map[int]*ir.Error{}
	}
	p.misfitAt[d.start] = fault
	return fault
}

// checkEnd fails if a form has left some of the op's text, or has read parts that its spec does not have.
func (p *Parser) checkEnd(d *Draft) {
	isOver := p.startsLine() || p.atBoundary() || p.Foresees(p.atOp)
	if !isOver || p.At(":") || p.At("->") || p.At("{") {
		p.expected("the end of the op")
	}
	if d.NamedResults > 0 && d.NamedResults != len(d.Types) {
		p.Reject(d, "has %d results, but %d are named", len(d.Types), d.NamedResults)
	}
	if lack := d.lack(); lack != "" {
		p.Reject(d, "%s", lack)
	}
}

// lack says how the draft's operands, results and attributes are not those of its spec, or returns "".
func (d *Draft) lack() string {
	spec := opspec.OfDef(d.Def)
	switch {
	case !hasRoom(spec.Operands, len(d.Operands)):
		return "has the wrong number of operands"
	case !hasRoom(spec.Results, len(d.Types)):
		return "has the wrong number of results"
	}
	for i := range spec.Attrs {
		attr := &spec.Attrs[i]
		switch value := d.Attrs.Get(attr.Name); {
		case value == nil && attr.Required && !attr.Filled:
			return "needs the attribute '" + attr.Name + "'"
		case value != nil && !attr.Allows(value):
			return "has the wrong kind of attribute as '" + attr.Name + "'"
		}
	}
	return ""
}

// hasRoom reports whether some slots can hold so many values.
func hasRoom(slots []opspec.Slot, count int) bool {
	var arities [ir.Variadic + 1]int
	for i := range slots {
		arities[slots[i].Arity]++
	}
	extra := count - arities[ir.One]
	return extra >= 0 && (extra <= arities[ir.Optional] || arities[ir.Variadic] > 0)
}

// isGenericMisfit reports whether an op in generic form, of a name that has a spec, is to be an unknown one.
func (d *Draft) isGenericMisfit(isDump bool) bool {
	switch {
	case d.Attrs.Get(UndecodedAttr) != nil:
		return true
	case d.Attrs.Get(FormAttr) != nil:
		return !dialectNamed(d.Def.Dialect).Closed
	case !isDump || dialectNamed(d.Def.Dialect).Closed:
		return false
	}
	blank := ir.State{Def: d.Def, Attrs: d.Attrs, Types: d.Types, Successors: d.Successors}
	blank.Operands = make([]*ir.Value, len(d.Operands))
	blank.Regions = ir.Map(d.Regions, func(*ir.Region) *ir.Region { return &ir.Region{} })
	return opspec.HasParts(ir.NewOp(blank)) != nil
}
