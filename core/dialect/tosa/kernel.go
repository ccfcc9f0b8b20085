package tosa

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

type (
	call   = tensorop.Call
	kernel = tensorop.Kernel
)

// eval makes an evaluator that holds what a kernel gives against the op's type.
func eval(compute kernel) opspec.Evaluator { return evalAll(tensorop.Single(compute)) }

func evalAll(compute tensorop.Kernels) opspec.Evaluator {
	return tensorop.EvalAll(func(c *call) []*tensor.Tensor {
		if slices.ContainsFunc(append(c.Op.OperandTypes(), c.Results...), tensor.IsQuantized) {
			tensor.Unsupportedf("has no kernel for quantized types")
		}
		results := compute(c)
		for i, result := range results {
			array.NeedType(result, c.Results[i])
		}
		return results
	})
}

// exact returns a Math for integers that are held as floats, which nothing may round.
func exact(c *call) *tensor.Math {
	return &tensor.Math{MaxElements: c.MaxElements, Poll: c.Poll, Recycler: c.Recycler}
}

// mapInts computes a tensor of the result's type from each integer of another, and its place.
func mapInts(c *call, x *tensor.Tensor, f func(at, value int64) int64) *tensor.Tensor {
	values := tensor.Indexes(x)
	for at, value := range values {
		values[at] = f(int64(at), value)
	}
	return tensor.Of(c.Elem(0), x.Shape, values...)
}

// saturated keeps an integer within the range of a signed type.
func saturated(elem *ir.Type, value int64) int64 {
	low, high := ir.StorageRange(true, elem.Width())
	return min(max(value, low), high)
}

func ignoresNaN(c *call) bool { return c.Attr("nan_mode").Str() == "IGNORE" }

// gives returns an error unless the result may have a shape.
func gives(op *ir.Op, shape []int64) error {
	if t := op.Result(0).Type(); !ir.CompatibleShapes(t, t.WithShape(shape...)) {
		return op.Errorf("gives the shape %s, but its result is declared as %s", dim.Text(t.WithShape(shape...)), t)
	}
	return nil
}

// ranks checks that the first operands have some ranks, if theirs are known.
func ranks(wanted ...int) func(op *ir.Op) error {
	return func(op *ir.Op) error {
		for i, rank := range wanted {
			if t := op.Operand(i).Type(); t.HasRank() && t.Rank() != rank {
				return op.Errorf("needs rank %d for its operand '%s', not %s", rank, opspec.Of(op).Operands[i].Name, t)
			}
		}
		return nil
	}
}
