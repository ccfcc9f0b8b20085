package tosa

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var layoutOps = []opspec.Op{
	{Name: "tosa.const", Gives: givesValues, Verify: array.Verify(verifyConstant), Eval: constant, Cost: opspec.Free},
	{
		Name: "tosa.const_shape", Gives: givesValues, Eval: constant, Cost: opspec.Free,
		Format: "operands attr-dict `:` functional-type(operands, results)",
	},
	{Name: "tosa.identity", Eval: eval((*call).Only), Cost: opspec.Free},
	{Name: "tosa.reshape", Verify: array.Verify(keepsElements, verifyReshape), Eval: eval(reshape), Cost: opspec.Free},
	{Name: "tosa.transpose", Verify: array.Verify(keepsElements, verifyTranspose), Eval: eval(transpose)},
	{Name: "tosa.reverse", Verify: array.Verify(verifyAxis), Eval: eval(reverse)},
	{Name: "tosa.concat", Verify: array.Verify(verifyConcat), Eval: eval(concat)},
	{Name: "tosa.pad", Verify: array.Verify(keepsElements, keepsRank), Eval: eval(pad)},
	{Name: "tosa.slice", Verify: array.Verify(keepsElements, keepsRank), Eval: eval(slice), Cost: tensorop.Picks},
	{Name: "tosa.tile", Verify: array.Verify(keepsElements, keepsRank), Eval: eval(tile)},
	{
		Name:   "tosa.gather",
		Verify: array.Verify(keepsElements, ranks(3, 2), verifyGather), Eval: eval(gather), Cost: tensorop.Picks,
	},
	{Name: "tosa.scatter", Verify: array.Verify(keepsElements, ranks(3, 2, 3), keepsShape), Eval: eval(scatter)},
}

func verifyConstant(op *ir.Op) error {
	values, t := op.Attr("values").Type(), op.Result(0).Type()
	if values.Elem() != t.Elem() && t.Quant() == nil {
		return op.Errorf("has values of type %s, but gives %s", values, t)
	}
	return gives(op, values.Shape())
}

func constant(c *opspec.Call) (err error) {
	c.Out[0], err = interp.Constant(c, c.Op.Attr("values"))
	return err
}

// keepsElements passes over quantized types, of which only the storage has to agree.
func keepsElements(op *ir.Op) error {
	if op.Operand(0).Type().Quant() != nil || op.Result(0).Type().Quant() != nil {
		return nil
	}
	return array.SameElements(op)
}

func keepsRank(op *ir.Op) error { return verifyOneRank(op, ir.Types(op.Operand(0).Type())) }

func verifyReshape(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result(0).Type(); dim.Differ(from.NumElements(), to.NumElements()) {
		return op.Errorf("cannot make the %d elements of %s into %s", from.NumElements(), from, to)
	}
	return nil
}

func reshape(c *call) *tensor.Tensor { return c.Input("input1").Reshape(c.Ints("shape")...) }

func verifyTranspose(op *ir.Op) error {
	input, order := op.Operand(0).Type(), op.Attr("perms").Ints()
	if !input.HasRank() {
		return array.Permutes(op, "perms", len(order))
	}
	if err := array.Permutes(op, "perms", input.Rank()); err != nil {
		return err
	}
	return gives(op, array.Pick(input.Shape(), order))
}

func transpose(c *call) *tensor.Tensor { return c.Transpose(c.Only(), c.Attr("perms").Ints()...) }

// verifyAxis allows axis 0 for a tensor without dimensions.
func verifyAxis(op *ir.Op) error {
	input, axis := op.Operand(0).Type(), op.Attr("axis").Int()
	if axis < 0 || input.HasRank() && axis >= int64(max(input.Rank(), 1)) {
		return op.Errorf("has axis %d, which %s lacks", axis, input)
	}
	return nil
}

func reverse(c *call) *tensor.Tensor {
	if c.Only().Rank() == 0 {
		return c.Only()
	}
	return c.Reverse(c.Only(), c.Attr("axis").Int())
}

func verifyConcat(op *ir.Op) error {
	if err := opspec.AtLeast(1).Check(op, "operands", op.NumOperands()); err != nil {
		return err
	}
	if err := verifyAxis(op); err != nil {
		return err
	}
	first, axis := op.Operand(0).Type(), []int64{op.Attr("axis").Int()}
	others := func(t *ir.Type) *ir.Type { return t.WithShape(array.Without(t.Shape(), axis)...) }
	for _, t := range op.OperandTypes() {
		if t.HasRank() && first.HasRank() && !ir.CompatibleShapes(others(first), others(t)) {
			return op.Errorf("cannot join %s and %s along axis %d", first, t, axis[0])
		}
	}
	return nil
}

func concat(c *call) *tensor.Tensor { return c.Concat(c.Operands, c.Attr("axis").Int()) }

// margins reads a list that has two numbers for each axis.
func margins(pairs []int64) (list []tensor.Margin) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, tensor.Margin{Before: pair[0], After: pair[1]})
	}
	return list
}

func pad(c *call) *tensor.Tensor {
	return c.Pad(c.Input("input1"), margins(c.Ints("padding")), c.Scalar("pad_const").WithShape())
}

func slice(c *call) *tensor.Tensor {
	return c.Slice(c.Input("input1"), c.Ints("start"), c.Ints("size"))
}

func tile(c *call) *tensor.Tensor { return c.Tile(c.Input("input1"), c.Ints("multiples")) }

func verifyGather(op *ir.Op) error {
	values, indices := op.Input("values").Type(), op.Input("indices").Type()
	if dim.Differ(values.Dim(0), indices.Dim(0)) {
		return op.Errorf("needs one batch size, but has %s and %s", values, indices)
	}
	return gives(op, []int64{values.Dim(0), indices.Dim(1), values.Dim(2)})
}

func gather(c *call) *tensor.Tensor { return c.Gather(c.Input("values"), c.Input("indices"), 1, 1) }

func scatter(c *call) *tensor.Tensor {
	result, indices := c.Input("values_in").Clone(), c.Input("indices")
	rows, count, channels := result.Dim(1), indices.Dim(1), result.Dim(2)
	updates := tensor.NeedShape(c.Input("input"), result.Dim(0), count, channels)
	for i, index := range tensor.Indexes(tensor.NeedShape(indices, result.Dim(0), count)) {
		row := int64(i)/count*rows + tensor.NeedIndex(index, rows)
		result.CopySpan(row*channels, updates, int64(i)*channels, channels)
	}
	return result
}
