package kernel

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// reduction folds elements with step, from start on.
type reduction struct {
	step  binary
	start float64
}

var (
	summation      = reduction{add, 0}
	multiplication = reduction{multiply, 1}
	greatest       = reduction{maximum, math.Inf(-1)}
	least          = reduction{minimum, math.Inf(1)}
)

var reductions = map[string]reduction{
	"Sum": summation, "Prod": multiplication, "Max": greatest, "Min": least, "All": {and, 1}, "Any": {or, 0},
}

func init() {
	for name, r := range reductions {
		define(func(c *Call) *Tensor { return c.dropReduced(c.reduce(r, c.Inputs[0], c.ints(1)...)) }, name)
	}
	define(func(c *Call) *Tensor { return c.dropReduced(c.mean(c.Inputs[0], c.ints(1)...)) }, "Mean")
	define(func(c *Call) *Tensor {
		return c.dropReduced(c.mapFloats(c.reduce(summation, c.apply(unaries["Square"], c.Inputs[0]), c.ints(1)...), math.Sqrt))
	}, "EuclideanNorm")
	define(func(c *Call) *Tensor { return c.argBest(func(a, b float64) bool { return a > b }) }, "ArgMax")
	define(func(c *Call) *Tensor { return c.argBest(func(a, b float64) bool { return a < b }) }, "ArgMin")
	define(func(c *Call) *Tensor { return c.scan(summation) }, "Cumsum")
	define(func(c *Call) *Tensor { return c.scan(multiplication) }, "Cumprod")
	define(func(c *Call) *Tensor {
		halfSquares := c.mapFloats(c.Inputs[0], func(x float64) float64 { return x * x / 2 })
		return c.reduce(summation, halfSquares.reshaped(halfSquares.Len()), 0).reshaped()
	}, "L2Loss")
}

// finiteStart is the start of r, with the largest number of the type for an infinity.
func (r reduction) finiteStart(elem *ir.Type) float64 {
	if !math.IsInf(r.start, 0) || !elem.IsFloat() {
		return r.start
	}
	return elem.FloatFromBits(elem.FloatToBits(r.start) - 1)
}

// filled returns a tensor of one value. For integers, an infinity stands for the end of their range.
func (c *Call) filled(elem *ir.Type, shape []int64, value float64) *Tensor {
	one := Of(elem, nil, value)
	if math.IsInf(value, 0) && elem.IsInt() {
		one.Ints[0] = math.MaxInt64 >> max(0, 64-elem.Width()-int(truth(elem.IsUnsigned())))
		if value < 0 {
			one.Ints[0] = ^one.Ints[0]
		}
	}
	return c.copyOf(whole(one.narrow()).stretched(shape))
}

// reduce folds x along some axes, and keeps those with size 1.
func (c *Call) reduce(r reduction, x *Tensor, axes ...int64) *Tensor {
	shape := slices.Clone(x.Shape)
	for _, axis := range axes {
		shape[axisIn(axis, x.rank())] = 1
	}
	result := c.filled(x.Elem, shape, r.start)
	whole(result).stretched(x.Shape).update(r.step, whole(x))
	return result
}

func (c *Call) mean(x *Tensor, axes ...int64) *Tensor {
	sum := c.reduce(summation, x, axes...)
	count := x.Len() / max(1, sum.Len())
	for i := range sum.Floats {
		sum.Floats[i] /= float64(count)
	}
	for i := range sum.Ints {
		sum.Ints[i] /= max(1, count)
	}
	return sum
}

func (c *Call) dropReduced(t *Tensor) *Tensor {
	if c.flag("keep_dims") {
		return t
	}
	var shape []int64
	for axis, reduced := range marks(c.ints(1), t.rank()) {
		if !reduced {
			shape = append(shape, t.Shape[axis])
		}
	}
	return t.reshaped(shape...)
}

func (c *Call) argBest(better func(a, b float64) bool) *Tensor {
	x := c.Inputs[0]
	axis := axisIn(c.integer(1), x.rank())
	result, size, inner := c.zeros(c.resultElem(0), removeDim(x.Shape, axis)...), x.Shape[axis], ir.Product(x.Shape[axis+1:])
	for i := range result.Len() {
		start := i/inner*size*inner + i%inner
		for k := range size {
			if better(x.At(start+k*inner), x.At(start+result.Ints[i]*inner)) {
				result.Ints[i] = k
			}
		}
	}
	return result
}

func (c *Call) scan(r reduction) *Tensor {
	x := c.Inputs[0]
	axis := axisIn(c.integer(1), x.rank())
	result := c.filled(x.Elem, x.Shape, r.start)
	to, from := whole(result), whole(x)
	if c.flag("reverse") {
		to, from = to.reversed(axis), from.reversed(axis)
	}
	lag := truth(c.flag("exclusive"))
	for k := lag; k < x.Shape[axis]; k++ {
		layer := to.along(axis, k, 1, 1)
		if k > 0 {
			layer.assign(to.along(axis, k-1, 1, 1))
		}
		layer.update(r.step, from.along(axis, k-lag, 1, 1))
	}
	return result
}
