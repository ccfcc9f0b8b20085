package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Type reads a type.
func (p *Parser) Type() *ir.Type {
	p.enter()
	defer p.leave()
	switch {
	case p.At("("):
		inputs := p.parenthesizedTypes()
		p.Expect("->")
		return ir.Function(inputs, p.ResultTypes())
	case p.token.kind != wordToken && p.token.kind != bangToken:
		p.expected("a type")
	}
	// Programs repeat a few types very often, so each spelling is parsed once.
	start, end := p.token.start, p.token.start+len(p.token.text)
	if p.byteAt(end) == '<' {
		end = p.closing(end)
	}
	spelling := p.source[start:end]
	if t := p.types[spelling]; t != nil && p.byteAt(p.skipSpace(end)) != '<' {
		p.seek(end)
		return t
	}
	expanded := p.expanded
	t := p.namedType()
	if p.previous == end && p.expanded == expanded {
		p.types[spelling] = t
	}
	return t
}

// Types reads one type or more, with commas between them.
func (p *Parser) Types() []*ir.Type {
	types := []*ir.Type{p.Type()}
	for p.Accept(",") {
		types = append(types, p.Type())
	}
	return types
}

// ResultTypes reads what follows an arrow: one type, or a list in parentheses.
func (p *Parser) ResultTypes() []*ir.Type {
	if p.At("(") {
		return p.parenthesizedTypes()
	}
	return []*ir.Type{p.Type()}
}

// Signature reads a function type without interning it.
func (p *Parser) Signature() (inputs, results []*ir.Type) {
	if p.token.kind == bangToken {
		if t := p.Type(); t.Kind() == ir.FunctionKind {
			return t.Inputs(), t.Results()
		}
		p.failAt(p.previous, "expected a function type")
	}
	inputs = p.parenthesizedTypes()
	p.Expect("->")
	return inputs, p.ResultTypes()
}

func (p *Parser) parenthesizedTypes() []*ir.Type { return p.typeList("(", ")") }

func (p *Parser) typeList(opening, closing string) (types []*ir.Type) {
	p.List(opening, closing, func() { types = append(types, p.Type()) })
	return types
}

func (p *Parser) namedType() *ir.Type {
	if p.token.kind == bangToken {
		return p.dialectType()
	}
	if t := scalarType(p.token.text); t != nil {
		p.next()
		return t
	}
	switch p.token.text {
	case "tensor":
		return p.tensorType()
	case "vector":
		return p.vectorType()
	case "memref":
		return p.memRefType()
	case "tuple":
		p.next()
		return ir.Tuple(p.typeList("<", ">")...)
	case "complex":
		p.Expect("complex", "<")
		part := p.Type()
		if !part.IsInt() && !part.IsFloat() {
			p.Failf("a complex number is made of integers or floats, not of %s", part)
		}
		p.Expect(">")
		return ir.ComplexType(part)
	}
	p.expected("a type")
	return nil
}

func scalarType(word string) *ir.Type {
	switch word {
	case "index":
		return ir.Index
	case "none":
		return ir.None
	case "token":
		return ir.OpaqueType("token")
	}
	sign, digits, _ := strings.Cut(word, "i")
	if width, err := strconv.ParseUint(digits, 10, 24); err == nil {
		switch sign {
		case "":
			return ir.IntType(int(width))
		case "s":
			return ir.SignedType(int(width))
		case "u":
			return ir.UnsignedType(int(width))
		}
	}
	return ir.FloatType(word)
}

func (p *Parser) atType() bool {
	switch p.token.text {
	case "(", "tensor", "vector", "memref", "tuple", "complex":
		return true
	}
	return p.token.kind == bangToken || p.AtWord() && scalarType(p.token.text) != nil
}

