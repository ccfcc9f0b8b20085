package ops

import (
	"slices"
	"sort"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// searchOps are those that find elements, and tell where they are.
func searchOps(s *specs) {
	s.add("ArgMax", argBest(tensor.Greater))
	s.add("ArgMin", argBest(tensor.Less))
	s.add("TopKV2", spec{
		Infer: infer(func(q query) *ir.Type { return dim.With(q.Type("input"), -1, q.Size("k")) }),
		Eval:  evalAll(TopK),
	})
	s.add("InTopKV2", spec{
		Infer: infer(func(q query) *ir.Type {
			return dim.Of(max(q.Type("predictions").Dim(0), q.Type("targets").Dim(0)))
		}),
		Eval: eval(inTopK),
	})
	s.add("Where", spec{
		Infer: infer(func(q query) *ir.Type { return dim.Of(ir.Dynamic, int64(q.Type("input").Rank())) }),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.NonZero(c.Input("input")) }),
	})
	s.add("Unique", spec{
		Infer: inferAll(func(q query) []*ir.Type {
			return ir.Types(dim.OfRank(1), dim.Join(dim.List(q.Type("x"), 1)))
		}),
		Eval: evalAll(func(c *call) []*tensor.Tensor { return tensorop.Pair(c.Unique(c.Input("x"), c.Elem(1))) }),
	})
	s.add("ListDiff", spec{
		Infer: infer(func(query) *ir.Type { return dim.OfRank(1) }),
		Eval: evalAll(func(c *call) []*tensor.Tensor {
			return tensorop.Pair(c.Without(c.Input("x"), c.Input("y"), c.Elem(1)))
		}),
	})
	s.add("LowerBound", bound(func(x, value float64) bool { return x >= value }))
	s.add("UpperBound", bound(func(x, value float64) bool { return x > value }))
	s.add("Bucketize", spec{Eval: eval(Bucketize)})
}

func argBest(better tensor.Relation) spec {
	return spec{
		Infer: infer(func(q query) *ir.Type {
			if axis, known := q.Int("dimension"); known {
				return dim.Remove(q.Type("input"), axis)
			}
			return dim.OfRank(q.Type("input").Rank() - 1)
		}),
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.ArgBest(better, c.Input("input"), c.Int("dimension"), c.Elem(0))
		}),
	}
}

// TopK gives the k largest elements of each row of the operand input, and their indexes.
func TopK(c *tensorop.Call) []*tensor.Tensor {
	return tensorop.Pair(c.TopK(c.Input("input"), c.Int("k"), c.Elem(1)))
}

func inTopK(c *call) *tensor.Tensor {
	scores := tensor.NeedRank(tensor.NeedFloats(c.Input("predictions")), 2)
	rows, classes := scores.Shape[0], scores.Shape[1]
	result := c.Zeros(ir.I1, rows)
	for i, target := range tensor.Indexes(tensor.NeedShape(c.Input("targets"), rows)) {
		row := scores.Span(int64(i)*classes, classes).Floats()
		own := row[tensor.NeedIndex(target, classes)]
		better := slices.DeleteFunc(row, func(score float64) bool { return score <= own })
		if int64(len(better)) < c.Int("k") {
			result.SetInt(int64(i), 1)
		}
	}
	return result
}

// bound is the spec of an op that finds, for each value, the first place in a sorted row that lies beyond it.
func bound(isBeyond func(x, value float64) bool) spec {
	return spec{Infer: like("values"), Eval: eval(func(c *call) *tensor.Tensor {
		rows, values := tensor.NeedRank(c.Input("sorted_inputs"), 2), tensor.NeedRank(c.Input("values"), 2)
		places, length := c.Zeros(c.Elem(0), values.Shape...), rows.Shape[1]
		for i := range values.Len() {
			start := i / values.Shape[1] * length
			liesBeyond := func(k int) bool { return isBeyond(rows.At(start+int64(k)), values.At(i)) }
			places.SetInt(i, int64(sort.Search(int(length), liesBeyond)))
		}
		return places
	})}
}

// Bucketize counts the boundaries that each element has reached.
func Bucketize(c *tensorop.Call) *tensor.Tensor {
	x, boundaries := c.Input("input"), c.Attr("boundaries").Floats()
	buckets := c.Zeros(ir.I32, x.Shape...)
	for i := range x.Len() {
		buckets.SetInt(i, int64(sort.Search(len(boundaries), func(k int) bool { return boundaries[k] > x.At(i) })))
	}
	return buckets
}
