package kernel

import (
	"cmp"
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define(func(c *Call) *Tensor { return c.gather(c.Inputs[0], 0) }, "Gather")
	define(func(c *Call) *Tensor { return c.gather(c.Inputs[0], c.integer(2)) }, "GatherV2")
	define(func(c *Call) *Tensor { return c.gather(c.load(0), c.Attrs.Get("batch_dims").Int()) }, "ResourceGather")
	define(func(c *Call) *Tensor { return c.gatherNd(c.Inputs[0]) }, "GatherNd")
	define(func(c *Call) *Tensor { return c.gatherNd(c.load(0)) }, "ResourceGatherNd")
	define(func(c *Call) *Tensor {
		return scatter(add, c.zeros(c.Inputs[1].Elem, c.ints(2)...), c.Inputs[0], c.Inputs[1])
	}, "ScatterNd")
	for name, f := range map[string]binary{"Update": replace, "Add": add, "Sub": subtract, "Mul": multiply, "Div": divide, "Max": maximum, "Min": minimum} {
		define(func(c *Call) *Tensor { return scatter(f, c.Inputs[0].clone(), c.Inputs[1], c.Inputs[2]) }, "TensorScatter"+name)
		defineMany(func(c *Call) []*Tensor {
			return c.store(0, scatter(f, c.load(0).clone(), c.Inputs[1], c.Inputs[2]))
		}, "ResourceScatterNd"+name)
		defineMany(func(c *Call) []*Tensor {
			return c.store(0, scatter(f, c.load(0).clone(), asPoints(c.Inputs[1]), c.Inputs[2]))
		}, "ResourceScatter"+name)
	}
	for name, r := range map[string]reduction{"Sum": summation, "Prod": multiplication, "Max": greatest, "Min": least} {
		define(func(c *Call) *Tensor { return c.segments(r, c.Inputs[0], c.Inputs[1], c.integer(2)) }, "UnsortedSegment"+name)
	}
	for name, power := range map[string]float64{"Sum": 0, "Mean": 1, "SqrtN": 0.5} {
		define(func(c *Call) *Tensor { return c.sortedSegments(c.gather(c.Inputs[0], 0), c.Inputs[2], power) }, "SparseSegment"+name)
	}
	define(func(c *Call) *Tensor { return c.sortedSegments(c.Inputs[0], c.Inputs[1], 0) }, "SegmentSum")
	define(func(c *Call) *Tensor { return c.sortedSegments(c.Inputs[0], c.Inputs[1], 1) }, "SegmentMean")
	defineMany(dynamicPartition, "DynamicPartition")
	define(inTopK, "InTopKV2")
	define(dynamicStitch, "DynamicStitch", "ParallelDynamicStitch")
	define(oneHot, "OneHot")
	define(where, "Where")
	defineMany(listDiff, "ListDiff")
	defineMany(unique, "Unique")
	defineMany(topK, "TopKV2")
}

func needIndex(index, size int64) int64 {
	if index < 0 || index >= size {
		panic(failure{IndexError{Index: index, Size: size}})
	}
	return index
}

func (c *Call) gather(x *Tensor, axis int64) *Tensor {
	indexes, batchDims := c.ints(1), c.Attrs.Get("batch_dims").Int()
	axis, batchDims = axisIn(axis, x.rank()), batchDims+c.Inputs[1].rank()*truth(batchDims < 0)
	picks := c.Inputs[1].Shape[batchDims:]
	result := c.zeros(x.Elem, slices.Concat(x.Shape[:axis], picks, x.Shape[axis+1:])...)
	count, perBatch, inner := ir.Product(picks), ir.Product(x.Shape[batchDims:axis]), ir.Product(x.Shape[axis+1:])
	for outer := range ir.Product(x.Shape[:axis]) {
		for i := range count {
			index := needIndex(indexes[outer/perBatch*count+i], x.Shape[axis])
			result.copySpan((outer*count+i)*inner, x, (outer*x.Shape[axis]+index)*inner, inner)
		}
	}
	return result
}

// asPoints turns indexes of rows into points with one coordinate.
func asPoints(indexes *Tensor) *Tensor {
	return indexes.reshaped(insertDim(indexes.Shape, indexes.rank(), 1)...)
}

// locate returns where in x the block of each point starts, the size of a block, and the shape of all the blocks.
func locate(x, points *Tensor) (starts []int64, size int64, shape []int64) {
	depth, strides := points.Shape[points.rank()-1], stridesOf(x.Shape)
	starts = make([]int64, ir.Product(points.Shape[:points.rank()-1]))
	for i, index := range points.Ints {
		axis := int64(i) % depth
		starts[int64(i)/depth] += needIndex(index, x.Shape[axis]) * strides[axis]
	}
	return starts, ir.Product(x.Shape[depth:]), slices.Concat(points.Shape[:points.rank()-1], x.Shape[depth:])
}

func (c *Call) gatherNd(x *Tensor) *Tensor {
	starts, size, shape := locate(x, c.Inputs[1])
	result := c.zeros(x.Elem, shape...)
	for i, start := range starts {
		result.copySpan(int64(i)*size, x, start, size)
	}
	return result
}

// scatter combines a block of updates into target at each point. A scalar serves as the update of every element.
func scatter(f binary, target, points, updates *Tensor) *Tensor {
	starts, size, shape := locate(target, points)
	for i, start := range starts {
		block := updates
		if updates.rank() > 0 {
			block = needShape(updates, shape).span(int64(i)*size, size)
		}
		whole(target.span(start, size)).update(f, whole(block).stretched([]int64{size}))
	}
	return target
}

