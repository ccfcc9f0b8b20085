package vector

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const (
	mapsAttr                         = "indexing_maps"
	iteratorsAttr                    = "iterator_types"
	iterators     array.IteratorKind = "#vector.iterator_type"
)

var contraction = opspec.Op{
	Name:   "vector.contract",
	Traits: ir.Contraction,
	Format: "custom<Traits> $lhs `,` $rhs `,` $acc attr-dict `:` type($lhs) `,` type($rhs) `into` type($result)",
	Custom: opspec.Directives{"Traits": syntax.Part{
		Parse: parseTraits, Print: printTraits, Shows: []string{mapsAttr, iteratorsAttr, "kind"},
		Fits: func(op *ir.Op) bool { return iterators.Check(op) == nil },
	}},
	Operands: opspec.Named("lhs: vector(any); rhs: vector(any); acc: =result"),
	Verify:   array.Verify(iterators.Check, verifyContract, verifyKind),
	Eval:     array.Do(contract),
	Cost:     contractCost,
}

func parseTraits(p *syntax.Parser, d *syntax.Draft) {
	traits := p.Attr()
	if traits.Get(iteratorsAttr) == nil {
		p.Reject(d, "needs a dictionary with '%s' first", iteratorsAttr)
	}
	d.SetAll(traits.Entries().With(iteratorsAttr, iterators.Attrs(traits.Get(iteratorsAttr))))
}

func printTraits(p *syntax.Printer, op *ir.Op) {
	p.AttrDict(ir.MakeAttrs(
		ir.Named(mapsAttr, op.Attr(mapsAttr)),
		ir.Named(iteratorsAttr, iterators.Words(op.Attr(iteratorsAttr))),
		ir.Named("kind", op.Attr("kind")),
	))
}

// loopsOf returns the maps of a contraction, and the lengths of its loops.
func loopsOf(op *ir.Op) ([]affine.Map, []int64) {
	maps, _ := array.Maps(op.Attr(mapsAttr))
	lengths, _ := array.Lengths(maps, ir.Map(op.OperandTypes(), (*ir.Type).Shape))
	return maps, lengths
}

func verifyContract(op *ir.Op) error {
	maps, areMaps := array.Maps(op.Attr(mapsAttr))
	if !areMaps || len(maps) != op.NumOperands() {
		return op.Errorf("needs an indexing map for each of its three operands")
	}
	types, loops := op.OperandTypes(), op.Attr(iteratorsAttr).Len()
	for i, m := range maps {
		_, isProjection := m.Positions()
		if !isProjection || m.Inputs() != loops || len(m.Results) != len(types[i].Shape()) {
			const message = "needs indexing map #%d to pick one of %d loops for each dimension of %s"
			return op.Errorf(message, i, loops, types[i])
		}
	}
	_, lengths := loopsOf(op)
	if slices.Contains(lengths, 0) {
		return op.Errorf("has a loop whose length no operand gives")
	}
	for i, m := range maps {
		if shape, _ := m.Eval(nil, lengths); !slices.Equal(shape, types[i].Shape()) {
			return op.Errorf("needs the shape %v for operand #%d, but it is %s", shape, i, types[i])
		}
	}
	return nil
}

// contract widens its factors to the type of the result before it multiplies them.
func contract(c *opspec.Call) {
	maps, lengths := loopsOf(c.Op)
	left, right, result := operand(c, 0), operand(c, 1), operand(c, 2).Clone()
	times, k, mask := kinds["mul"], kindOf(c.Op), maskAround(c)
	var indexes []int64
	position := func(i int, shape, point []int64) int64 {
		indexes, _ = maps[i].Eval(indexes[:0], point)
		return array.Position(shape, indexes)
	}
	left, right = c.Cast(left, result.Elem), c.Cast(right, result.Elem)
	for at, point := range array.Points(c, lengths) {
		if !mask.allows(at) {
			continue
		}
		x := interp.ElementOf(left, position(0, left.Shape, point))
		y := interp.ElementOf(right, position(1, right.Shape, point))
		k.accumulate(result, position(2, result.Shape, point), times.combine(result.Elem, x, y))
	}
	give(c, result)
}

func contractCost(op *ir.Op, inputs, results []*ir.Type) opspec.Work {
	maps, lengths := loopsOf(op)
	return opspec.Work{Reads: inputs, Writes: results, Matmul: array.Product(lengths, maps[0], maps[1], maps[2])}
}
