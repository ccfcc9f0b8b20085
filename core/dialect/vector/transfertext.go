package vector

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// transferTail is the attributes of a transfer and the types of two of its values, from which the others follow.
func transferTail(first, second string) syntax.Part {
	parse := func(p *syntax.Parser, d *syntax.Draft) {
		p.AttrDict(d)
		p.Expect(":")
		d.SetTypes(first, p.Type())
		p.Expect(",")
		d.SetTypes(second, p.Type())
		if d.Def.Name == readName {
			completeTransfer(p, d, d.TypesOf(second)[0])
		} else {
			completeTransfer(p, d, d.TypesOf(first)[0])
		}
	}
	show := func(p *syntax.Printer, op *ir.Op) {
		hidden := []string{ir.OperandSegmentsAttr}
		m := op.Attr(permutationAttr).AffineMap()
		if len(m.Results) <= m.Dims && m.Equal(affine.MinorIdentity(m.Dims, len(m.Results))) {
			hidden = append(hidden, permutationAttr)
		}
		if !slices.ContainsFunc(op.Attr(inBoundsAttr).Elems(), (*ir.Attr).Bool) {
			hidden = append(hidden, inBoundsAttr)
		}
		p.AttrDict(op.Attrs(), hidden...)
		p.Text(" : ").Type(opspec.TypeNamed(op, first)).Text(", ").Type(opspec.TypeNamed(op, second))
	}
	return syntax.Part{Parse: parse, Print: show}
}

func completeTransfer(p *syntax.Parser, d *syntax.Draft, vector *ir.Type) {
	base := d.TypesOf("base")[0]
	if !isIndexed(base) || !vector.IsVector() {
		p.Reject(d, "needs a vector, and a ranked memref or tensor, but has %s and %s", vector, base)
	}
	if d.Attrs.Get(permutationAttr) == nil {
		d.Set(permutationAttr, ir.AffineMap(usualPermutation(p, d, base, vector)))
	}
	permutation := d.Attrs.Get(permutationAttr).AffineMap()
	if d.Attrs.Get(inBoundsAttr) == nil {
		d.Set(inBoundsAttr, ir.Array(slices.Repeat([]*ir.Attr{ir.Bool(false)}, len(permutation.Results))...))
	}
	if d.Count("mask") > 0 {
		if len(permutation.Results) != vector.Rank() {
			p.Reject(d, "needs a result in its permutation map for each dimension of %s", vector)
		}
		d.SetTypes("mask", maskType(vector, permutation))
	}
	if d.Def.Name == readName {
		d.SetTypes("padding", base.Elem())
	} else if base.IsTensor() {
		d.SetTypes("result", base)
	}
}

// usualPermutation takes the last dimensions of the base. One without any still fills a vector of one element.
func usualPermutation(p *syntax.Parser, d *syntax.Draft, base, vector *ir.Type) affine.Map {
	if base.Rank() == 0 && vector.Rank() == 1 && vector.Dim(0) == 1 {
		return affine.Map{Results: []*affine.Expr{affine.Const(0)}}
	}
	rank := outerRank(base, vector)
	if rank < 0 || rank > base.Rank() {
		p.Reject(d, "needs a permutation map to go between %s and %s", base, vector)
	}
	return affine.MinorIdentity(base.Rank(), rank)
}
