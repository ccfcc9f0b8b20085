package linalg

import (
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var softmax = opspec.Op{
	Name:           "linalg.softmax",
	OperandEffects: softmaxEffects,
	Verify:         array.Verify(verifySoftmax),
	Eval:           array.Do(evalSoftmax),
}

func softmaxEffects(op *ir.Op, operand int) opspec.Effects {
	switch {
	case !op.Operand(operand).Type().IsMemRef():
		return 0
	case operand == 0:
		return opspec.Reads
	}
	return opspec.Writes
}

func verifySoftmax(op *ir.Op) error {
	input, output := op.Input("input").Type(), op.Input("output").Type()
	if !ir.CompatibleShapes(input, output) {
		return op.Errorf("needs one shape, but has %s and %s", input, output)
	}
	if axis := op.Attr("dimension").Int(); axis < 0 || axis >= int64(input.Rank()) {
		return op.Errorf("has dimension %d, which %s lacks", axis, input)
	}
	return verifyResults(op, ir.Types(output))
}

func evalSoftmax(c *opspec.Call) {
	input, output := array.Of(c, c.Input("input")).Contents(), array.Destination(c, c.Input("output"))
	axis := c.Op.Attr("dimension").Int()
	order := append(tensor.RemoveDim(tensor.Count(input.Rank()), axis), axis)
	rows := c.Softmax(c.Transpose(input, order...), 1)
	output.Fill(c.Cast(c.Transpose(rows, tensor.Inverse(order)...), c.Op.Input("output").Type().Elem()))
	if len(c.Out) > 0 {
		c.Out[0] = output.Value()
	}
}
