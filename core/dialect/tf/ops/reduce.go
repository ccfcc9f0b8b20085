package ops

import (
	"math"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Reducer folds a tensor along some axes, and keeps those with size 1.
type Reducer func(m *tensor.Math, x *tensor.Tensor, axes ...int64) *tensor.Tensor

// By returns the Reducer of a reduction.
func By(r tensor.Reduction) Reducer {
	return func(m *tensor.Math, x *tensor.Tensor, axes ...int64) *tensor.Tensor { return m.Reduce(r, x, axes...) }
}

// Along is the kernel that reduces the operand input along the axes in another, and heeds keep_dims.
func (reduce Reducer) Along(axesOperand string) tensorop.Kernel {
	return func(c *call) *tensor.Tensor {
		axes := c.Ints(axesOperand)
		result := reduce(c.Math, c.Input("input"), axes...)
		if c.Flag("keep_dims") {
			return result
		}
		return result.Drop(axes...)
	}
}

func reduction(reduce Reducer) spec {
	return spec{InferNeeds: "keep_dims", Infer: infer(inferReduction), Eval: eval(reduce.Along("reduction_indices"))}
}

func reductionOps(s *specs) {
	s.add("Sum", folding(reduction(By(tensor.Sum)), foldSum))
	s.add("Prod", reduction(By(tensor.Product)))
	s.add("Max", reduction(By(tensor.Greatest)))
	s.add("Min", reduction(By(tensor.Least)))
	s.add("All", reduction(By(tensor.All)))
	s.add("Any", reduction(By(tensor.Any)))
	s.add("Mean", reduction((*tensor.Math).Mean))
	s.addUnregistered("EuclideanNorm", "input; reduction_indices", spec{
		Infer: infer(inferReduction),
		Eval:  eval(Reducer(EuclideanNorm).Along("reduction_indices")),
	})
	s.add("L2Loss", spec{Infer: scalar, Eval: eval(l2Loss)})

	s.add("Cumsum", spec{Infer: like("x"), Eval: eval(Scanning(tensor.Sum, "x"))})
	s.add("Cumprod", spec{Infer: like("x"), Eval: eval(Scanning(tensor.Product, "x"))})
	s.add("CumulativeLogsumexp", spec{Infer: like("x")})

	s.add("UnsortedSegmentSum", unsortedSegments(tensor.Sum))
	s.add("UnsortedSegmentProd", unsortedSegments(tensor.Product))
	s.add("UnsortedSegmentMax", unsortedSegments(tensor.Greatest))
	s.add("UnsortedSegmentMin", unsortedSegments(tensor.Least))
	s.add("SegmentSum", sortedSegments(allRows, 0))
	s.add("SegmentMean", sortedSegments(allRows, 1))
	s.add("SparseSegmentSum", sortedSegments(pickedRows, 0))
	s.add("SparseSegmentMean", sortedSegments(pickedRows, 1))
	s.add("SparseSegmentSqrtN", sortedSegments(pickedRows, 0.5))
	s.add("SegmentProd SegmentMax SegmentMin", spec{Infer: infer(inferSortedSegments)})
}

func inferReduction(q query) *ir.Type {
	t, keep := q.Type("input"), q.Attr("keep_dims").Bool()
	axes, known := q.Ints("reduction_indices")
	if !known && keep {
		return dim.OfRank(t.Rank())
	}
	if !known || !t.HasRank() {
		return nil
	}
	var sizes []int64
	for axis, size := range t.Shape() {
		if !dim.Among(axes, axis, t.Rank()) {
			sizes = append(sizes, size)
		} else if keep {
			sizes = append(sizes, 1)
		}
	}
	return dim.Join(sizes)
}

func foldSum(q query) (opspec.Folded, error) {
	if q.Attr("keep_dims").Bool() || !q.Out().HasRank() {
		return tensorop.Decline("the sum may have several terms")
	}
	return q.Bypass(q.Value("input"))
}

func sumOfSquares(m *tensor.Math, x *tensor.Tensor, axes ...int64) *tensor.Tensor {
	return m.Reduce(tensor.Sum, m.Apply(tensor.Square, m.Wide(x)), axes...)
}

// EuclideanNorm is the Reducer to the root of the sum of squares.
func EuclideanNorm(m *tensor.Math, x *tensor.Tensor, axes ...int64) *tensor.Tensor {
	return m.Cast(m.Apply(tensor.Sqrt, sumOfSquares(m, x, axes...)), x.Elem)
}

func l2Loss(c *call) *tensor.Tensor {
	x := tensor.NeedFloats(c.Input("x"))
	total := sumOfSquares(c.Math, x.Reshape(-1), 0).At(0)
	return c.Rounded(x.Elem, nil, []float64{total / 2})
}

// Scanning is the kernel that gives the running results of a reduction of an operand, along the operand axis.
func Scanning(r tensor.Reduction, input string) tensorop.Kernel {
	return func(c *call) *tensor.Tensor {
		how := tensor.Scan{Axis: c.Int("axis"), Exclusive: c.Flag("exclusive"), Reverse: c.Flag("reverse")}
		return c.Scan(r, c.Input(input), how)
	}
}

// rowsOf replaces the first dimensions of a shape by one.
func rowsOf(count int64, t *ir.Type, replaced int) *ir.Type {
	if replaced < 0 || replaced > t.Rank() {
		return nil
	}
	return dim.Join([]int64{count}, t.Shape()[replaced:])
}

func unsortedSegments(r tensor.Reduction) spec {
	return spec{
		Infer: infer(func(q query) *ir.Type {
			return rowsOf(q.Size("num_segments"), q.Type("data"), q.Type("segment_ids").Rank())
		}),
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.Segments(r, c.Input("data"), c.Input("segment_ids"), c.Int("num_segments"))
		}),
	}
}

func inferSortedSegments(q query) *ir.Type { return rowsOf(ir.Dynamic, q.Type("data"), 1) }

func allRows(c *call) *tensor.Tensor { return c.Input("data") }

func pickedRows(c *call) *tensor.Tensor { return c.Gather(c.Input("data"), c.Input("indices"), 0, 0) }

// sortedSegments is the spec of an op that sums each segment of some rows, and divides it by a power of its length.
func sortedSegments(rows tensorop.Kernel, power float64) spec {
	return spec{Infer: infer(inferSortedSegments), Eval: eval(func(c *call) *tensor.Tensor {
		x, ids := rows(c), c.Input("segment_ids")
		count := tensor.Extent(ids)
		if power == 0 {
			return c.Segments(tensor.Sum, x, ids, count)
		}
		sums := c.Segments(tensor.Sum, c.Wide(x), ids, count)
		lengths := c.Segments(tensor.Sum, c.Broadcast(tensor.Scalar(ir.F64, 1), ids.Shape), ids, count)
		divisors := c.Map(lengths, func(n float64) float64 { return math.Pow(max(n, 1), power) })
		divisors = c.Cast(divisors, sums.Elem).AlongAxis(0, sums.Rank())
		return c.Cast(c.Combine(tensor.Divide, sums, divisors), x.Elem)
	})}
}
