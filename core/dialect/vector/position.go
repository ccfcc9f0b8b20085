package vector

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var positionOps = []opspec.Op{
	{
		Name: "vector.extract", Custom: slicing.Directives,
		Verify: array.Verify(verifyExtract), Eval: atPosition(extract),
	},
	{Name: "vector.insert", Custom: slicing.Directives, Verify: array.Verify(verifyInsert), Eval: atPosition(insert)},
	{Name: "vector.extractelement", Verify: array.Verify(positioned("vector")), Eval: atElement(extract)},
	{Name: "vector.insertelement", Verify: array.Verify(positioned("dest")), Eval: atElement(insert)},
	{Name: "vector.extract_strided_slice", Verify: array.Verify(verifyExtractSlice), Eval: array.Eval(extractSlice)},
	{Name: "vector.insert_strided_slice", Verify: array.Verify(verifyInsertSlice), Eval: array.Eval(insertSlice)},
	{Name: "vector.scalable.extract", Verify: array.Verify(array.SameElements), Eval: array.Eval(extractRun)},
	{Name: "vector.scalable.insert", Verify: array.Verify(array.SameElements), Eval: array.Eval(insertRun)},
}

func verifyExtract(op *ir.Op) error {
	return verifyPosition(op, op.Operand(0).Type(), op.Result(0).Type())
}

func verifyInsert(op *ir.Op) error {
	return verifyPosition(op, op.Operand(1).Type(), op.Operand(0).Type())
}

func verifyPosition(op *ir.Op, whole, part *ir.Type) error {
	if err := slicing.CheckList(op, "dynamic_position", "static_position"); err != nil {
		return err
	}
	position := op.Attr("static_position").Ints()
	if len(position) > whole.Rank() {
		return op.Errorf("has a position of %d indexes in %s", len(position), whole)
	}
	for axis, index := range position {
		if index != slicing.Dynamic && (index < poison || index >= whole.Dim(axis)) {
			return op.Errorf("has index %d, which is outside dimension %d of %s", index, axis, whole)
		}
	}
	rest := whole.Shape()[len(position):]
	if part.Elem() == whole.Elem() && ir.Product(rest) == 1 && ir.Product(part.Shape()) == 1 {
		return nil
	}
	return array.Has(op, "the part at its position", part, whole.Elem(), rest)
}

func positioned(name string) func(op *ir.Op) error {
	return func(op *ir.Op) error {
		if t := op.Input(name).Type(); t.Rank() != len(op.Inputs("position")) {
			return op.Errorf("needs a vector of rank 1 with a position, or of rank 0 without, but has %s", t)
		}
		return nil
	}
}

func atPosition(act func(c *opspec.Call, position []int64)) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		list := slicing.ListOf(op, "dynamic_position", "static_position")
		var position []int64
		return array.Do(func(c *opspec.Call) {
			position = list.Append(position[:0], c)
			act(c, position)
		}), nil
	})
}

func atElement(act func(c *opspec.Call, position []int64)) opspec.Evaluator {
	return array.Do(func(c *opspec.Call) { act(c, array.Ints(c, "position")) })
}

// spanAt returns the elements of a vector that lie at a position. Outside the vector there are none, and the op gives
// poison, which is no error until it is used.
func spanAt(shape, position []int64) (first, count int64) {
	for axis, index := range position {
		if index < 0 || index >= shape[axis] {
			return 0, 0
		}
	}
	count = ir.Product(shape[len(position):])
	return array.Position(shape[:len(position)], position) * count, count
}

func givePoison(c *opspec.Call) {
	t := array.Out(c)
	give(c, array.Splat(c, t.Elem(), t.Shape(), c.Machine.Junk(t.Elem())))
}

func extract(c *opspec.Call, position []int64) {
	source, t := array.Tensor(c.In[0]), array.Out(c)
	switch first, count := spanAt(source.Shape, position); {
	case count == 0:
		givePoison(c)
	case t.IsVector():
		c.Out[0] = array.Value(source.Span(first, count).WithShape(t.Shape()...))
	default:
		c.Out[0] = interp.ElementOf(source, first)
	}
}

