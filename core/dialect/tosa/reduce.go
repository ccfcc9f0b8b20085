package tosa

import (
	"math"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var reductions = map[string]tensor.Reduction{
	"all": tensor.All, "any": tensor.Any, "max": tensor.Greatest, "min": tensor.Least,
	"product": tensor.Product, "sum": tensor.Sum,
}

func reduceOps() []opspec.Op {
	ops := []opspec.Op{{Name: "tosa.argmax", Verify: array.Verify(verifyAxis, verifyArgMax), Eval: eval(argMax)}}
	checks := array.Verify(verifyAxis, keepsRank, verifyReduced)
	for name, reduction := range reductions {
		ops = append(ops, opspec.Op{Name: "tosa.reduce_" + name, Verify: checks, Eval: eval(reducing(reduction))})
	}
	return ops
}

func verifyReduced(op *ir.Op) error {
	result, axis := op.Result(0).Type(), op.Attr("axis").Int()
	if size := result.Dim(int(axis)); size != 1 && size != ir.Dynamic {
		return op.Errorf("reduces dimension %d to 1, but gives %s", axis, result)
	}
	return nil
}

func reducing(r tensor.Reduction) kernel {
	return func(c *call) *tensor.Tensor {
		x, reduction := c.Only(), r
		if x.Rank() == 0 {
			return x
		}
		if ignoresNaN(c) && x.Elem.IsFloat() {
			reduction = tensor.Reduction{Step: heedingNaN(c, r.Step), Start: math.NaN()}
		}
		return c.Reduce(reduction, x, c.Attr("axis").Int())
	}
}

func verifyArgMax(op *ir.Op) error {
	if input := op.Operand(0).Type(); input.Rank() > 0 {
		return gives(op, tensor.RemoveDim(input.Shape(), op.Attr("axis").Int()))
	}
	return nil
}

// argMax finds the first of the greatest elements. Unless NaNs are ignored, those are greater than all others.
func argMax(c *call) *tensor.Tensor {
	x, axis := c.Only(), c.Attr("axis").Int()
	best := c.ArgBest(tensor.Greater, x, axis, c.Elem(0))
	if ignoresNaN(c) || !x.HasFloat(math.IsNaN) {
		return best
	}
	isNaN := c.Test(x, math.IsNaN)
	first := c.ArgBest(tensor.Greater, c.Cast(isNaN, ir.I8), axis, c.Elem(0))
	return c.Select(c.Reduce(tensor.Any, isNaN, axis).Drop(axis), first, best)
}
