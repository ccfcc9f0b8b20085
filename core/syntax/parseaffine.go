package syntax

import (
	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
)

var affineOperators = map[string]affine.Kind{
	"*": affine.Mul, "mod": affine.Mod, "floordiv": affine.FloorDiv, "ceildiv": affine.CeilDiv,
}

// AffineExpr reads an expression, in which name reads each dimension and symbol.
func (p *Parser) AffineExpr(name func() *affine.Expr) *affine.Expr {
	sum := p.affineProduct(name)
	for p.At("+") || p.At("-") {
		subtracts := p.next() == "-"
		term := p.affineProduct(name)
		if subtracts {
			term = term.Negated()
		}
		sum = p.withinDepth(sum.Plus(term))
	}
	return sum
}

func (p *Parser) affineProduct(name func() *affine.Expr) *affine.Expr {
	product := p.affineFactor(name)
	for affineOperators[p.token.text] != 0 {
		start := p.token.start
		operator := affineOperators[p.next()]
		factor := p.affineFactor(name)
		if factor.HasDimension() && (operator != affine.Mul || product.HasDimension()) {
			p.failAt(start, "this expression is not affine: it needs a constant or a symbol on the right")
		}
		product = p.withinDepth(affine.Binary(operator, product, factor))
	}
	return product
}

func (p *Parser) withinDepth(e *affine.Expr) *affine.Expr {
	if e.Depth() > MaxNesting {
		p.Failf("this expression has more than %d operators in a row, which is the limit", MaxNesting)
	}
	return e
}

func (p *Parser) affineFactor(name func() *affine.Expr) *affine.Expr {
	p.enter()
	defer p.leave()
	switch {
	case p.Accept("-"):
		return p.affineFactor(name).Negated()
	case p.Accept("("):
		inner := p.AffineExpr(name)
		p.Expect(")")
		return inner
	case p.token.kind == intToken:
		start, value := p.token.start, p.Int()
		if value < 0 {
			p.failAt(start, "this number is too large for an index")
		}
		return affine.Const(value)
	}
	return name()
}

// affineDomain reads (i, j)[n], and returns a map without results and what reads those names.
func (p *Parser) affineDomain() (domain affine.Map, name func() *affine.Expr) {
	names := map[string]*affine.Expr{}
	declare := func(meaning func(int) *affine.Expr, count *int) func() {
		return func() {
			if names[p.token.text] != nil {
				p.Failf("'%s' is declared twice", p.token.text)
			}
			names[p.Word()] = meaning(*count)
			*count++
		}
	}
	p.List("(", ")", declare(affine.Dim, &domain.Dims))
	if p.At("[") {
		p.List("[", "]", declare(affine.Sym, &domain.Symbols))
	}
	return domain, func() *affine.Expr {
		if names[p.token.text] == nil {
			p.expected("a dimension, a symbol or a number")
		}
		return names[p.next()]
	}
}

// AffineMap reads (d0)[s0] -> (d0 + s0).
func (p *Parser) AffineMap() affine.Map {
	m, name := p.affineDomain()
	p.Expect("->")
	p.List("(", ")", func() { m.Results = append(m.Results, p.AffineExpr(name)) })
	return m
}

// AffineSet reads (d0)[s0] : (d0 - s0 >= 0).
func (p *Parser) AffineSet() (s affine.Set) {
	domain, name := p.affineDomain()
	s.Map = domain
	add := func(constraint *affine.Expr, isEquality bool) {
		s.Results, s.IsEquality = append(s.Results, constraint), append(s.IsEquality, isEquality)
	}
	p.Expect(":")
	p.List("(", ")", func() {
		left := p.AffineExpr(name)
		if !p.At(">") && !p.At("<") && !p.At("=") {
			p.expected("'>=', '<=' or '=='")
		}
		relation := p.next()
		p.Expect("=")
		right := p.AffineExpr(name)
		if relation == "<" {
			left, right = right, left
		}
		add(left.Minus(right), relation == "=")
	})
	if len(s.Results) == 0 {
		add(affine.Const(0), true)
	}
	return s
}

// affineAttr reads affine_map<...> or affine_set<...>.
func (p *Parser) affineAttr() (attr *ir.Attr) {
	isMap := p.next() == "affine_map"
	p.Expect("<")
	if isMap {
		attr = ir.AffineMap(p.AffineMap())
	} else {
		attr = ir.AffineSet(p.AffineSet())
	}
	p.Expect(">")
	return attr
}