func insert(c *opspec.Call, position []int64) {
	result := array.Tensor(c.In[1]).Clone()
	c.Out[0] = array.Value(result)
	if first, count := spanAt(result.Shape, position); count > 0 {
		put(result, first, c.In[0])
	} else {
		givePoison(c)
	}
}

// put stores a scalar, or all elements of a vector, from some element on.
func put(into *tensor.Tensor, first int64, v opspec.Value) {
	if part, isVector := v.Object.(*tensor.Tensor); isVector {
		into.CopySpan(first, part, 0, part.Len())
	} else {
		interp.SetElement(into, first, v)
	}
}

// boxOf returns the block of a shape whose first indexes are the attribute offsets. It ends in some sizes.
func boxOf(op *ir.Op, rank int, sizes []int64) tensor.Box {
	ones := slices.Repeat([]int64{1}, rank)
	offsets := make([]int64, rank)
	copy(offsets, op.Attr("offsets").Ints())
	return tensor.Box{Offsets: offsets, Sizes: slices.Concat(ones[len(sizes):], sizes), Strides: ones}
}

func verifyBox(op *ir.Op, whole *ir.Type, sizes []int64) error {
	if strides := op.Attr("strides").Ints(); slicing.Count(strides, 1) != len(strides) {
		return op.Errorf("needs strides of 1, not %v", strides)
	}
	if err := slicing.Slice(boxOf(op, whole.Rank(), sizes)).Within(whole.Shape()); err != nil {
		return op.Errorf("%v", err)
	}
	return array.SameElements(op)
}

func verifyExtractSlice(op *ir.Op) error {
	source, sizes := op.Operand(0).Type(), op.Attr("sizes").Ints()
	if len(sizes) > source.Rank() || len(sizes) != op.Attr("offsets").Len() || len(sizes) != op.Attr("strides").Len() {
		return op.Errorf("needs as many offsets, sizes and strides, and no more than %s has dimensions", source)
	}
	shape := slices.Concat(sizes, source.Shape()[len(sizes):])
	if err := array.Gives(op, source.Elem(), shape); err != nil {
		return err
	}
	return verifyBox(op, source, shape)
}

func extractSlice(c *opspec.Call) *tensor.Tensor {
	shape := array.Out(c).Shape()
	return c.Cut(array.Input(c, "vector"), boxOf(c.Op, len(shape), shape))
}

func verifyInsertSlice(op *ir.Op) error {
	part, whole := op.Operand(0).Type(), op.Operand(1).Type()
	offsets, strides := op.Attr("offsets").Len(), op.Attr("strides").Len()
	if part.Rank() > whole.Rank() || offsets != whole.Rank() || strides != part.Rank() {
		return op.Errorf("needs an offset for each dimension of %s, and a stride for each of %s", whole, part)
	}
	return verifyBox(op, whole, part.Shape())
}

func insertSlice(c *opspec.Call) *tensor.Tensor {
	part, result := array.Input(c, "valueToStore"), array.Input(c, "dest").Clone()
	box := boxOf(c.Op, len(result.Shape), part.Shape)
	result.Paste(box, part.WithShape(box.Sizes...))
	return result
}

func runAt(c *opspec.Call, length int64) tensor.Box {
	return tensor.Box{Offsets: []int64{c.Op.Attr("pos").Int()}, Sizes: []int64{length}, Strides: []int64{1}}
}

func extractRun(c *opspec.Call) *tensor.Tensor {
	return c.Cut(array.Input(c, "source"), runAt(c, array.Out(c).Dim(0)))
}

func insertRun(c *opspec.Call) *tensor.Tensor {
	part, result := array.Input(c, "valueToStore"), array.Input(c, "dest").Clone()
	result.Paste(runAt(c, part.Len()), part)
	return result
}
