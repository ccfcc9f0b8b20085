package affines

import (
	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// groupedBounds is the lower or the upper bounds of a parallel loop: a map with a group of results for each counter.
type groupedBounds struct{ attr, groups, extreme string }

var (
	lowerBounds = groupedBounds{"lowerBoundsMap", "lowerBoundsGroups", "max"}
	upperBounds = groupedBounds{"upperBoundsMap", "upperBoundsGroups", "min"}
)

// grouped splits a list that has an item for each result.
func grouped[T any](op *ir.Op, b groupedBounds, items []T) [][]T {
	return ir.Map(op.Attr(b.groups).Ints(), func(size int64) []T {
		group := items[:size]
		items = items[size:]
		return group
	})
}

func (b groupedBounds) of(op *ir.Op) applied {
	m, operands := op.Attr(b.attr).AffineMap(), op.Operands()
	if b == lowerBounds {
		return applied{m, operands[:m.Inputs()]}
	}
	return applied{m, operands[len(operands)-m.Inputs():]}
}

// parse reads each group by itself, so that an operand may be a dimension in one and a symbol in another.
func (b groupedBounds) parse(p *syntax.Parser, d *syntax.Draft) {
	var all inline
	var results []*affine.Expr
	var sizes []int
	p.List("(", ")", func() {
		var own inline
		var group []*affine.Expr
		if p.Accept(b.extreme) {
			group = own.list(p, "(", ")")
		} else {
			group = append(group, own.expr(p))
		}
		dims := placeAll(&all.dims, own.dims, affine.Dim)
		symbols := placeAll(&all.symbols, own.symbols, affine.Sym)
		for _, e := range group {
			results = append(results, e.Replace(dims, symbols))
		}
		sizes = append(sizes, len(group))
	})
	loops.BindIndexes(d, "mapOperands", all.operands()...)
	d.Set(b.attr, all.mapOf(results))
	d.Set(b.groups, ir.DenseVector(ir.I32, sizes...))
}

// placeAll returns what each of some operands is called once a list has it.
func placeAll(list *[]syntax.Ref, refs []syntax.Ref, called func(int) *affine.Expr) []*affine.Expr {
	return ir.Map(refs, func(ref syntax.Ref) *affine.Expr { return called(place(list, ref)) })
}

func (b groupedBounds) print(p *syntax.Printer, op *ir.Op) {
	a := b.of(op)
	p.Text("(")
	for i, group := range grouped(op, b, a.Results) {
		if len(group) == 1 {
			a.printInline(p.Comma(i), group)
		} else {
			a.printInline(p.Comma(i).Text(b.extreme).Text("("), group).Text(")")
		}
	}
	p.Text(")")
}

func (b groupedBounds) check(op *ir.Op, rank int) error {
	if err := opspec.Exactly(rank).Check(op, "groups in '"+b.groups+"'", op.Attr(b.groups).Len()); err != nil {
		return err
	}
	a, total := b.of(op), 0
	for _, size := range op.Attr(b.groups).Ints() {
		if size < 1 {
			return op.Errorf("needs at least one result in each of '%s'", b.groups)
		}
		total += int(size)
	}
	if err := opspec.Exactly(total).Check(op, "results in '"+b.attr+"'", len(a.Results)); err != nil {
		return err
	}
	return a.check(op)
}

func (b groupedBounds) describe(op *ir.Op) []opspec.Bound {
	a := b.of(op)
	groups := grouped(op, b, a.Results)
	return ir.Map(groups, func(group []*affine.Expr) opspec.Bound { return a.bound(b.extreme, group) })
}
