package syntax

import "github.com/passlens/passlens/core/ir"

// deferredLocation is a loc(...) that is read once the whole file has been, since its aliases may be defined at the end.
type deferredLocation struct {
	start    int
	op       *ir.Op
	argument *ir.Value
}

// skipLocation passes over an optional loc(...), and returns where it starts, or 0.
func (p *Parser) skipLocation() int {
	start := p.token.start
	if !p.Accept("loc") {
		return 0
	}
	if !p.At("(") {
		p.expected("'('")
	}
	p.seek(p.closing(p.token.start))
	return start
}

// shareLocation gives other ops the location of the op that was read last.
func (p *Parser) shareLocation(from *ir.Op, to ...*ir.Op) {
	last := len(p.locations) - 1
	for _, op := range to {
		if op == nil {
			continue
		}
		if op.SetLoc(from.Loc()); last >= 0 && p.locations[last].op == from {
			p.locations = append(p.locations, deferredLocation{start: p.locations[last].start, op: op})
		}
	}
}

func (p *Parser) resolveLocations(locations []deferredLocation) {
	for _, deferred := range locations {
		p.seek(deferred.start)
		if attr := p.locationAttr(); deferred.op != nil {
			deferred.op.SetLoc(ir.Loc{Pos: deferred.op.Loc().Pos, Attr: attr})
		} else {
			deferred.argument.SetLoc(attr)
		}
	}
	p.seek(len(p.source))
}

func (p *Parser) locationAttr() *ir.Attr {
	p.Expect("loc", "(")
	location := p.location()
	p.Expect(")")
	return location
}

func (p *Parser) location() *ir.Attr {
	p.enter()
	defer p.leave()
	start := p.token.start
	switch {
	case p.token.kind == hashToken:
		location := p.dialectAttr()
		if location.Kind() != ir.LocationAttr {
			p.failAt(start, "expected a location")
		}
		return location
	case p.Accept("unknown"):
		return ir.Location(ir.PlainLocation, "unknown")
	case p.Accept("callsite"):
		p.Expect("(")
		callee := p.location()
		p.Expect("at")
		caller := p.location()
		p.Expect(")")
		return ir.Location(ir.CallSiteLocation, "", callee, caller)
	case p.Accept("fused"):
		return p.fusedLocation()
	case p.token.kind != stringToken:
		p.expected("a location")
	}
	name := p.Quoted()
	if p.At(":") {
		for p.At(":") || p.At("to") || p.token.kind == intToken {
			p.next()
		}
		return ir.Location(ir.PlainLocation, p.tidy(start, p.previous))
	}
	if !p.Accept("(") {
		return ir.Location(ir.NamedLocation, name)
	}
	child := p.location()
	p.Expect(")")
	return ir.Location(ir.NamedLocation, name, child)
}

func (p *Parser) fusedLocation() *ir.Attr {
	metadata := ""
	if p.Accept("<") {
		metadata = p.Attr().String()
		p.Expect(">")
	}
	var parts []*ir.Attr
	p.List("[", "]", func() { parts = append(parts, p.location()) })
	return ir.Location(ir.FusedLocation, metadata, parts...)
}
