package ops

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// listOperand is the name of the list that most of these ops take.
const listOperand = "input_handle"

func listOps(s *specs) {
	s.add("EmptyTensorList", spec{
		Infer: infer(inferNewList),
		Eval:  eval(func(c *call) *tensor.Tensor { return tf.List(nil, itemShape(c)) }),
	})
	s.add("TensorListReserve", spec{Infer: infer(inferNewList), Eval: eval(func(c *call) *tensor.Tensor {
		return tf.List(resizedItems(c, nil, c.Int("num_elements")), itemShape(c))
	})})
	s.add("TensorListFromTensor", spec{Infer: infer(inferListFromTensor), Eval: eval(func(c *call) *tensor.Tensor {
		rows := c.Input("tensor")
		return tf.List(c.Unstack(rows, 0), rows.Shape[1:])
	})})
	s.addUnregistered("TensorListScatterV2", "tensor; indices; element_shape; num_elements", spec{
		Eval: eval(func(c *call) *tensor.Tensor {
			return scatterItems(c, resizedItems(c, nil, max(0, c.Int("num_elements"))))
		}),
	})

	s.add("TensorListSetItem", spec{Infer: adding("item"), Eval: eval(setItem)})
	s.add("TensorListPushBack", spec{Infer: adding("tensor"), Eval: eval(func(c *call) *tensor.Tensor {
		return tf.List(slices.Concat(list(c).Items, c.Inputs("tensor")), list(c).ItemShape)
	})})
	s.add("TensorListScatterIntoExistingList", spec{
		Infer: adding("tensor"),
		Eval:  eval(func(c *call) *tensor.Tensor { return scatterItems(c, list(c).Items) }),
	})
	s.add("TensorListResize", spec{
		Infer: infer(func(q query) *ir.Type { return q.Type(listOperand).WithShape() }),
		Eval: eval(func(c *call) *tensor.Tensor {
			return tf.List(resizedItems(c, list(c).Items, c.Int("size")), list(c).ItemShape)
		}),
	})
	s.add("TensorListPopBack", spec{
		Infer: inferAll(func(q query) []*ir.Type {
			return ir.Types(q.Type(listOperand).WithShape(), held(q, listOperand))
		}),
		Eval: evalAll(popBack),
	})

	s.add("TensorListLength", spec{
		Infer: scalar,
		Eval:  eval(func(c *call) *tensor.Tensor { return tensor.Scalar(ir.I32, len(list(c).Items)) }),
	})
	s.add("TensorListElementShape", spec{
		Fold: fold(func(q query) (opspec.Folded, error) { return foldToShape(q, held(q, listOperand)) }),
		Eval: eval(elementShape),
	})
	s.add("TensorListGetItem", spec{
		Infer: infer(inferItem),
		Eval:  eval(func(c *call) *tensor.Tensor { return item(c, c.Int("index"), c.Elem(0)) }),
	})
	s.add("TensorListStack", spec{
		Infer: infer(func(q query) *ir.Type {
			return dim.Insert(inferItem(q), 0, q.Attr("num_elements").IntOr(ir.Dynamic))
		}),
		Eval: eval(func(c *call) *tensor.Tensor { return stackItems(c, tensor.Count(int64(len(list(c).Items)))) }),
	})
	s.add("TensorListGather", spec{
		Infer: infer(func(q query) *ir.Type { return dim.Insert(inferItem(q), 0, q.Type("indices").Dim(0)) }),
		Eval:  eval(func(c *call) *tensor.Tensor { return stackItems(c, c.Ints("indices")) }),
		Cost:  tensorop.Picks,
	})

	s.add("TensorListConcatV2", spec{Eval: evalAll(func(c *call) []*tensor.Tensor {
		indexes := tensor.Count(int64(len(list(c).Items)))
		items := ir.Map(indexes, func(i int64) *tensor.Tensor { return item(c, i, c.Elem(0)) })
		lengths := ir.Map(items, func(t *tensor.Tensor) int64 { return t.Dim(0) })
		return tensorop.Pair(c.Concat(items, 0), tensor.Vector(ir.I64, lengths...))
	})})

	// An optional is a list that is empty or holds its components.
	s.add("OptionalFromValue OptionalNone", spec{
		Eval: eval(func(c *call) *tensor.Tensor { return tf.List(c.Operands, nil) }),
	})
	s.add("OptionalHasValue", spec{
		Eval: eval(func(c *call) *tensor.Tensor { return tensor.Bool(len(listIn(c, "optional").Items) > 0) }),
	})
	s.add("OptionalGetValue", spec{Eval: evalAll(func(c *call) []*tensor.Tensor {
		return listIn(c, "optional").Items
	})})
}

