package vector

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

var layoutOps = []opspec.Op{
	{
		Name:   "vector.shape_cast",
		Verify: array.Verify(array.SameElements, verifyShapeCast), Eval: array.Eval(shapeCast), Cost: opspec.Free,
	},
	{Name: "vector.bitcast", Verify: array.Verify(verifyBitcast), Eval: array.Eval(bitcast), Cost: opspec.Free},
	{Name: "vector.transpose", Verify: array.Verify(verifyTranspose), Eval: array.Eval(transpose)},
	{Name: "vector.flat_transpose", Verify: array.Verify(array.SameElements), Eval: array.Eval(flatTranspose)},
	{Name: "vector.interleave", Verify: array.Verify(verifyInterleave), Eval: array.Eval(interleave)},
	{Name: "vector.deinterleave", Verify: array.Verify(verifyDeinterleave), Eval: array.Do(deinterleave)},
	{
		Name:   "vector.shuffle",
		Format: "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2) custom<Result>",
		Custom: opspec.Directives{"Result": syntax.Implied(implyShuffled)},
		Verify: array.Verify(verifyShuffle), Eval: array.Eval(shuffle),
	},
}

func verifyShapeCast(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result(0).Type(); from.NumElements() != to.NumElements() {
		return op.Errorf("cannot make the %d elements of %s into %s", from.NumElements(), from, to)
	}
	return nil
}

func shapeCast(c *opspec.Call) *tensor.Tensor {
	return array.Input(c, "source").WithShape(array.Out(c).Shape()...)
}

// rows returns the shape of a vector less its last dimension, and the size of that.
func rows(t *ir.Type) (outer []int64, length int64) {
	if t.Rank() < 1 {
		return nil, 1
	}
	return t.Shape()[:t.Rank()-1], t.Dim(-1)
}

func verifyBitcast(op *ir.Op) error {
	from, to := op.Operand(0).Type(), op.Result(0).Type()
	outerFrom, lengthFrom := rows(from)
	outerTo, lengthTo := rows(to)
	if !slices.Equal(outerFrom, outerTo) || lengthFrom*int64(from.Elem().Width()) != lengthTo*int64(to.Elem().Width()) {
		return op.Errorf("needs the same rows, of as many bits, but has %s and %s", from, to)
	}
	return nil
}

func bitcast(c *opspec.Call) *tensor.Tensor {
	source, to := array.Input(c, "source"), array.Out(c)
	result := array.Zeros(c, to.Elem(), to.Shape()...)
	if fillsBytes(source.Elem) && fillsBytes(result.Elem) {
		return tensor.FromBytes(result.Elem, result.Shape, source.Bytes())
	}
	if source.Elem.IsFloat() || result.Elem.IsFloat() {
		tensor.Unsupportedf("has no kernel from %s to %s", source.Elem, result.Elem)
	}
	from, width := int64(source.Elem.Width()), int64(result.Elem.Width())
	for i := range result.Len() {
		var bits int64
		for bit := range width {
			at := i*width + bit
			bits |= source.Int(at/from) >> (at % from) & 1 << bit
		}
		interp.SetElement(result, i, interp.Int(result.Elem, bits))
	}
	return result
}

func fillsBytes(elem *ir.Type) bool { return elem.Width() == 8*elem.ByteWidth() }

func verifyTranspose(op *ir.Op) error {
	source := op.Operand(0).Type()
	if err := array.Permutes(op, "permutation", source.Rank()); err != nil {
		return err
	}
	return array.Gives(op, source.Elem(), array.Pick(source.Shape(), op.Attr("permutation").Ints()))
}

func transpose(c *opspec.Call) *tensor.Tensor {
	return c.Transpose(array.Input(c, "vector"), c.Op.Attr("permutation").Ints()...)
}

// flatTranspose reads and writes its matrix column by column.
func flatTranspose(c *opspec.Call) *tensor.Tensor {
	columns := array.Input(c, "matrix").Reshape(c.Op.Attr("columns").Int(), c.Op.Attr("rows").Int())
	return c.Transpose(columns, 1, 0).Reshape(array.Out(c).Shape()...)
}

func doubled(t *ir.Type) []int64 {
	outer, length := rows(t)
	return append(slices.Clone(outer), 2*length)
}

func verifyInterleave(op *ir.Op) error {
	half := op.Operand(0).Type()
	return array.Gives(op, half.Elem(), doubled(half))
}

func interleave(c *opspec.Call) *tensor.Tensor {
	halves := ir.Map(c.In, array.Tensor)
	return c.Stack(halves, halves[0].Rank()).WithShape(array.Out(c).Shape()...)
}

func verifyDeinterleave(op *ir.Op) error {
	half := op.Result(0).Type()
	return array.Has(op, "its source", op.Operand(0).Type(), half.Elem(), doubled(half))
}

func deinterleave(c *opspec.Call) {
	for i, half := range c.Unstack(array.Input(c, "source").Reshape(-1, 2), 1) {
		c.Out[i] = array.Value(half.WithShape(array.Out(c).Shape()...))
	}
}

// items returns how many items a shuffle can pick from a vector, and the shape of each.
func items(t *ir.Type) (count int64, shape []int64) {
	if t.Rank() < 1 {
		return 1, nil
	}
	return t.Dim(0), t.Shape()[1:]
}

func shuffled(first *ir.Type, mask *ir.Attr) []int64 {
	_, item := items(first)
	return tensor.InsertDim(item, 0, int64(mask.Len()))
}

func implyShuffled(p *syntax.Parser, d *syntax.Draft) {
	first, mask := d.TypesOf("v1")[0], d.Attrs.Get("mask")
	if !first.IsVector() || mask.Len() == 0 {
		p.Reject(d, "needs vectors, and a mask that is not empty")
	}
	d.SetTypes("vector", ir.Vector(first.Elem(), shuffled(first, mask)...))
}

// poison is the position that stands for no value.
const poison = -1

func verifyShuffle(op *ir.Op) error {
	first, second := op.Operand(0).Type(), op.Operand(1).Type()
	countFirst, itemFirst := items(first)
	countSecond, itemSecond := items(second)
	if first.Rank() != second.Rank() || first.Elem() != second.Elem() || !slices.Equal(itemFirst, itemSecond) {
		return op.Errorf("needs vectors that differ only in their first dimension, but has %s and %s", first, second)
	}
	for _, position := range op.Attr("mask").Ints() {
		if position < poison || position >= countFirst+countSecond {
			return op.Errorf("has %d in its mask, but only %d items to pick from", position, countFirst+countSecond)
		}
	}
	return array.Gives(op, first.Elem(), shuffled(first, op.Attr("mask")))
}

func shuffle(c *opspec.Call) *tensor.Tensor {
	t, mask := array.Out(c), c.Op.Attr("mask")
	_, item := items(t)
	asItems := func(v opspec.Value) *tensor.Tensor { return array.Tensor(v).Reshape(tensor.InsertDim(item, 0, -1)...) }
	both := c.Concat(ir.Map(c.In, asItems), 0)
	size := ir.Product(item)
	return array.Generate(c, t.Elem(), t.Shape(), func(point []int64) opspec.Value {
		position := mask.IntAt(int(point[0]))
		if position == poison {
			return c.Machine.Junk(t.Elem())
		}
		return interp.ElementOf(both, position*size+array.Position(item, point[1:]))
	})
}
