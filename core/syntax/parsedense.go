package syntax

import (
	"encoding/hex"
	"strings"
	"unsafe"

	"github.com/passlens/passlens/core/ir"
)

// denseAttr reads dense<...> : type. The type comes last but says how to read the elements, so it is read first.
func (p *Parser) denseAttr() *ir.Attr {
	start, stop := p.skipDense()
	p.Expect(":")
	typeStart := p.token.start
	return p.denseBetween(start, stop, p.Type(), typeStart)
}

// Elements reads dense<...> or the like, whose type the text gives elsewhere.
func (p *Parser) Elements(t *ir.Type) *ir.Attr {
	if !p.At("dense") {
		return ir.Opaque(p.Word()+p.Bracketed(), t)
	}
	start, stop := p.skipDense()
	return p.denseBetween(start, stop, t, start)
}

// skipDense passes over dense<...>, and returns where its brackets start and stop.
func (p *Parser) skipDense() (start, stop int) {
	p.next()
	if !p.At("<") {
		p.expected("'<'")
	}
	start = p.token.start
	p.seek(p.closing(start))
	return start, p.previous
}

// denseBetween reads the elements that were passed over, and comes back.
func (p *Parser) denseBetween(start, stop int, t *ir.Type, typeStart int) *ir.Attr {
	isNumber := t.Elem().Part().IsInt() || t.Elem().Part().IsFloat() || t.Elem() == ir.Index
	if t.Kind() == ir.OpaqueKind || t.Elem().IsVector() || isNumber && !t.Elem().HasValues() {
		return ir.Opaque("dense"+p.tidy(start, stop), t)
	}
	if !t.IsStatic() {
		p.refuseAt(typeStart, "dense elements need a type with a static shape, not %s", t)
	}
	end := p.previous
	p.seek(start + 1)
	var attr *ir.Attr
	if isNumber && p.token.kind == stringToken {
		attr = p.hexElements(t)
	} else if isNumber {
		attr = ir.DenseRaw(t, p.denseNumbers(t))
	} else {
		var values []string
		p.elements(t, func() { values = append(values, p.Quoted()) })
		attr = ir.DenseStrings(t, values...)
	}
	p.Expect(">")
	p.seek(end)
	return attr
}

func (p *Parser) denseNumbers(t *ir.Type) string {
	var raw []byte
	part := t.Elem().Part()
	p.elements(t, func() {
		if part == t.Elem() {
			raw = ir.AppendElement(raw, part, p.number(part))
			return
		}
		for _, before := range []string{"(", ","} {
			p.Expect(before)
			raw = ir.AppendElement(raw, part, p.number(part))
		}
		p.Expect(")")
	})
	return string(raw)
}

// elements reads nothing, one element for all, or lists nested as t's shape says.
func (p *Parser) elements(t *ir.Type, element func()) {
	var nest func(shape []int64)
	nest = func(shape []int64) {
		if len(shape) == 0 {
			element()
			return
		}
		start, count := p.token.start, int64(0)
		p.List("[", "]", func() { nest(shape[1:]); count++ })
		if count != shape[0] {
			p.refuseAt(start, "this list has %d elements, but %s calls for %d", count, t, shape[0])
		}
	}
	switch {
	case p.At("["):
		nest(t.Shape())
	case !p.At(">") || t.NumElements() > 0:
		element()
	}
}

func (p *Parser) hexElements(t *ir.Type) *ir.Attr {
	start := p.token.start
	digits, isHex := strings.CutPrefix(p.Quoted(), "0x")
	raw := make([]byte, len(digits)/2)
	_, err := hex.Decode(raw, unsafe.Slice(unsafe.StringData(digits), len(digits))) // it only reads them
	if !isHex || err != nil {
		p.failAt(start, `expected numbers, or their bytes as "0x..."`)
	}
	size, width := int64(len(raw)), int64(max(1, t.Elem().ByteWidth()))
	switch count := t.NumElements(); {
	case t.Elem() == ir.I1 && size == (count+7)/8:
		bits := make([]byte, count)
		for i := range bits {
			bits[i] = raw[i/8] >> (i % 8) & 1
		}
		return ir.DenseRaw(t, string(bits))
	case t.Elem() == ir.I1 && size == count:
		for i := range raw {
			raw[i] = min(raw[i], 1)
		}
		return ir.DenseBoolBytes(t, string(raw))
	case t.Elem() == ir.I1 && size == 1:
		return ir.DenseRaw(t, string([]byte{raw[0] & 1}))
	case t.Elem() == ir.I1 || size != width && (size%width != 0 || size/width != count):
		p.refuseAt(start, "%d bytes do not fit %s", size, t)
	}
	return ir.DenseOwning(t, raw)
}

func (p *Parser) denseArray() *ir.Attr {
	p.Expect("array", "<")
	elem := p.Type()
	if !elem.HasValues() || elem.Kind() == ir.ComplexKind {
		p.Failf("an array holds integers or floats, not %s", elem)
	}
	var raw []byte
	for more := p.Accept(":"); more; more = p.Accept(",") {
		raw = ir.AppendElement(raw, elem, p.number(elem))
	}
	p.Expect(">")
	return ir.DenseArrayRaw(elem, string(raw))
}
