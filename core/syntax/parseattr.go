package syntax

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Attr reads an attribute.
func (p *Parser) Attr() *ir.Attr {
	p.enter()
	defer p.leave()
	switch p.token.kind {
	case stringToken:
		value := p.Quoted()
		return ir.TypedString(value, p.optionalType())
	case intToken, floatToken:
		return p.numberAttr()
	case symbolToken:
		return p.symbolAttr()
	case hashToken:
		return p.dialectAttr()
	}
	switch word := p.token.text; word {
	case "-":
		return p.numberAttr()
	case "true", "false":
		return ir.Bool(p.next() == "true")
	case "unit":
		p.next()
		return ir.Unit
	case "[":
		var elems []*ir.Attr
		p.List("[", "]", func() { elems = append(elems, p.Attr()) })
		return ir.Array(elems...)
	case "{":
		return ir.Dict(p.Dict()...)
	case "dense":
		return p.denseAttr()
	case "array":
		return p.denseArray()
	case "loc":
		return p.locationAttr()
	case "dense_resource", "sparse", "opaque":
		text := p.next() + p.Bracketed()
		return ir.Opaque(text, p.optionalType())
	case "affine_map", "affine_set":
		return p.affineAttr()
	case "strided":
		return p.stridedAttr()
	case "distinct":
		return ir.Opaque(p.next()+p.Bracketed()+p.Bracketed(), nil)
	}
	if !p.atType() {
		p.expected("an attribute's value")
	}
	return ir.OfType(p.Type())
}

func (p *Parser) optionalType() *ir.Type {
	if p.Accept(":") {
		return p.Type()
	}
	return nil
}

// Dict reads {name = value, ...}.
func (p *Parser) Dict() ir.Attrs {
	if !p.At("{") {
		p.expected("'{'")
	}
	// Most ops of a program have one of a few dictionaries, so each spelling is parsed once and its entries are shared.
	start := p.token.start
	spelling := p.source[start:p.closing(start)]
	if dict, seen := p.dicts[spelling]; seen {
		p.seek(start + len(spelling))
		return dict
	}
	var entries []ir.NamedAttr
	expanded := p.expanded
	p.List("{", "}", func() {
		entry := ir.Named(p.name(), ir.Unit)
		if p.Accept("=") {
			entry.Value = p.Attr()
		}
		entries = append(entries, entry)
	})
	dict := ir.MakeAttrs(entries...)
	if len(dict) < len(entries) {
		p.refuseAt(start, "the key '%s' is there twice", repeatedName(entries))
	}
	if p.expanded == expanded {
		p.dicts[spelling] = dict
	}
	return dict
}

func repeatedName(entries []ir.NamedAttr) string {
	var seen ir.Set[string]
	return entries[slices.IndexFunc(entries, func(entry ir.NamedAttr) bool { return !seen.Add(entry.Name) })].Name
}

func (p *Parser) symbolAttr() *ir.Attr {
	root := p.SymbolName()
	var nested []string
	for strings.HasPrefix(p.source[p.token.start:], "::@") {
		p.Expect(":", ":")
		nested = append(nested, p.SymbolName())
	}
	return ir.Symbol(root, nested...)
}

func (p *Parser) numberAttr() *ir.Attr {
	start := p.token.start
	p.Accept("-")
	t := ir.I64
	if p.token.kind == floatToken {
		t = ir.F64
	} else if p.token.kind != intToken {
		p.expected("a number")
	}
	p.next()
	literal := p.source[start:p.previous]
	if p.Accept(":") {
		t = p.Type()
	}
	if !t.IsInt() && !t.IsFloat() && t != ir.Index {
		p.failAt(start, "a number cannot have the type %s", t)
	}
	if !t.HasValues() {
		return ir.Opaque(literal, t)
	}
	end := p.previous
	p.seek(start)
	bits := p.number(t)
	p.seek(end)
	return ir.Scalar(t, bits)
}

// number reads a literal of an integer, index or float type, and returns its bits.
func (p *Parser) number(t *ir.Type) uint64 {
	start := p.token.start
	if t == ir.I1 && (p.At("true") || p.At("false")) {
		return uint64(ir.Bool(p.next() == "true").Int())
	}
	negative := p.Accept("-")
	kind := p.token.kind
	if kind != intToken && kind != floatToken {
		p.expected("a number")
	}
	digits, isHex := strings.CutPrefix(p.next(), "0x")
	if t.IsFloat() && !isHex {
		value, _ := strconv.ParseFloat(digits, 64) // out of range it is infinite, as in MLIR
		if negative {
			value = math.Copysign(value, -1)
		}
		return t.FloatToBits(value)
	}
	if kind == floatToken {
		p.refuseAt(start, "expected an integer for the type %s", t)
	}
	base := 10
	if isHex {
		base = 16
	}
	magnitude, err := strconv.ParseUint(digits, base, max(1, t.Width()))
	if err != nil || negative && (t.IsUnsigned() || t.IsFloat() || magnitude > 1<<max(0, t.Width()-1)) {
		p.refuseAt(start, "this number does not fit the type %s", t)
	}
	if negative {
		return -magnitude
	}
	return magnitude
}

func (p *Parser) dialectAttr() *ir.Attr {
	start := p.token.start
	word := modernWord(p.next())
	hasBody := p.At("<") && p.token.start == p.previous
	if !hasBody && !strings.Contains(word, ".") {
		return p.useAlias(word, start).attr
	}
	attr := p.namedAttr(word, hasBody)
	if attr.Kind() == ir.OpaqueAttr && p.At(":") {
		return ir.Opaque(attr.Str(), p.optionalType())
	}
	return attr
}

// namedAttr reads the rest of a dialect's attribute, after its name.
func (p *Parser) namedAttr(word string, hasBody bool) *ir.Attr {
	prefix, name, _ := strings.Cut(word[1:], ".")
	dialect := dialectNamed(prefix)
	if parse := dialect.ParseAttrs[name]; parse != nil {
		return parse(p)
	}
	if enum := opspec.EnumNamed(word); enum != nil && hasBody {
		return p.enumAttr(word, enum)
	}
	if hasBody {
		word += p.Bracketed()
	}
	if dialect.Respell != nil {
		word = dialect.Respell(word)
	}
	return ir.Opaque(word, nil)
}

// Shape reads <4x?>, <> or <*>, and returns a tensor of that shape.
func (p *Parser) Shape() *ir.Type {
	p.Expect("<")
	shape := ir.Unranked(ir.None)
	if !p.Accept("*") {
		shape = ir.Tensor(ir.None, p.dimensions(false)...)
	}
	p.Expect(">")
	return shape
}