func (p *Parser) tensorType() *ir.Type {
	p.Expect("tensor", "<")
	if p.Accept("*") {
		p.times()
		elem := p.elementType()
		p.Expect(">")
		return ir.Unranked(elem)
	}
	shape := p.dimensions(true)
	elem := p.elementType()
	var encoding *ir.Attr
	if p.Accept(",") {
		encoding = p.Attr()
	}
	p.Expect(">")
	return ir.EncodedTensor(elem, shape, encoding)
}

func (p *Parser) vectorType() *ir.Type {
	p.Expect("vector", "<")
	shape := p.dimensions(true)
	scalable := make([]bool, len(shape))
	for p.Accept("[") {
		size := p.Int()
		p.Expect("]")
		p.times()
		rest := p.dimensions(true)
		shape = append(append(shape, size), rest...)
		scalable = append(append(scalable, true), make([]bool, len(rest))...)
	}
	elem := p.elementType()
	p.Expect(">")
	return ir.ScalableVector(elem, shape, scalable)
}

func (p *Parser) elementType() *ir.Type {
	start := p.token.start
	elem := p.Type()
	if elem.IsTensor() || elem.Kind() == ir.FunctionKind {
		p.failAt(start, "%s cannot be an element type", elem)
	}
	return elem
}

// dimensions reads 4x?x8, and the x that follows it if an element type is to come.
func (p *Parser) dimensions(beforeType bool) (shape []int64) {
	elements := int64(1)
	for p.token.kind == intToken || p.At("?") {
		size, start := ir.Dynamic, p.token.start
		if !p.Accept("?") {
			end := p.skip(start, digitBytes) // 0x4 is two dimensions, not a hex number
			var err error
			if size, err = strconv.ParseInt(p.source[start:end], 10, 64); err != nil || size > math.MaxInt64/elements {
				p.failAt(start, "this shape has too many elements")
			}
			elements *= max(size, 1)
			p.seek(end)
		}
		if shape = append(shape, size); len(shape) > MaxNesting {
			p.failAt(start, "this shape has more than %d dimensions, which is the limit", MaxNesting)
		}
		if !beforeType && p.At(">") {
			break
		}
		p.times()
	}
	return shape
}

// Length reads the `4 x` before the element of a dialect's array.
func (p *Parser) Length() int64 {
	start := p.token.start
	shape := p.dimensions(true)
	if len(shape) != 1 || shape[0] == ir.Dynamic {
		p.failAt(start, "expected one length, as in '4 x'")
	}
	return shape[0]
}

// AcceptEllipsis consumes `...` if it comes next.
func (p *Parser) AcceptEllipsis() bool {
	const ellipsis = "..."
	if !strings.HasPrefix(p.source[p.token.start:], ellipsis) {
		return false
	}
	p.seek(p.token.start + len(ellipsis))
	return true
}

// times consumes the x of a shape, which the lexer takes for the start of a word.
func (p *Parser) times() {
	if !strings.HasPrefix(p.token.text, "x") {
		p.expected("'x' in a shape")
	}
	p.seek(p.token.start + 1)
}

func (p *Parser) dialectType() *ir.Type {
	start := p.token.start
	word := modernWord(p.next())
	hasBody := p.At("<") && p.token.start == p.previous
	dialect, name, dotted := strings.Cut(word[1:], ".")
	if !dotted && !hasBody {
		return p.useAlias(word, start).typ
	}
	if parse := dialectNamed(dialect).ParseType; parse != nil && dotted {
		if t := parse(p, name); t != nil {
			return t
		}
		p.failAt(start, "unknown %s type: %s", dialect, name)
	}
	if hasBody {
		return p.opaqueType(word + p.Bracketed())
	}
	return ir.DialectType(strings.Clone(word[1:]))
}

// opaqueType gives texts that differ only in their spacing one type, which is spelt as the first of them.
func (p *Parser) opaqueType(text string) *ir.Type {
	key := ir.Unspaced(text)
	if p.opaques[key] == nil {
		p.opaques[key] = ir.OpaqueType(text)
	}
	return p.opaques[key]
}
