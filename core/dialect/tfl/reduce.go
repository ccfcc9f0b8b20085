package tfl

import (
	"math"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func reduction(r tensor.Reduction, axes string) spec { return spec{Eval: eval(ops.By(r).Along(axes))} }

func reductionOps(s *specs) {
	s.add("sum", computed(reduction(tensor.Sum, "axes")))
	s.add("reduce_prod", reduction(tensor.Product, "axes"))
	s.add("reduce_max", reduction(tensor.Greatest, "axes"))
	s.add("reduce_min", reduction(tensor.Least, "axes"))
	s.add("reduce_all", reduction(tensor.All, "reduction_indices"))
	s.add("reduce_any", reduction(tensor.Any, "reduction_indices"))
	s.add("mean", spec{Eval: evalEither(ops.Reducer((*tensor.Math).Mean).Along("axis"), integerMean)})
	s.add("cumsum", spec{Eval: eval(ops.Scanning(tensor.Sum, "input"))})
	s.add("arg_max", argBest(tensor.Greater))
	s.add("arg_min", argBest(tensor.Less))
	s.add("topk_v2", spec{Eval: evalAll(ops.TopK)})

	s.add("segment_sum", spec{Eval: eval(func(c *call) *tensor.Tensor {
		ids := c.Input("segment_ids")
		return c.Segments(tensor.Sum, c.Input("input"), ids, tensor.Extent(ids))
	})})
	s.add("unsorted_segment_sum", unsortedSegments(tensor.Sum))
	s.add("unsorted_segment_prod", unsortedSegments(tensor.Product))
	s.add("unsorted_segment_max", unsortedSegments(tensor.Greatest))
	s.add("unsorted_segment_min", unsortedSegments(tensor.Least))
}

func integerMean(c *call, inSteps stepper) *tensor.Tensor {
	x, means := c.Input("input"), inSteps(ir.F64)
	count := float64(x.Len() / max(1, means.Len()))
	rescale := c.Rescale("result", tensorop.Scale(x.Elem)/tensorop.Scale(c.Elem(0))/count)
	return activated(c, means.Shape, func(i int64) int64 {
		return rescale.Times(int64(math.Round(means.At(i) * count)))
	})
}

func argBest(better tensor.Relation) spec {
	return spec{Eval: eval(func(c *call) *tensor.Tensor {
		return c.ArgBest(better, c.Input("input"), c.Int("dim"), c.Elem(0))
	})}
}

func unsortedSegments(r tensor.Reduction) spec {
	return spec{Eval: eval(func(c *call) *tensor.Tensor {
		return c.Segments(r, c.Input("input"), c.Input("segment_ids"), c.Int("num_segments"))
	})}
}
