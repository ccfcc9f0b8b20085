package tosa

import (
	"math"
	"math/bits"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var poolOps = []opspec.Op{
	{Name: "tosa.max_pool2d", Verify: array.Verify(ranks(4), windowChecks(2), verifyPool), Eval: eval(maxPool)},
	{Name: "tosa.avg_pool2d", Verify: array.Verify(ranks(4), windowChecks(2), verifyPool), Eval: eval(averagePool)},
}

func verifyPool(op *ir.Op) error {
	sweeps := sweepsOf(op, "pad")
	for _, sweep := range sweeps {
		if max(sweep.Padding.Before, sweep.Padding.After) >= sweep.Width {
			return op.Errorf("needs less padding than its kernel is wide")
		}
	}
	return verifyCounts(op, sweeps)
}

func maxPool(c *call) *tensor.Tensor {
	x, sweeps := c.Only(), sweepsOf(c.Op, "pad")
	if !x.HasFloat(math.IsNaN) {
		return c.MaxPool(x, sweeps)
	}
	isNaN := c.Test(x, math.IsNaN)
	numbers := c.MaxPool(c.Select(isNaN, tensor.Scalar(x.Elem, math.Inf(-1)), x), sweeps)
	if ignoresNaN(c) {
		return numbers
	}
	return c.Select(c.MaxPool(isNaN, sweeps), tensor.Scalar(x.Elem, math.NaN()), numbers)
}

func averagePool(c *call) *tensor.Tensor {
	x, sweeps := c.Input("input"), sweepsOf(c.Op, "pad")
	if x.Elem.IsFloat() {
		return c.AveragePool(x, sweeps)
	}
	m, one := exact(c), tensor.Scalar(ir.F64, 1)
	window := m.Broadcast(one, []int64{sweeps[0].Width, sweeps[1].Width, 1, x.Dim(3)})
	sums := m.Cast(m.Convolve(m.Cast(centered(c, "input"), ir.F64), window, sweeps), ir.I64)
	counts := m.Cast(m.Convolve(m.Broadcast(one, x.Shape), window, sweeps), ir.I64)
	zero := c.Int("output_zp")
	return mapInts(c, sums, func(at, sum int64) int64 {
		// The division is a multiplication by the reciprocal, in 30 bits and as many as the count has.
		count := counts.Int(at)
		extra := int64(bits.Len64(uint64(count - 1)))
		return saturated(x.Elem, scaled(sum, (1<<30+1)<<extra/count, 30+extra, false)+zero)
	})
}