func listHolding(elem, item *ir.Type) *ir.Type {
	if item.HasRank() {
		return ir.Tensor(tf.Variant(item.WithElem(elem)))
	}
	return ir.Tensor(tf.Variant(ir.Unranked(elem)))
}

// inferNewList takes the type of the elements from the one that is declared.
func inferNewList(q query) *ir.Type {
	if declared := tf.Subtypes(q.Out()); len(declared) == 1 {
		return listHolding(declared[0].Elem(), q.AsShape("element_shape"))
	}
	return dim.Of()
}

func inferListFromTensor(q query) *ir.Type {
	rows := q.Type("tensor")
	return listHolding(rows.Elem(), meetAll(q.AsShape("element_shape"), dim.Remove(rows, 0)))
}

// adding is the rule of an op that puts the elements of an operand into a list.
func adding(name string) opspec.Inferrer {
	return infer(func(q query) *ir.Type { return listHolding(q.Type(name).Elem(), held(q, listOperand)) })
}

func inferItem(q query) *ir.Type { return meetAll(held(q, listOperand), q.AsShape("element_shape")) }

func listIn(c *call, name string) *tensor.List {
	input := c.Input(name)
	if input.List == nil {
		tensor.Failf("needs a list as %s, but got %s", name, input.Type())
	}
	return input.List
}

func list(c *call) *tensor.List { return listIn(c, listOperand) }

// itemShape reads the operand element_shape. A scalar says that the rank is not known.
func itemShape(c *call) []int64 {
	if c.Input("element_shape").Rank() == 0 {
		return nil
	}
	return c.Ints("element_shape")
}

func resizedItems(c *call, items []*tensor.Tensor, size int64) []*tensor.Tensor {
	c.Reserve(size)
	result := make([]*tensor.Tensor, size)
	copy(result, items)
	return result
}

// knownItemShape puts together what a list, its items and a hint say of the shape of an item.
func knownItemShape(list *tensor.List, hint []int64) []int64 {
	if first := cmp.Or(list.Items...); first != nil {
		return append([]int64{}, first.Shape...)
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

func elementShape(c *call) *tensor.Tensor {
	if shape := knownItemShape(list(c), nil); shape != nil {
		return tensor.Vector(c.Elem(0), shape...)
	}
	return tensor.Scalar(c.Elem(0), -1)
}

// item returns an item, or zeros for one that was never set.
func item(c *call, index int64, elem *ir.Type) *tensor.Tensor {
	items := list(c).Items
	if found := items[tensor.NeedIndex(index, int64(len(items)))]; found != nil {
		return found
	}
	return c.Zeros(elem, knownItemShape(list(c), itemShape(c))...)
}

func setItem(c *call) *tensor.Tensor {
	index, size := c.Int("index"), int64(len(list(c).Items))
	if c.Flag("resize_if_index_out_of_bounds") {
		size = max(size, index+1)
	}
	items := resizedItems(c, list(c).Items, size)
	items[tensor.NeedIndex(index, size)] = c.Input("item")
	return tf.List(items, list(c).ItemShape)
}

func popBack(c *call) []*tensor.Tensor {
	items := list(c).Items
	last := item(c, int64(len(items)-1), c.Elem(1))
	return tensorop.Pair(tf.List(items[:len(items)-1], last.Shape), last)
}

func stackItems(c *call, indexes []int64) *tensor.Tensor {
	if len(indexes) == 0 {
		return c.Zeros(c.Elem(0), tensor.InsertDim(knownItemShape(list(c), itemShape(c)), 0, 0)...)
	}
	return c.Stack(ir.Map(indexes, func(i int64) *tensor.Tensor { return item(c, i, c.Elem(0)) }), 0)
}

// scatterItems puts the rows of the operand tensor among some items, at indices.
func scatterItems(c *call, items []*tensor.Tensor) *tensor.Tensor {
	rows, indexes := c.Input("tensor"), c.Ints("indices")
	size := max(int64(len(items)), tensor.Extent(c.Input("indices")))
	items = resizedItems(c, items, size)
	for i, row := range c.Unstack(rows, 0) {
		items[tensor.NeedIndex(indexes[i], size)] = row
	}
	return tf.List(items, rows.Shape[1:])
}