func (c *Call) segments(r reduction, x, ids *Tensor, count int64) *Tensor {
	rest := x.Shape[ids.rank():]
	result, size := c.filled(x.Elem, slices.Concat([]int64{count}, rest), r.finiteStart(x.Elem)), ir.Product(rest)
	for i, id := range needShape(ids, x.Shape[:ids.rank()]).Ints {
		if id >= 0 {
			whole(result.span(needIndex(id, count)*size, size)).update(r.step, whole(x.span(int64(i)*size, size)))
		}
	}
	return result
}

// sortedSegments sums each segment, and divides it by a power of its length.
func (c *Call) sortedSegments(x, ids *Tensor, power float64) *Tensor {
	count := slices.Max(append([]int64{-1}, ids.Ints...)) + 1
	sums := c.segments(summation, x, ids, count)
	if power == 0 {
		return sums
	}
	lengths := c.segments(summation, c.filled(x.Elem, ids.Shape, 1), ids, count)
	lengths = c.mapFloats(lengths, func(n float64) float64 { return math.Pow(max(n, 1), power) })
	return c.combine(divide, sums, alongAxis(lengths, 0, sums.rank()))
}

func dynamicPartition(c *Call) []*Tensor {
	x, ids := c.Inputs[0], c.Inputs[1]
	rest, members := x.Shape[ids.rank():], make([][]int64, len(c.Results))
	for i, id := range needShape(ids, x.Shape[:ids.rank()]).Ints {
		members[id] = append(members[needIndex(id, int64(len(members)))], int64(i))
	}
	return ir.Map(members, func(rows []int64) *Tensor {
		part, size := c.zeros(x.Elem, insertDim(rest, 0, int64(len(rows)))...), ir.Product(rest)
		for i, row := range rows {
			part.copySpan(int64(i)*size, x, row*size, size)
		}
		return part
	})
}

func inTopK(c *Call) *Tensor {
	x := needRank(c.floats(0), 2)
	result := c.zeros(ir.I1, x.Shape[0])
	for i, target := range needShape(c.Inputs[1], x.Shape[:1]).Ints {
		row, better := x.span(int64(i)*x.Shape[1], x.Shape[1]).Floats, int64(0)
		for _, score := range row {
			better += truth(!(score <= row[needIndex(target, x.Shape[1])]))
		}
		result.Ints[i] = truth(better < c.integer(2))
	}
	return result
}

func dynamicStitch(c *Call) *Tensor {
	indexes, parts := c.Inputs[:len(c.Inputs)/2], c.Inputs[len(c.Inputs)/2:]
	last := int64(-1)
	for _, list := range indexes {
		last = slices.Max(append([]int64{last}, list.Ints...))
	}
	result := c.zeros(parts[0].Elem, slices.Concat([]int64{last + 1}, parts[0].Shape[indexes[0].rank():])...)
	for i, part := range parts {
		scatter(replace, result, asPoints(indexes[i]), part)
	}
	return result
}

func oneHot(c *Call) *Tensor {
	indexes, depth := c.Inputs[0], c.integer(1)
	axis := axisIn(c.Attrs.Get("axis").IntOr(-1), indexes.rank()+1)
	result, inner := c.copyOf(whole(c.Inputs[3]).stretched(insertDim(indexes.Shape, axis, depth))), ir.Product(indexes.Shape[axis:])
	for i, index := range c.ints(0) {
		if i := int64(i); index >= 0 && index < depth {
			result.copySpan((i/inner*depth+index)*inner+i%inner, c.Inputs[2], 0, 1)
		}
	}
	return result
}

func where(c *Call) *Tensor {
	x, strides := c.Inputs[0], stridesOf(c.Inputs[0].Shape)
	result := &Tensor{Elem: ir.I64, Shape: []int64{0, x.rank()}}
	for i := range x.Len() {
		if x.At(i) == 0 {
			continue
		}
		result.Shape[0]++
		for axis, stride := range strides {
			result.Ints = append(result.Ints, i/stride%x.Shape[axis])
		}
	}
	return result
}

func unique(c *Call) []*Tensor {
	x := needRank(c.Inputs[0], 1)
	values, places := c.like(x), c.zeros(c.resultElem(1), x.Len())
	var seen ir.Set[float64]
	for i := range x.Len() {
		if seen.Add(x.At(i)) {
			values.copySpan(int64(seen.Len()-1), x, i, 1)
		}
		places.Ints[i] = int64(seen.Index(x.At(i)))
	}
	return []*Tensor{values.span(0, int64(seen.Len())), places}
}

func listDiff(c *Call) []*Tensor {
	x := needRank(c.Inputs[0], 1)
	var dropped ir.Set[float64]
	for i := range c.Inputs[1].Len() {
		dropped.Add(c.Inputs[1].At(i))
	}
	var kept []int64
	for i := range x.Len() {
		if !dropped.Has(x.At(i)) {
			kept = append(kept, i)
		}
	}
	places := vector(c.resultElem(1), kept...)
	return append(c.as("Gather", nil, x, places), places)
}

func topK(c *Call) []*Tensor {
	x, k := c.Inputs[0], c.integer(1)
	shape, width := withDim(x.Shape, x.rank()-1, k), x.Shape[x.rank()-1]
	values, places, order := c.zeros(x.Elem, shape...), c.zeros(c.resultElem(1), shape...), make([]int64, width)
	for row := range ir.Product(x.Shape[:x.rank()-1]) {
		for i := range order {
			order[i] = int64(i)
		}
		slices.SortStableFunc(order, func(a, b int64) int { return cmp.Compare(x.At(row*width+b), x.At(row*width+a)) })
		for i := range k {
			places.Ints[row*k+i] = order[i]
			values.copySpan(row*k+i, x, row*width+order[i], 1)
		}
	}
	return []*Tensor{values, places}
}
