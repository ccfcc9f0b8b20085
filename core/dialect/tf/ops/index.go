package ops

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// indexOps are those that pick or place elements by tensors of indexes.
func indexOps(s *specs) {
	s.add("Gather", spec{
		Infer: infer(func(q query) *ir.Type { return gathered(q, q.Type("params"), 0) }),
		Eval:  eval(func(c *call) *tensor.Tensor { return gather(c, c.Input("params"), 0) }),
		Cost:  tensorop.Picks,
	})
	s.add("GatherV2", spec{
		Verify:     checks(tensorop.RankWithin("axis", 0, 1), checkGather),
		InferNeeds: "batch_dims",
		Infer:      infer(inferGatherV2),
		Eval:       eval(func(c *call) *tensor.Tensor { return gather(c, c.Input("params"), c.Int("axis")) }),
		Cost:       tensorop.Picks,
	})
	s.add("GatherNd", spec{
		Infer: infer(func(q query) *ir.Type { return gatheredPoints(q.Type("params"), q.Type("indices")) }),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.GatherPoints(c.Input("params"), c.Input("indices")) }),
		Cost:  tensorop.Picks,
	})
	s.add("ScatterNd", spec{Infer: spelledBy("shape"), Eval: eval(ScatterNd)})
	s.add("TensorScatterUpdate", tensorScatter(nil))
	s.add("TensorScatterAdd", tensorScatter(&tensor.Add))
	s.add("TensorScatterSub", tensorScatter(&tensor.Subtract))
	s.add("TensorScatterMax", tensorScatter(&tensor.Maximum))
	s.add("TensorScatterMin", tensorScatter(&tensor.Minimum))
	s.add("DynamicPartition", spec{
		Infer: infer(func(q query) *ir.Type { return rowsOf(ir.Dynamic, q.Type("data"), q.Type("partitions").Rank()) }),
		Eval: evalAll(func(c *call) []*tensor.Tensor {
			return c.Partition(c.Input("data"), c.Input("partitions"), int64(len(c.Results)))
		}),
	})
	s.add("DynamicStitch ParallelDynamicStitch", spec{
		Infer: infer(inferStitch),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.Stitch(c.Inputs("indices"), c.Inputs("data")) }),
	})
	s.add("OneHot", spec{
		Verify:     checks(tensorop.Rank("depth on_value off_value", 0), checkOneHot),
		InferNeeds: "axis",
		Infer: infer(func(q query) *ir.Type {
			return dim.Insert(q.Type("indices"), q.Attr("axis").IntOr(-1), q.Size("depth"))
		}),
		Eval: eval(OneHot),
	})
}

func gathered(q query, x *ir.Type, axis int64) *ir.Type {
	indexes, batchDims := q.Type("indices"), int(q.Attr("batch_dims").Int())
	if batchDims < 0 {
		batchDims += indexes.Rank()
	}
	at, ok := dim.Axis(axis, x.Rank())
	if !ok || batchDims < 0 || batchDims > indexes.Rank() {
		return nil
	}
	return dim.Join(x.Shape()[:at], indexes.Shape()[batchDims:], x.Shape()[at+1:])
}

func gather(c *call, x *tensor.Tensor, axis int64) *tensor.Tensor {
	return c.Gather(x, c.Input("indices"), axis, c.Attr("batch_dims").Int())
}

func inferGatherV2(q query) *ir.Type {
	if axis, known := q.Int("axis"); known {
		return gathered(q, q.Type("params"), axis)
	}
	return dim.OfRank(gathered(q, q.Type("params"), q.Attr("batch_dims").Int()).Rank())
}

func checkGather(q query) error {
	params, indexes, batchDims := q.Type("params"), q.Type("indices"), q.Attr("batch_dims").Int()
	if rank := int64(indexes.Rank()); rank >= 0 && (batchDims < -rank || batchDims > rank) {
		return q.Errorf("has %d batch dimensions, but its indices are %s", batchDims, indexes)
	}
	if batchDims < 0 && indexes.HasRank() {
		batchDims += int64(indexes.Rank())
	}
	axis, known := q.Int("axis")
	if !known {
		return nil
	}
	if err := q.NeedAxis(axis, params.Rank()); err != nil {
		return err
	}
	if axis < 0 && params.HasRank() {
		axis += int64(params.Rank())
	}
	if axis >= 0 && axis < batchDims {
		return q.Errorf("gathers along axis %d, which is one of its %d batch dimensions", axis, batchDims)
	}
	return nil
}

func gatheredPoints(x, points *ir.Type) *ir.Type {
	depth := points.Dim(-1)
	if depth < 0 || depth > int64(x.Rank()) {
		return nil
	}
	return dim.Join(points.Shape()[:points.Rank()-1], x.Shape()[depth:])
}

// ScatterNd adds the operand updates into zeros of the operand shape, at indices.
func ScatterNd(c *tensorop.Call) *tensor.Tensor {
	updates := c.Input("updates")
	return c.Scatter(&tensor.Add, c.Zeros(updates.Elem, c.Ints("shape")...), c.Input("indices"), updates)
}

func tensorScatter(f *tensor.Binary) spec {
	return spec{Infer: like("tensor"), Eval: eval(func(c *call) *tensor.Tensor {
		return c.Scatter(f, c.Input("tensor"), c.Input("indices"), c.Input("updates"))
	})}
}

func inferStitch(q query) (all *ir.Type) {
	parts, indexTypes := q.Types("data"), q.Types("indices")
	var count int64
	for i, constant := range q.Constants("indices")[:len(parts)] {
		all = meetAll(all, rowsOf(ir.Dynamic, parts[i], indexTypes[i].Rank()))
		indexes, known := tensorop.IntsOf(constant)
		if known && count != ir.Dynamic {
			count = max(count, slices.Max(append(indexes, -1))+1)
		} else {
			count = ir.Dynamic
		}
	}
	return dim.With(all, 0, count)
}

func checkOneHot(q query) error {
	indexes, axis := q.Type("indices"), q.Attr("axis").IntOr(-1)
	if axis < -1 || indexes.HasRank() && axis > int64(indexes.Rank()) {
		return q.Errorf("has axis %d, which is neither -1 nor a place among the dimensions of %s", axis, indexes)
	}
	if depth, _ := q.Int("depth"); depth < 0 {
		return q.Errorf("has the negative depth %d", depth)
	}
	return nil
}

// OneHot spreads the operand indices along a new axis of some depth.
func OneHot(c *tensorop.Call) *tensor.Tensor {
	axis := c.Attr("axis").IntOr(-1)
	return c.OneHot(c.Input("indices"), axis, c.Int("depth"), c.Input("on_value"), c.Input("off_value"))
}
