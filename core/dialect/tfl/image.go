package tfl

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func imageOps(s *specs) {
	s.add("max_pool_2d", spec{
		Eval: eval(func(c *call) *tensor.Tensor { return c.MaxPool(c.Input("input"), sweeps(c.Op)) }),
	})
	s.add("average_pool_2d", spec{Eval: evalEither(averagePool, integerAverage)})
	s.add("resize_bilinear", spec{Eval: eval(ops.Resize("input", false))})
	s.add("resize_nearest_neighbor", spec{Eval: eval(ops.Resize("input", true))})
	s.add("space_to_depth", spec{
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.SpaceToDepth(c.Input("input"), c.Attr("block_size").Int())
		}),
	})
	s.add("depth_to_space", spec{
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.DepthToSpace(c.Input("input"), c.Attr("block_size").Int())
		}),
	})
	s.add("space_to_batch_nd", spec{Eval: eval(ops.InBlocks("paddings", (*tensor.Math).SpaceToBatch))})
	s.add("batch_to_space_nd", spec{Eval: eval(ops.InBlocks("indices", (*tensor.Math).BatchToSpace))})
	s.add("non_max_suppression_v4", spec{Eval: evalAll(func(c *call) []*tensor.Tensor {
		return slices.Delete(suppress(c, 0), 1, 2)
	})})
	s.add("non_max_suppression_v5", spec{Eval: evalAll(func(c *call) []*tensor.Tensor {
		return suppress(c, c.Float("soft_nms_sigma"))
	})})
}

func averagePool(c *call) *tensor.Tensor { return c.AveragePool(c.Input("input"), sweeps(c.Op)) }

// integerAverage rounds the mean of the stored integers away from zero.
func integerAverage(c *call, inSteps stepper) *tensor.Tensor {
	means, zero := inSteps(ir.F64), c.Elem(0).Quant().ZeroPoints[0]
	from, to := tensorop.Scale(c.Input("input").Elem), tensorop.Scale(c.Elem(0))
	return activated(c, means.Shape, func(i int64) int64 {
		mean := float32(means.At(i)*from/to + float64(zero)) // float32 makes a half exact again.
		return int64(math.Round(float64(mean))) - zero
	})
}
