package tensors

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var gatherOps = []opspec.Op{
	{
		Name: "tensor.gather", NameResult: array.Named("gather"),
		Verify: array.Verify(verifyGather), Eval: array.Eval(gather), Cost: tensorop.Picks,
	},
	{
		Name: "tensor.scatter", NameResult: array.Named("scatter"),
		Verify: array.Verify(verifyScatter), Eval: array.Eval(scatter),
	},
}

func verifyGather(op *ir.Op) error {
	return verifyBlocks(op, "gather_dims", op.Input("source").Type(), op.Result(0).Type())
}

func verifyScatter(op *ir.Op) error {
	if !op.HasAttr("unique") {
		return op.Errorf("needs the attribute 'unique'")
	}
	return verifyBlocks(op, "scatter_dims", op.Input("dest").Type(), op.Input("source").Type())
}

// verifyBlocks checks that there is a block of a whole for each row of the indices, which index some dimensions.
func verifyBlocks(op *ir.Op, name string, whole, blocks *ir.Type) error {
	axes, indices := op.Attr(name).Ints(), op.Input("indices").Type()
	if err := array.Axes(op, name, whole.Rank()); err != nil {
		return err
	}
	if len(axes) == 0 || !slices.IsSorted(axes) || indices.Dim(-1) != int64(len(axes)) {
		return op.Errorf("needs increasing dimensions as '%s', as many as a row of %s has entries", name, indices)
	}
	full, reduced := blockShapes(indices.Shape(), whole.Shape(), axes)
	if blocks.Rank() == len(reduced) {
		full = reduced
	}
	return array.Has(op, "its blocks", blocks, whole.Elem(), full)
}

// blockShapes returns the shape of all blocks, with and without a size of 1 for each indexed dimension.
func blockShapes(indices, whole, axes []int64) (full, reduced []int64) {
	rows, block := indices[:len(indices)-1], slices.Clone(whole)
	for _, axis := range axes {
		block[axis] = 1
	}
	return slices.Concat(rows, block), slices.Concat(rows, array.Without(whole, axes))
}

// indexedFirst returns the order of dimensions that starts with those that an attribute lists.
func indexedFirst(c *opspec.Call, name string, x *tensor.Tensor) []int64 {
	axes := c.Op.Attr(name).Ints()
	return slices.Concat(axes, array.Without(tensor.Count(x.Rank()), axes))
}

func gather(c *opspec.Call) *tensor.Tensor {
	source, indices := array.Input(c, "source"), array.Input(c, "indices")
	blocks := c.GatherPoints(c.Transpose(source, indexedFirst(c, "gather_dims", source)...), indices)
	if array.Out(c).Rank() == len(blocks.Shape) {
		return blocks
	}
	full, _ := blockShapes(indices.Shape, source.Shape, c.Op.Attr("gather_dims").Ints())
	return blocks.WithShape(full...)
}

func scatter(c *opspec.Call) *tensor.Tensor {
	dest, indices := array.Input(c, "dest"), array.Input(c, "indices")
	order := indexedFirst(c, "scatter_dims", dest)
	_, reduced := blockShapes(indices.Shape, dest.Shape, c.Op.Attr("scatter_dims").Ints())
	result := c.Scatter(nil, c.Transpose(dest, order...), indices, array.Input(c, "source").Reshape(reduced...))
	return c.Transpose(result, tensor.Inverse(order)...)
}
