package syntax

import "github.com/passlens/passlens/core/ir"

func (p *Parser) memRefType() *ir.Type {
	p.Expect("memref", "<")
	var shape []int64
	isRanked := !p.Accept("*")
	if isRanked {
		shape = p.dimensions(true)
	} else {
		p.times()
	}
	elem := p.Type()
	var layout, space *ir.Attr
	for p.Accept(",") {
		start := p.token.start
		switch attr := p.layoutOrSpace(); {
		case space == nil && !isLayout(attr):
			space = attr
		case layout == nil && space.Kind() == ir.OpaqueAttr:
			// Of two attributes of unknown dialects, the first is a layout.
			layout, space = space, attr
		case layout != nil || space != nil || !isRanked:
			p.failAt(start, "a memref has at most one layout, which needs a rank, and after it one memory space")
		case layoutRank(attr) != len(shape):
			p.failAt(start, "this layout is for %d dimensions, but the memref has %d", layoutRank(attr), len(shape))
		default:
			layout = attr
		}
	}
	p.Expect(">")
	if !isRanked {
		return ir.UnrankedMemRef(elem, space)
	}
	return ir.MemRef(elem, shape, layout, space)
}

// layoutOrSpace also reads the two spellings of a layout that MLIR had until 2020 and 2022.
func (p *Parser) layoutOrSpace() *ir.Attr {
	switch {
	case p.At("("):
		return ir.AffineMap(p.AffineMap())
	case p.AcceptAll("offset", ":"):
		offset := p.indexOrUnknown()
		p.Expect(",", "strides", ":")
		return ir.Strided(offset, p.strides())
	}
	return p.Attr()
}

func isLayout(attr *ir.Attr) bool {
	return attr.Kind() == ir.AffineMapAttr || attr.Kind() == ir.StridedAttr
}

func layoutRank(layout *ir.Attr) int { return layout.AffineMap().Dims + len(layout.Elems()) }

func (p *Parser) stridedAttr() *ir.Attr {
	p.Expect("strided", "<")
	offset, strides := int64(0), p.strides()
	if p.Accept(",") {
		p.Expect("offset", ":")
		offset = p.indexOrUnknown()
	}
	p.Expect(">")
	return ir.Strided(offset, strides)
}

func (p *Parser) strides() (strides []int64) {
	p.List("[", "]", func() { strides = append(strides, p.indexOrUnknown()) })
	return strides
}

func (p *Parser) indexOrUnknown() int64 {
	if p.Accept("?") {
		return ir.DynamicIndex
	}
	return p.Int()
}
