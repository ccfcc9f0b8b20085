package memref

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var subview = opspec.Op{
	Name:       "memref.subview",
	Traits:     ir.View,
	NameResult: called("subview"),
	Verify:     opspec.Checks(keepsSpace, between(slicing.CheckSlice), between(checkSubviewLayout)),
	Eval:       opspec.Prepared(prepareSubview),
}

// sliced returns the layout of a slice, of which some axes are kept.
func (l layout) sliced(s slicing.Slice, kept []int) layout {
	offset, strides := l.offset, make([]int64, len(l.strides))
	for axis, stride := range l.strides {
		offset = plus(offset, times(s.Offsets[axis], stride))
		strides[axis] = times(s.Strides[axis], stride)
	}
	return layout{offset, pick(strides, kept)}
}

func keptBy(subview *ir.Op) []int {
	kept, _ := slicing.Kept(slicing.Shape(subview.Attr("static_sizes").Ints()), subview.Result(0).Type().Shape())
	return kept
}

func checkSubviewLayout(op *ir.Op, from, _ *ir.Type) error {
	whole, isStrided := layoutOf(from)
	if !isStrided {
		return nil // The layout of an unknown dialect may have strides.
	}
	return whole.sliced(slicing.ListsOf(op).Static(), keptBy(op)).check(op)
}

func prepareSubview(op *ir.Op) (opspec.Evaluator, error) {
	lists, kept := slicing.ListsOf(op), keptBy(op)
	return OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
		s := lists.In(c)
		if err := s.Within(b.Sizes); err != nil {
			return err
		}
		part := layout{b.Offset, b.Strides}.sliced(s, kept)
		return giveView(c, b.View(part.offset, pick(s.Sizes, kept), part.strides))
	}), nil
}

var transpose = opspec.Op{
	Name:       "memref.transpose",
	Traits:     ir.View,
	Format:     "$in custom<Permutation> attr-dict `:` type($in) `to` type($result)",
	Custom:     opspec.Directives{"Permutation": permutation},
	NameResult: called("transpose"),
	Verify:     opspec.Checks(keepsElements, between(checkTranspose)),
	Eval: OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
		order, _ := c.Op.Attr("permutation").AffineMap().Positions()
		return giveView(c, b.View(b.Offset, pick(b.Sizes, order), pick(b.Strides, order)))
	}),
}

var permutation = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) { d.Set("permutation", ir.AffineMap(p.AffineMap())) },
	Print: func(p *syntax.Printer, op *ir.Op) { p.Text(" ").Text(op.Attr("permutation").AffineMap().String()) },
	Shows: []string{"permutation"},
}

func checkTranspose(op *ir.Op, from, to *ir.Type) error {
	m := op.Attr("permutation").AffineMap()
	order, areDims := m.Positions()
	if !areDims || m.Dims != from.Rank() || len(order) != m.Dims {
		return op.Errorf("needs a permutation of the dimensions of %s", from)
	}
	if to.Rank() != len(order) || !slices.Equal(pick(from.Shape(), order), to.Shape()) {
		return op.Errorf("does not turn the shape of %s into that of %s", from, to)
	}
	if own, isStrided := layoutOf(from); isStrided {
		return layout{own.offset, pick(own.strides, order)}.check(op)
	}
	return nil
}

var reshape = opspec.Op{
	Name:       "memref.reshape",
	Traits:     ir.View,
	NameResult: called("reshape"),
	Verify:     opspec.Checks(keepsElements, hasPlainLayouts, between(checkReshape)),
	Eval:       OnBuffer(evalReshape),
}

func checkReshape(op *ir.Op, _, to *ir.Type) error {
	if shape := op.Input("shape").Type(); shape.Rank() != 1 || to.HasRank() && shape.Dim(0) != int64(to.Rank()) {
		return op.Errorf("needs a size for each dimension of %s, but has %s", to, shape)
	}
	return nil
}

func evalReshape(c *opspec.Call, b *interp.Buffer) error {
	shape, err := BufferIn(c.Input("shape"))
	if err != nil {
		return err
	}
	contents, err := shape.Contents(c.Machine)
	if err != nil {
		return err
	}
	sizes := contents.Ints()
	if ir.Product(sizes) != ir.Product(b.Sizes) {
		return fmt.Errorf("cannot reshape %v to %v", b.Sizes, sizes)
	}
	return giveView(c, b.View(b.Offset, sizes, ir.RowMajor(sizes)))
}
