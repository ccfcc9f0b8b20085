package ops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// containerOps are those on tables, and on the arrays and stacks of TensorFlow 1. Each is a variable that holds a list.
func containerOps(s *specs) {
	s.add("HashTableV2", spec{Infer: scalar, Eval: hashTable, Cost: opspec.Free})
	s.add("LookupTableImportV2 InitializeTableV2", spec{Eval: tensorop.Do(func(c *call) {
		keys := c.Input("keys")
		c.Variable("table_handle").Value = tf.List(tensorop.Pair(keys, c.Input("values").Reshape(keys.Len())), nil)
	})})
	s.add("LookupTableFindV2", spec{Eval: eval(lookUp)})
	s.add("LookupTableSizeV2", spec{Infer: scalar, Eval: eval(func(c *call) *tensor.Tensor {
		return tensor.Scalar(ir.I64, contents(c, "table_handle").Items[0].Len())
	})})

	s.add("TensorArrayV3", spec{Eval: evalAll(newArray), Cost: opspec.Free})
	s.add("TensorArrayCloseV3 StackCloseV2", spec{Eval: tensorop.Do(func(*call) {}), Cost: opspec.Free})
	s.add("TensorArraySizeV3", spec{Infer: scalar, Eval: eval(func(c *call) *tensor.Tensor {
		return tensor.Scalar(ir.I32, len(contents(c, "handle").Items))
	})})
	s.add("TensorArrayWriteV3", spec{Infer: scalar, Eval: eval(func(c *call) *tensor.Tensor {
		return writeArray(c, c.Ints("index"), c.Inputs("value"))
	})})
	s.add("TensorArrayScatterV3", spec{Infer: scalar, Eval: eval(func(c *call) *tensor.Tensor {
		return writeArray(c, c.Ints("indices"), c.Unstack(c.Input("value"), 0))
	})})
	s.add("TensorArrayReadV3", spec{Eval: eval(func(c *call) *tensor.Tensor { return readArray(c, c.Int("index")) })})
	s.add("TensorArrayGatherV3", spec{
		Infer: infer(func(q query) *ir.Type {
			return dim.Insert(q.Attr("element_shape").Type(), 0, q.Type("indices").Dim(0))
		}),
		Eval: eval(gatherArray),
		Cost: tensorop.Picks,
	})

	s.add("StackV2", spec{Cost: opspec.Free, Eval: eval(func(*call) *tensor.Tensor {
		return tf.Handle(&tensor.Variable{Value: tf.List(nil, nil)})
	})})
	s.add("StackPushV2", spec{Infer: like("elem"), Eval: eval(func(c *call) *tensor.Tensor {
		c.Variable("handle").Value = tf.List(slices.Concat(contents(c, "handle").Items, c.Inputs("elem")), nil)
		return c.Input("elem")
	})})
	s.add("StackPopV2", spec{Eval: eval(func(c *call) *tensor.Tensor {
		items := contents(c, "handle").Items
		top := tensor.NeedIndex(int64(len(items)-1), int64(len(items)))
		c.Variable("handle").Value = tf.List(items[:top], nil)
		return items[top]
	})})
}

func contents(c *call, handle string) *tensor.List {
	held := c.Variable(handle).Value
	if held == nil || held.List == nil {
		tensor.Failf("needs a table or an array that is initialized as %s", handle)
	}
	return held.List
}

// sharedTable keeps a table apart from the variables that a run reports.
type sharedTable struct{ *tensor.Tensor }

func hashTable(c *opspec.Call) error {
	if c.Machine == nil {
		return tensor.Unsupported("has a table only in a run")
	}
	create := func() opspec.Object { return sharedTable{tf.Handle(&tensor.Variable{})} }
	name := fmt.Sprint("table ", cmp.Or(c.Op.Attr("shared_name").Str(), c.Op.Loc().Name(), fmt.Sprint(c.Op.ID())))
	table, isTable := c.Machine.Global(name, create).(sharedTable)
	if !isTable {
		return fmt.Errorf("has the name of a variable, %q", name)
	}
	c.Out[0].Object = table.Tensor
	return nil
}

func lookUp(c *call) *tensor.Tensor {
	type key struct {
		text string
		word uint64
	}
	keyAt := func(t *tensor.Tensor, i int64) key {
		if t.Elem == tf.String {
			return key{text: t.Strings[i]}
		}
		return key{word: t.Word(i)}
	}
	table, wanted := contents(c, "table_handle").Items, c.Input("keys")
	keys, count := tensor.NeedElem(table[0], wanted.Elem), table[0].Len()
	places := map[key]int64{}
	for i := range count {
		places[keyAt(keys, i)] = i
	}
	found := c.Zeros(ir.I64, wanted.Shape...)
	for i := range wanted.Len() {
		place, has := places[keyAt(wanted, i)]
		if !has {
			place = count
		}
		found.SetInt(i, place)
	}
	values := c.Concat(tensorop.Pair(table[1], c.Input("default_value").Reshape(1)), 0)
	return c.Gather(values, found, 0, 0)
}

func newArray(c *call) []*tensor.Tensor {
	var shape []int64
	if t := c.Attr("element_shape").Type(); t.HasRank() {
		shape = append([]int64{}, t.Shape()...)
	}
	handle := tf.Handle(&tensor.Variable{Value: tf.List(resizedItems(c, nil, c.Int("size")), shape)})
	return tensorop.Pair(handle, tensor.Scalar(ir.F32, 0))
}

// writeArray sets some items, and returns the flow that orders the ops on an array.
func writeArray(c *call, indexes []int64, values []*tensor.Tensor) *tensor.Tensor {
	array := contents(c, "handle")
	size := int64(len(array.Items))
	if len(indexes) > 0 {
		size = max(size, slices.Max(indexes)+1)
	}
	items := resizedItems(c, array.Items, size)
	for i, index := range indexes {
		items[tensor.NeedIndex(index, size)] = values[tensor.NeedIndex(int64(i), int64(len(values)))]
	}
	c.Variable("handle").Value = tf.List(items, array.ItemShape)
	return c.Input("flow_in")
}

// readArray returns an item, or zeros for one that was never written.
func readArray(c *call, index int64) *tensor.Tensor {
	array := contents(c, "handle")
	if found := array.Items[tensor.NeedIndex(index, int64(len(array.Items)))]; found != nil {
		return found
	}
	return c.Zeros(c.Elem(0), knownItemShape(array, nil)...)
}

func gatherArray(c *call) *tensor.Tensor {
	indexes := c.Ints("indices")
	if len(indexes) == 0 {
		shape := knownItemShape(contents(c, "handle"), c.Attr("element_shape").Type().Shape())
		return c.Zeros(c.Elem(0), tensor.InsertDim(shape, 0, 0)...)
	}
	return c.Stack(ir.Map(indexes, func(i int64) *tensor.Tensor { return readArray(c, i) }), 0)
}
