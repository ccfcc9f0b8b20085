package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Gather picks slices of x along an axis. The first batchDims dimensions of x and of the indexes go together.
func (m *Math) Gather(x, indexes *Tensor, axis, batchDims int64) *Tensor {
	axis = Axis(axis, x.Rank())
	batchDims = fromEnd(batchDims, indexes.Rank())
	picks := indexes.Shape[batchDims:]
	result := m.Zeros(x.Elem, slices.Concat(x.Shape[:axis], picks, x.Shape[axis+1:])...)
	count := ir.Product(picks)
	perBatch := ir.Product(x.Shape[batchDims:axis])
	inner := ir.Product(x.Shape[axis+1:])
	places := Indexes(indexes)
	for outer := range ir.Product(x.Shape[:axis]) {
		for i := range count {
			index := NeedIndex(places[outer/perBatch*count+i], x.Shape[axis])
			result.CopySpan((outer*count+i)*inner, x, (outer*x.Shape[axis]+index)*inner, inner)
		}
	}
	return result
}

// blocks are the parts of a tensor that some points name. A point is a row of indexes into its first dimensions.
type blocks struct {
	starts []int64
	size   int64
	// shape is that of all the blocks together.
	shape []int64
}

func locate(x, points *Tensor) blocks {
	depth := points.Dim(-1)
	outer, inner := points.Shape[:points.Rank()-1], x.Shape[depth:]
	strides := stridesOf(x.Shape)
	starts := make([]int64, ir.Product(outer))
	for i, index := range Indexes(points) {
		axis := int64(i) % depth
		starts[int64(i)/depth] += NeedIndex(index, x.Shape[axis]) * strides[axis]
	}
	return blocks{starts, ir.Product(inner), slices.Concat(outer, inner)}
}

// GatherPoints picks the block of x that each row of indexes names.
func (m *Math) GatherPoints(x, points *Tensor) *Tensor {
	b := locate(x, points)
	result := m.Zeros(x.Elem, b.shape...)
	for i, start := range b.starts {
		result.CopySpan(int64(i)*b.size, x, start, b.size)
	}
	return result
}

// Scatter returns x with the block at each point combined with its update, or replaced by that if f is nil. A scalar
// serves as the update of every element.
func (m *Math) Scatter(f *Binary, x, points, updates *Tensor) *Tensor {
	b := locate(x, points)
	if updates.Rank() == 0 {
		updates = m.Broadcast(updates, b.shape)
	}
	NeedShape(updates, b.shape...)
	result := x.Clone()
	for i, start := range b.starts {
		block := updates.Span(int64(i)*b.size, b.size)
		if f != nil {
			block = m.Combine(*f, result.Span(start, b.size), block)
		}
		result.CopySpan(start, block, 0, b.size)
	}
	return result
}

// Partition deals the blocks of x out to count tensors, each to the one that ids names.
func (m *Math) Partition(x, ids *Tensor, count int64) []*Tensor {
	members := make([][]int64, count)
	for i, id := range Indexes(NeedShape(ids, x.Shape[:ids.Rank()]...)) {
		NeedIndex(id, count)
		members[id] = append(members[id], int64(i))
	}
	rows := x.WithShape(InsertDim(x.Shape[ids.Rank():], 0, ids.Len())...)
	return ir.Map(members, func(picked []int64) *Tensor { return m.Gather(rows, Vector(ir.I64, picked...), 0, 0) })
}

// Stitch puts each block of some parts in the row that its index names. A later block replaces an earlier one.
func (m *Math) Stitch(indexes, parts []*Tensor) *Tensor {
	block := parts[0].Shape[indexes[0].Rank():]
	size := ir.Product(block)
	result := m.Zeros(parts[0].Elem, InsertDim(block, 0, slices.Max(ir.Map(indexes, Extent)))...)
	for k, part := range parts {
		NeedShape(part, slices.Concat(indexes[k].Shape, block)...)
		for i, row := range Indexes(indexes[k]) {
			result.CopySpan(NeedIndex(row, result.Shape[0])*size, part, int64(i)*size, size)
		}
	}
	return result
}

// OneHot adds an axis of some depth, along which the element at each index is on, and the others are off.
func (m *Math) OneHot(indexes *Tensor, axis, depth int64, on, off *Tensor) *Tensor {
	axis = Axis(axis, indexes.Rank()+1)
	result := m.copyOf(whole(off).stretched(InsertDim(indexes.Shape, axis, depth)))
	inner := ir.Product(indexes.Shape[axis:])
	for i, index := range Indexes(indexes) {
		if index >= 0 && index < depth {
			outer, within := int64(i)/inner, int64(i)%inner
			result.CopySpan((outer*depth+index)*inner+within, on, 0, 1)
		}
	}
	return result
}

// NonZero returns a row of indexes for each element that is not zero.
func (m *Math) NonZero(x *Tensor) *Tensor {
	var rows []int64
	var count int64
	for i := range x.Len() {
		if x.At(i) != 0 {
			rows = append(rows, Unravel(i, x.Shape)...)
			count++
		}
	}
	return Of(ir.I64, []int64{count, x.Rank()}, rows...)
}
