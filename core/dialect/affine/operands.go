package affines

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// applied is a map, or the constraints of a set, with the operands that are its inputs.
type applied struct {
	affine.Map
	inputs []*ir.Value
}

func appliedIn(op *ir.Op, attr, slot string) applied {
	return applied{op.Attr(attr).AffineMap(), op.Inputs(slot)}
}

// parseApplied reads `#map(%dims)[%symbols]`, and binds the operands to a slot.
func parseApplied(p *syntax.Parser, d *syntax.Draft, kind ir.AttrKind, slot string) *ir.Attr {
	attr := p.Attr()
	if attr.Kind() != kind {
		p.Reject(d, "cannot apply %s", attr)
	}
	inputs := loops.ParseOperands(p)
	dims := len(inputs)
	if p.At("[") {
		p.List("[", "]", func() { inputs = append(inputs, p.Operand()) })
	}
	if m := attr.AffineMap(); dims != m.Dims || len(inputs) != m.Inputs() {
		p.Refuse(d, "needs %d dimensions and %d symbols for %s", m.Dims, m.Symbols, attr)
	}
	loops.BindIndexes(d, slot, inputs...)
	return attr
}

func printApplied(p *syntax.Printer, attr *ir.Attr, inputs []*ir.Value) {
	dims := attr.AffineMap().Dims
	p.Attr(attr).Text("(").Values(inputs[:dims]).Text(")")
	if len(inputs) > dims {
		p.Text("[").Values(inputs[dims:]).Text("]")
	}
}

// appliedPart is that text for the names of an attribute and of a run of operands.
func appliedPart(kind ir.AttrKind) syntax.PartOf {
	return func(names ...string) syntax.Part {
		attr, slot := names[0], names[1]
		return syntax.Part{
			Parse: func(p *syntax.Parser, d *syntax.Draft) { d.Set(attr, parseApplied(p, d, kind, slot)) },
			Print: func(p *syntax.Printer, op *ir.Op) { printApplied(p, op.Attr(attr), op.Inputs(slot)) },
			Fits:  func(op *ir.Op) bool { return appliedIn(op, attr, slot).checkCount(op) == nil },
			Shows: []string{attr},
		}
	}
}

// inline collects the operands of expressions that name them directly, as in `%i + symbol(%n)`.
type inline struct{ dims, symbols []syntax.Ref }

func (in *inline) operands() []syntax.Ref { return slices.Concat(in.dims, in.symbols) }

func (in *inline) mapOf(results []*affine.Expr) *ir.Attr {
	return ir.AffineMap(affine.Map{Dims: len(in.dims), Symbols: len(in.symbols), Results: results})
}

// place returns where a list has an operand, which it adds if that is new.
func place(list *[]syntax.Ref, ref syntax.Ref) int {
	if at := slices.IndexFunc(*list, ref.Same); at >= 0 {
		return at
	}
	*list = append(*list, ref)
	return len(*list) - 1
}

// expr reads an expression. An operand stays the dimension or the symbol that it was at its first mention.
func (in *inline) expr(p *syntax.Parser) *affine.Expr {
	return p.AffineExpr(func() *affine.Expr {
		isSymbol := p.AcceptAll("symbol", "(")
		ref := p.Operand()
		if isSymbol {
			p.Expect(")")
		}
		if slices.ContainsFunc(in.symbols, ref.Same) || isSymbol && !slices.ContainsFunc(in.dims, ref.Same) {
			return affine.Sym(place(&in.symbols, ref))
		}
		return affine.Dim(place(&in.dims, ref))
	})
}

func (in *inline) list(p *syntax.Parser, opening, closing string) (results []*affine.Expr) {
	p.List(opening, closing, func() { results = append(results, in.expr(p)) })
	return results
}

// parseSubscript reads `[%i + 1, symbol(%n)]`, and binds the operands to a slot.
func parseSubscript(p *syntax.Parser, d *syntax.Draft, slot string) *ir.Attr {
	var in inline
	results := in.list(p, "[", "]")
	loops.BindIndexes(d, slot, in.operands()...)
	return in.mapOf(results)
}

// spell returns the results with commas between them, given what spells a dimension and what spells a symbol.
func (a applied) spell(results []*affine.Expr, dim, symbol func(*ir.Value) string) (text string) {
	name := func(e *affine.Expr) string {
		if e.Kind == affine.Symbol {
			return symbol(a.inputs[a.Dims+int(e.Value)])
		}
		return dim(a.inputs[e.Value])
	}
	for i, result := range results {
		if i > 0 {
			text += ", "
		}
		text += result.Spell(name)
	}
	return text
}

// printInline writes some of the results with the operands in them.
func (a applied) printInline(p *syntax.Printer, results []*affine.Expr) *syntax.Printer {
	symbol := func(v *ir.Value) string { return "symbol(" + p.Name(v) + ")" }
	return p.Text(a.spell(results, p.Name, symbol))
}

// bound describes the extreme of some results for a reader, by the word max or min.
func (a applied) bound(extreme string, results []*affine.Expr) opspec.Bound {
	return func(name func(*ir.Value) string) string {
		if len(results) == 1 {
			return a.spell(results, name, name)
		}
		return extreme + "(" + a.spell(results, name, name) + ")"
	}
}

// formula computes the results of a map in each call of one op. It has its own scratch space.
type formula struct {
	affine.Map
	// first is the number of the operand that is the first input.
	first           int
	inputs, results []int64
	// isIdentity holds for most subscripts.
	isIdentity bool
}

func newFormula(m affine.Map, first int) *formula {
	inputs, results := make([]int64, m.Inputs()), make([]int64, 0, len(m.Results))
	return &formula{m, first, inputs, results, m.Symbols == 0 && m.IsIdentity()}
}

func formulaOf(op *ir.Op, attr, slot string) *formula {
	first, _ := op.InputRange(slot)
	return newFormula(op.Attr(attr).AffineMap(), first)
}

var errNoValue = errors.New("divides by zero, or takes the remainder by a number that is not positive")

func (f *formula) read(c *opspec.Call) []int64 {
	for i := range f.inputs {
		f.inputs[i] = c.In[f.first+i].Int()
	}
	return f.inputs
}

// in returns the results, which last until the next call.
func (f *formula) in(c *opspec.Call) ([]int64, error) {
	if f.isIdentity {
		return f.read(c), nil
	}
	results, ok := f.Eval(f.results, f.read(c))
	if !ok {
		return nil, errNoValue
	}
	return results, nil
}
