package xla

import (
	"github.com/passlens/passlens/core/tensor"
)

func cholesky(c *call) *tensor.Tensor {
	factors, _ := c.choleskyFactors(c.flag("lower"))
	return factors
}

func (c *call) choleskyFactors(isLower bool) (factors, failures *tensor.Tensor) {
	if isLower {
		return c.Cholesky(c.operand(0))
	}
	factors, failures = c.Cholesky(c.Transposed(c.operand(0)))
	return c.Transposed(factors), failures
}

func triangularSolve(c *call) *tensor.Tensor {
	isTransposed := c.word("transpose_a") == "TRANSPOSE" || c.word("transpose_a") == "ADJOINT"
	part := tensor.Triangle{Lower: c.flag("lower"), UnitDiagonal: c.flag("unit_diagonal")}
	return c.solve(part, c.flag("left_side"), isTransposed)
}

// solve finds the X with A X = B, or with X A = B, which is Aᵀ Xᵀ = Bᵀ.
func (c *call) solve(part tensor.Triangle, isLeft, isTransposed bool) *tensor.Tensor {
	a, b := c.operand(0), c.operand(1)
	if isTransposed == isLeft {
		a, part.Lower = c.Transposed(a), !part.Lower
	}
	if isLeft {
		return c.SolveTriangular(a, b, part)
	}
	return c.Transposed(c.SolveTriangular(a, c.Transposed(b), part))
}

// normalizing is the routine of a batch norm that is written for features along the last axis.
func normalizing(run func(c *call, epsilon float64) []*tensor.Tensor) routine {
	return func(c *call) []*tensor.Tensor {
		rank := c.operand(0).Rank()
		features := []int64{c.axis("feature_index", rank)}
		order := append(otherAxes(rank, features), features...)
		for i, x := range c.operands {
			if x.Rank() == rank {
				c.operands[i] = c.Transpose(x, order...)
			}
		}
		results := run(c, c.Attrs.Get("epsilon").Float())
		results[0] = c.Transpose(results[0], tensor.Inverse(order)...)
		return results
	}
}

// givenNorm has the mean of an operand, and the variance of the next.
func (c *call) givenNorm(mean int, epsilon float64) tensor.BatchNorm {
	x := c.operand(0)
	return tensor.BatchNorm{
		Mean: tensor.PerChannel(c.operand(mean), x), Variance: tensor.PerChannel(c.operand(mean+1), x), Epsilon: epsilon,
	}
}

func batchNormInference(c *call, epsilon float64) []*tensor.Tensor {
	return []*tensor.Tensor{c.Normalize(c.givenNorm(3, epsilon), c.operand(0), c.operand(1), c.operand(2))}
}

func batchNormTraining(c *call, epsilon float64) []*tensor.Tensor {
	x := c.operand(0)
	norm := tensor.BatchStatistics(x, epsilon)
	normalized := c.Normalize(norm, x, c.operand(1), c.operand(2))
	shape := []int64{x.Dim(-1)}
	return []*tensor.Tensor{normalized, c.Rounded(x.Elem, shape, norm.Mean), c.Rounded(x.Elem, shape, norm.Variance)}
}

func batchNormGrad(c *call, epsilon float64) []*tensor.Tensor {
	norm := c.givenNorm(2, epsilon)
	norm.OfBatch = true
	byOperand, byScale, byOffset := c.NormalizeGradients(norm, c.operand(0), c.operand(1), c.operand(4))
	return []*tensor.Tensor{byOperand, byScale, byOffset}
}
