package tensors

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var sliceOps = []opspec.Op{
	{
		Name: "tensor.extract_slice", NameResult: array.Named("extracted_slice"), Custom: slicing.Directives,
		Verify: array.Verify(verifyExtractSlice), Eval: array.Eval(extractSlice), Cost: tensorop.Picks,
	},
	{
		Name: "tensor.insert_slice", NameResult: array.Named("inserted_slice"), Custom: slicing.Directives,
		Verify: array.Verify(verifyInsertSlice), Eval: array.Eval(insertSlice),
	},
	{
		Name: "tensor.parallel_insert_slice", Custom: slicing.Directives,
		Verify: array.Verify(verifyInsertSlice), Eval: array.Do(insertInParallel),
	},
	{
		Name: "tensor.pad", NameResult: array.Named("padded"), Custom: slicing.Directives,
		Verify: array.Verify(verifyPad, verifyBody), Eval: array.Eval(pad),
	},
	{
		Name: "tensor.concat", NameResult: array.Named("concat"),
		Verify: array.Verify(verifyConcat), Eval: array.Eval(concat),
	},
}

func verifyExtractSlice(op *ir.Op) error {
	return slicing.CheckSlice(op, op.Input("source").Type(), op.Result(0).Type())
}

func verifyInsertSlice(op *ir.Op) error {
	return slicing.CheckSlice(op, op.Input("dest").Type(), op.Input("source").Type())
}

// boxIn returns the op's slice of a whole, and the shape that a part of some type has: that less some sizes of 1.
func boxIn(c *opspec.Call, whole *tensor.Tensor, part *ir.Type) (box tensor.Box, shape []int64) {
	lists := slicing.ListsOf(c.Op)
	slice := lists.In(c)
	array.Need(slice.Within(whole.Shape))
	kept, _ := slicing.Kept(slicing.Shape(lists.Sizes.Static), part.Shape())
	return tensor.Box(slice), array.Pick(slice.Sizes, kept)
}

func extractSlice(c *opspec.Call) *tensor.Tensor {
	source := array.Input(c, "source")
	box, shape := boxIn(c, source, array.Out(c))
	return c.Cut(source, box).WithShape(shape...)
}

func paste(c *opspec.Call, into *tensor.Tensor) *tensor.Tensor {
	box, shape := boxIn(c, into, c.Op.Input("source").Type())
	into.Paste(box, tensor.NeedShape(array.Input(c, "source"), shape...).WithShape(box.Sizes...))
	return into
}

func insertSlice(c *opspec.Call) *tensor.Tensor { return paste(c, array.Input(c, "dest").Clone()) }

// insertInParallel changes its destination, which is the loop's own copy of a shared output.
func insertInParallel(c *opspec.Call) { paste(c, array.Input(c, "dest")) }

func verifyPad(op *ir.Op) error {
	from, to := op.Input("source").Type(), op.Result(0).Type()
	for _, side := range []string{"low", "high"} {
		if err := slicing.CheckList(op, side, "static_"+side); err != nil {
			return err
		}
		if err := opspec.Exactly(from.Rank()).Check(op, side+" paddings", op.Attr("static_"+side).Len()); err != nil {
			return err
		}
	}
	if to.Rank() != from.Rank() {
		return op.Errorf("needs one rank, but has %s and %s", from, to)
	}
	low, high := op.Attr("static_low").Ints(), op.Attr("static_high").Ints()
	for axis, size := range from.Shape() {
		isKnown := size != ir.Dynamic && low[axis] != slicing.Dynamic && high[axis] != slicing.Dynamic
		if padded := low[axis] + size + high[axis]; isKnown && padded != to.Dim(axis) {
			return op.Errorf("pads dimension %d to %d, but gives %s", axis, padded, to)
		}
	}
	return nil
}

func pad(c *opspec.Call) *tensor.Tensor {
	tensor.NeedElem(array.Input(c, "source"), array.Out(c).Elem())
	source := array.Of(c, c.Input("source"))
	low, high := slicing.ListOf(c.Op, "low", "static_low").In(c), slicing.ListOf(c.Op, "high", "static_high").In(c)
	shape := slices.Clone(source.Shape)
	for axis := range shape {
		shape[axis] += low[axis] + high[axis]
	}
	padding, inner := bodyOf(c), make([]int64, len(shape))
	result := array.Generate(c, array.Out(c).Elem(), shape, func(point []int64) opspec.Value {
		for axis, index := range point {
			inner[axis] = index - low[axis]
			if inner[axis] < 0 || inner[axis] >= source.Shape[axis] {
				return padding(point)
			}
		}
		return source.Load(inner)
	})
	return array.NeedType(result, array.Out(c))
}

func verifyConcat(op *ir.Op) error {
	result, axis := op.Result(0).Type(), op.Attr("dim").Int()
	if op.NumOperands() == 0 || axis < 0 || axis >= int64(result.Rank()) {
		return op.Errorf("needs some inputs, and a dimension of %s", result)
	}
	var total int64
	shape := slices.Clone(result.Shape())
	shape[axis] = ir.Dynamic
	for _, t := range op.OperandTypes() {
		if t.Elem() != result.Elem() || !ir.CompatibleShapes(t, result.WithShape(shape...)) {
			return op.Errorf("cannot make %s a part of %s", t, result)
		}
		if size := t.Dim(int(axis)); size == ir.Dynamic || total == ir.Dynamic {
			total = ir.Dynamic
		} else {
			total += size
		}
	}
	if size := result.Dim(int(axis)); size != total && size != ir.Dynamic && total != ir.Dynamic {
		return op.Errorf("joins %d elements along dimension %d, but gives %s", total, axis, result)
	}
	return nil
}

func concat(c *opspec.Call) *tensor.Tensor {
	return array.NeedType(c.Concat(ir.Map(c.In, array.Tensor), c.Op.Attr("dim").Int()), array.Out(c))
}
