package tensorop

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Picks is the cost of an op that reads only what it picks from its operands.
func Picks(_ *ir.Op, _, results []*ir.Type) opspec.Work {
	return opspec.Work{Reads: results, Writes: results}
}

// Ran is an op together with the shapes that its operands and its result turned out to have.
type Ran struct {
	*ir.Op
	inputs []*ir.Type
	Out    *ir.Type
}

// Type returns the type of an operand, or nil.
func (r Ran) Type(name string) *ir.Type {
	if start, end := r.InputRange(name); start < end {
		return r.inputs[start]
	}
	return nil
}

// Multiplies is the cost of an op that comes down to a product of matrices.
func Multiplies(product func(r Ran) opspec.Matmul) opspec.Coster {
	return func(op *ir.Op, inputs, results []*ir.Type) opspec.Work {
		work := opspec.Work{Reads: inputs, Writes: results}
		if len(results) == 1 && len(inputs) >= 2 {
			work.Matmul = product(Ran{op, inputs, results[0]})
		}
		return work
	}
}

// Product returns the work of multiplying the matrices in the last two dimensions of two tensors.
func Product(left, right, result *ir.Type, transposeLeft bool) opspec.Matmul {
	if left.Rank() < 2 || result.Rank() < 2 {
		return opspec.Matmul{}
	}
	batch := ir.Product(result.Shape()[:result.Rank()-2])
	product := opspec.Matmul{Batch: batch, M: result.Dim(-2), K: left.Dim(-1), N: result.Dim(-1)}
	if transposeLeft {
		product.K = left.Dim(-2)
	}
	if right.Rank() == 2 {
		// All of the batch streams past the same weights.
		product.Batch, product.M = 1, batch*product.M
	}
	return product
}

// Unrolled returns the product of a convolution's patches with its filter, whose features are along an axis.
func Unrolled(filter *ir.Type, featureAxis int, output *ir.Type) opspec.Matmul {
	if filter.Rank() < 2 || filter.NumElements() <= 0 {
		return opspec.Matmul{}
	}
	features := filter.Dim(featureAxis)
	return opspec.Matmul{Batch: 1, M: output.NumElements() / features, K: filter.NumElements() / features, N: features}
}
