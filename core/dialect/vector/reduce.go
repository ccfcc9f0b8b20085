package vector

import (
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var reduceOps = []opspec.Op{
	{Name: "vector.reduction", Verify: array.Verify(verifyReduction, verifyKind), Eval: array.Do(reduction)},
	{Name: "vector.multi_reduction", Verify: array.Verify(verifyMultiReduction), Eval: array.Do(multiReduction)},
	{Name: "vector.scan", Verify: array.Verify(verifyScan, verifyKind), Eval: array.Do(scan)},
}

func verifyReduction(op *ir.Op) error {
	source := op.Input("vector").Type()
	if source.Rank() > 1 {
		return op.Errorf("needs a vector of rank 0 or 1, not %s", source)
	}
	return array.Gives(op, source.Elem(), nil)
}

func reduction(c *opspec.Call) {
	source, k, mask := array.Input(c, "vector"), kindOf(c.Op), maskAround(c)
	result := k.start(source.Elem)
	if given := c.Inputs("acc"); len(given) > 0 {
		result = given[0]
	}
	for at := range source.Len() {
		if mask.allows(at) {
			result = k.combine(source.Elem, result, interp.ElementOf(source, at))
		}
	}
	c.Out[0] = result
}

func verifyMultiReduction(op *ir.Op) error {
	source := op.Input("source").Type()
	return array.Gives(op, source.Elem(), array.Without(source.Shape(), op.Attr("reduction_dims").Ints()))
}

func multiReduction(c *opspec.Call) {
	source, result := array.Input(c, "source"), operand(c, 1).Clone()
	k, mask, axes := kindOf(c.Op), maskAround(c), c.Op.Attr("reduction_dims").Ints()
	for at, point := range array.Points(c, source.Shape) {
		if mask.allows(at) {
			k.accumulate(result, array.Position(result.Shape, array.Without(point, axes)), interp.ElementOf(source, at))
		}
	}
	give(c, result)
}

// accumulate combines an element of a vector with a number.
func (k kind) accumulate(into *tensor.Tensor, at int64, v opspec.Value) {
	interp.SetElement(into, at, k.combine(into.Elem, interp.ElementOf(into, at), v))
}

func verifyScan(op *ir.Op) error {
	source, axis := op.Input("source").Type(), op.Attr("reduction_dim").Int()
	if axis < 0 || axis >= int64(source.Rank()) {
		return op.Errorf("scans along dimension %d, which %s lacks", axis, source)
	}
	initial := op.Input("initial_value").Type()
	return array.Has(op, "its initial value", initial, initial.Elem(), tensor.RemoveDim(source.Shape(), axis))
}

// scan uses its initial value only if it is exclusive, as MLIR's lowering does.
func scan(c *opspec.Call) {
	k, axis := kindOf(c.Op), c.Op.Attr("reduction_dim").Int()
	layers := c.Unstack(array.Input(c, "source"), axis)
	if !c.Op.Attr("inclusive").Bool() {
		layers = append([]*tensor.Tensor{array.Input(c, "initial_value")}, layers[:len(layers)-1]...)
	}
	for i := 1; i < len(layers); i++ {
		total := layers[i-1].Clone()
		for at := range total.Len() {
			k.accumulate(total, at, interp.ElementOf(layers[i], at))
		}
		layers[i] = total
	}
	c.Out[0], c.Out[1] = array.Value(c.Stack(layers, axis)), array.Value(layers[len(layers)-1])
}
