package vector

import (
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var printOps = []opspec.Op{{Name: "vector.print", Eval: array.Do(printNumbers)}}

// printNumbers records what the calls record to which the op is lowered: each number by itself, and no punctuation.
func printNumbers(c *opspec.Call) {
	if len(c.In) == 0 {
		return
	}
	source := operand(c, 0)
	for at := range source.Len() {
		array.Need(c.Machine.Record("print", printed(source.Elem, interp.ElementOf(source, at))))
	}
}

// printed widens an integer to 64 bits, as the lowering does. A truth is 0 or 1.
func printed(t *ir.Type, v opspec.Value) *tensor.Tensor {
	switch {
	case t.IsFloat():
		return interp.TensorOf(t, v)
	case t.IsUnsigned() || t == ir.I1:
		return tensor.Scalar(ir.I64, int64(interp.Unsigned(t, v)))
	}
	return tensor.Scalar(ir.I64, v.Int())
}
