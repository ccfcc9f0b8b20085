package tfl

import (
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/tensor"
)

// indexOps are those that pick, place or find elements by tensors of indexes.
func indexOps(s *specs) {
	s.add("gather", spec{
		Fold: computes(),
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.Gather(c.Input("params"), c.Input("indices"), c.Attr("axis").Int(), c.Attr("batch_dims").Int())
		}),
		Cost: tensorop.Picks,
	})
	s.add("embedding_lookup", spec{
		Fold: computes(),
		Eval: eval(func(c *call) *tensor.Tensor { return c.Gather(c.Input("value"), c.Input("lookup"), 0, 0) }),
		Cost: tensorop.Picks,
	})
	s.add("gather_nd", spec{
		Eval: eval(func(c *call) *tensor.Tensor { return c.GatherPoints(c.Input("params"), c.Input("indices")) }),
		Cost: tensorop.Picks,
	})
	s.add("scatter_nd", spec{Eval: evalCopying(ops.ScatterNd)})
	s.add("one_hot", spec{Eval: evalCopying(ops.OneHot)})
	s.add("bucketize", spec{Eval: eval(ops.Bucketize)})
	s.add("where", spec{Eval: eval(func(c *call) *tensor.Tensor { return c.NonZero(c.Input("condition")) })})
	s.add("unique", spec{
		Eval: evalAll(func(c *call) []*tensor.Tensor { return tensorop.Pair(c.Unique(c.Input("input"), c.Elem(1))) }),
	})
}
