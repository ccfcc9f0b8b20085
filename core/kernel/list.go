package kernel

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define(func(c *Call) *Tensor { return listOf(nil, c.itemShape(0)) }, "EmptyTensorList")
	define(func(c *Call) *Tensor { return listOf(c.resized(nil, c.integer(1)), c.itemShape(0)) }, "TensorListReserve")
	define(func(c *Call) *Tensor { return listOf(c.unstack(c.Inputs[0], 0), c.Inputs[0].Shape[1:]) }, "TensorListFromTensor")
	define(func(c *Call) *Tensor { return listOf(c.resized(c.list().Items, c.integer(1)), c.list().ItemShape) }, "TensorListResize")
	define(func(c *Call) *Tensor { return scalarOf(ir.I32, len(c.list().Items)) }, "TensorListLength")
	define(func(c *Call) *Tensor { return c.item(c.integer(1), 2, 0) }, "TensorListGetItem")
	define(setItem, "TensorListSetItem")
	define(func(c *Call) *Tensor {
		return listOf(slices.Concat(c.list().Items, c.Inputs[1:2]), c.list().ItemShape)
	}, "TensorListPushBack")
	defineMany(func(c *Call) []*Tensor {
		last := len(c.list().Items) - 1
		item := c.item(int64(last), 1, 1)
		return []*Tensor{listOf(c.list().Items[:last], item.Shape), item}
	}, "TensorListPopBack")
	define(func(c *Call) *Tensor {
		indexes := make([]int64, len(c.list().Items))
		for i := range indexes {
			indexes[i] = int64(i)
		}
		return c.stackItems(indexes, 1)
	}, "TensorListStack")
	define(func(c *Call) *Tensor {
		return c.scatterItems(c.resized(nil, max(0, c.integer(3))), c.Inputs[0], c.ints(1))
	}, "TensorListScatterV2")
	define(func(c *Call) *Tensor { return c.scatterItems(c.list().Items, c.Inputs[1], c.ints(2)) }, "TensorListScatterIntoExistingList")
	// An optional is a list that is empty or holds its components.
	define(func(c *Call) *Tensor { return listOf(c.Inputs, nil) }, "OptionalFromValue", "OptionalNone")
	define(func(c *Call) *Tensor { return scalarOf(ir.I1, truth(len(c.list().Items) > 0)) }, "OptionalHasValue")
	defineMany(func(c *Call) []*Tensor { return c.list().Items }, "OptionalGetValue")
	define(func(c *Call) *Tensor { return c.stackItems(c.ints(1), 2) }, "TensorListGather")
	define(func(c *Call) *Tensor {
		if shape := c.knownItemShape(nil); shape != nil {
			return vector(c.resultElem(0), shape...)
		}
		return scalarOf(c.resultElem(0), -1)
	}, "TensorListElementShape")
}

func listOf(items []*Tensor, itemShape []int64) *Tensor {
	return &Tensor{Elem: variantType, List: &List{items, itemShape}}
}

func (c *Call) list() *List {
	if c.Inputs[0].List == nil {
		fail("needs a list as operand #0, but got %s", c.Inputs[0].Type())
	}
	return c.Inputs[0].List
}

// itemShape reads an operand that gives the shape of items. A scalar says that the rank is not known.
func (c *Call) itemShape(i int) []int64 {
	if c.Inputs[i].rank() == 0 {
		return nil
	}
	return append([]int64{}, c.ints(i)...)
}

func (c *Call) resized(items []*Tensor, size int64) []*Tensor {
	if err := Fits([]int64{size}, c.MaxElements); err != nil {
		panic(failure{err})
	}
	result := make([]*Tensor, size)
	copy(result, items)
	return result
}

// knownItemShape puts together what the list, its items and a hint say of the shape of an item.
func (c *Call) knownItemShape(hint []int64) []int64 {
	list := c.list()
	if i := slices.IndexFunc(list.Items, func(item *Tensor) bool { return item != nil }); i >= 0 {
		return append([]int64{}, list.Items[i].Shape...)
	}
	if list.ItemShape == nil {
		return hint
	}
	shape := slices.Clone(list.ItemShape)
	for axis, size := range hint {
		shape[axis] = max(shape[axis], size)
	}
	return shape
}

// item returns an item, or zeros for one that was never set.
func (c *Call) item(index int64, shapeOperand, result int) *Tensor {
	items := c.list().Items
	if item := items[needIndex(index, int64(len(items)))]; item != nil {
		return item
	}
	return c.zeros(c.resultElem(result), c.knownItemShape(c.itemShape(shapeOperand))...)
}

func setItem(c *Call) *Tensor {
	index, size := c.integer(1), int64(len(c.list().Items))
	if c.flag("resize_if_index_out_of_bounds") {
		size = max(size, index+1)
	}
	items := c.resized(c.list().Items, size)
	items[needIndex(index, size)] = c.Inputs[2]
	return listOf(items, c.list().ItemShape)
}

func (c *Call) stackItems(indexes []int64, shapeOperand int) *Tensor {
	if len(indexes) == 0 {
		return c.zeros(c.resultElem(0), insertDim(c.knownItemShape(c.itemShape(shapeOperand)), 0, 0)...)
	}
	return c.stack(ir.Map(indexes, func(i int64) *Tensor { return c.item(i, shapeOperand, 0) }), 0)
}

func (c *Call) scatterItems(items []*Tensor, rows *Tensor, indexes []int64) *Tensor {
	items = c.resized(items, max(int64(len(items)), slices.Max(append(indexes, -1))+1))
	for i, row := range c.unstack(rows, 0) {
		items[needIndex(indexes[i], int64(len(items)))] = row
	}
	return listOf(items, rows.Shape[1:])
}
