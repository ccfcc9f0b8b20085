package xla

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// sorted orders tensors of one shape along an axis, and keeps the first so many. Equal elements keep their order.
// compare gets the places of two elements, and need only tell whether the first goes before the second.
func (c *call) sorted(inputs []*tensor.Tensor, axis, count int64, compare func(a, b int64) int) []*tensor.Tensor {
	from := inputs[0].Shape
	if count < 0 || count > from[axis] {
		tensor.Failf("cannot take %d elements of a dimension of size %d", count, from[axis])
	}
	to, rows := tensor.WithDim(from, axis, count), tensor.WithDim(from, axis, 1)
	results := c.zerosOf(elemsOf(inputs), to)
	fromStrides, toStrides := ir.RowMajor(from), ir.RowMajor(to)
	targets, places := c.Offsets(rows, toStrides), make([]int64, from[axis])
	for row, start := range c.Offsets(rows, fromStrides) {
		for i := range places {
			places[i] = start + int64(i)*fromStrides[axis]
		}
		slices.SortStableFunc(places, compare)
		for k, result := range results {
			for i, place := range places[:count] {
				result.SetWord(targets[row]+int64(i)*toStrides[axis], inputs[k].Word(place))
			}
		}
	}
	return results
}

// sortedBy is sorted by the instruction's comparator, which takes two elements of each input.
func (c *call) sortedBy(inputs []*tensor.Tensor, axis, count int64) []*tensor.Tensor {
	f := c.scalar(0, 2*len(inputs), 1)
	for i, x := range inputs {
		tensor.NeedElem(tensor.NeedShape(x, inputs[0].Shape...), f.parameters[2*i])
	}
	var turn int64
	return c.sorted(inputs, axis, count, func(a, b int64) int {
		for i, x := range inputs {
			f.arguments[2*i], f.arguments[2*i+1] = x.Word(a), x.Word(b)
		}
		f.run()
		turn++
		c.Tick(turn)
		return -int(f.out[0])
	})
}

func sortInputs(c *call) []*tensor.Tensor {
	x := c.operand(0)
	axis := tensor.Axis(c.Attrs.Get("dimension").IntOr(-1), x.Rank())
	return c.sortedBy(c.operands, axis, x.Shape[axis])
}

func topK(c *call) []*tensor.Tensor { return c.top(c.number("k"), c.flag("largest")) }

// top returns the first elements of each row in the total order, or in its reverse, and their indexes.
func (c *call) top(count int64, largest bool) []*tensor.Tensor {
	x := c.operand(0)
	last := tensor.Axis(-1, x.Rank())
	counts := c.converted(tensor.Vector(ir.I64, tensor.Count(x.Shape[last])...), c.elem(1))
	rank := rankOf(x.Elem)
	return c.sorted([]*tensor.Tensor{x, c.Broadcast(counts, x.Shape)}, last, count, func(a, b int64) int {
		if largest {
			a, b = b, a
		}
		return cmp.Compare(rank(x.Word(a)), rank(x.Word(b)))
	})
}
