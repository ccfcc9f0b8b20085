package array

import (
	"iter"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Do makes an evaluator of a function that fills in the results itself.
func Do(act func(c *opspec.Call)) opspec.Evaluator {
	return func(c *opspec.Call) (err error) {
		defer tensor.Recover(&err)
		act(c)
		return nil
	}
}

// Eval makes an evaluator for an op whose one result is a tensor or a vector.
func Eval(kernel func(c *opspec.Call) *tensor.Tensor) opspec.Evaluator {
	return Do(func(c *opspec.Call) { c.Out[0] = Value(kernel(c)) })
}

// Need fails if there is an error.
func Need(err error) {
	if err != nil {
		tensor.Fail(err)
	}
}

// Input returns the tensor or the vector that is the operand of a name.
func Input(c *opspec.Call, name string) *tensor.Tensor { return Tensor(c.Input(name)) }

// Ints returns a run of integer operands.
func Ints(c *opspec.Call, name string) []int64 { return ir.Map(c.Inputs(name), opspec.Value.Int) }

// Out returns the type of the op's first result.
func Out(c *opspec.Call) *ir.Type { return c.Op.Result(0).Type() }

// NeedType returns a tensor whose shape must be one that a type allows.
func NeedType(x *tensor.Tensor, t *ir.Type) *tensor.Tensor {
	fits := func(have, want int64) bool { return have == want || want == ir.Dynamic }
	if t.HasRank() && !slices.EqualFunc(x.Shape, t.Shape(), fits) {
		tensor.Failf("has a shape mismatch: it gives the shape %v as %s", x.Shape, t)
	}
	return x
}

const pointsBetweenPolls = 4096

// Points yields the indexes of each element of a shape, and its place in row-major order. The slice is used again.
func Points(c *opspec.Call, shape []int64) iter.Seq2[int64, []int64] {
	return func(yield func(int64, []int64) bool) {
		if slices.ContainsFunc(shape, func(size int64) bool { return size <= 0 }) {
			return
		}
		point := make([]int64, len(shape))
		for at := int64(0); yield(at, point) && advance(point, shape); at++ {
			if at%pointsBetweenPolls == pointsBetweenPolls-1 && c.Poll != nil {
				Need(c.Poll())
			}
		}
	}
}

func advance(point, shape []int64) bool {
	for axis := len(shape) - 1; axis >= 0; axis-- {
		if point[axis]++; point[axis] < shape[axis] {
			return true
		}
		point[axis] = 0
	}
	return false
}

// Pick returns the entries of a list at some positions.
func Pick[T any, N int | int64](list []T, positions []N) []T {
	return ir.Map(positions, func(position N) T { return list[position] })
}

// Without returns the entries of a list that are at none of some positions.
func Without[T any](list []T, positions []int64) (rest []T) {
	for position, entry := range list {
		if !slices.Contains(positions, int64(position)) {
			rest = append(rest, entry)
		}
	}
	return rest
}
