package tfl

import (
	"fmt"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// tableOps are those of hash tables. As in TensorFlow Lite, a table's handle is its number.
func tableOps(s *specs) {
	s.add("hashtable", spec{
		Eval: eval(func(c *call) *tensor.Tensor { return tensor.Vector(ir.I32, c.Attr("table_id").Int()) }),
		Cost: opspec.Free,
	})
	s.add("hashtable_import", onTable(func(c *call, table *hashTable) []*tensor.Tensor {
		table.fill(c.Input("keys"), c.Input("values"))
		return nil
	}))
	s.add("hashtable_size", onTable(func(c *call, table *hashTable) []*tensor.Tensor {
		shape := c.Results[0].Shape() // a scalar, or a vector of one
		return []*tensor.Tensor{tensor.Of(c.Elem(0), shape, len(table.places))}
	}))
	s.add("hashtable_find", onTable(func(c *call, table *hashTable) []*tensor.Tensor {
		return []*tensor.Tensor{table.find(c, c.Input("keys"), c.Input("default_value"))}
	}))
}

func onTable(kernel func(c *call, table *hashTable) []*tensor.Tensor) spec {
	return spec{Cost: tensorop.Picks, Eval: func(outer *opspec.Call) error {
		return tensorop.EvalAll(func(c *call) []*tensor.Tensor {
			name := fmt.Sprint("tfl.hashtable ", c.Int("hash_table"))
			return kernel(c, outer.Machine.Global(name, func() opspec.Object { return &hashTable{} }).(*hashTable))
		})(outer)
	}}
}

type hashTable struct {
	// places tells where the value of each key is.
	places map[string]int64
	values *tensor.Tensor
}

func (*hashTable) Type() *ir.Type { return ir.None }

func keyAt(keys *tensor.Tensor, i int64) string {
	if tensor.IsText(keys.Elem) {
		return keys.Strings[i]
	}
	return fmt.Sprint(keys.Int(i))
}

// fill has no effect on a table that is filled already. Of two entries with one key, the first counts.
func (t *hashTable) fill(keys, values *tensor.Tensor) {
	if t.values != nil {
		return
	}
	t.places, t.values = map[string]int64{}, tensor.NeedShape(values, keys.Shape...)
	for i := keys.Len() - 1; i >= 0; i-- {
		t.places[keyAt(keys, i)] = i
	}
}

func (t *hashTable) find(c *call, keys, missing *tensor.Tensor) *tensor.Tensor {
	if t.values == nil {
		tensor.Failf("reads a table that was never filled")
	}
	found := c.Zeros(t.values.Elem, keys.Shape...)
	for i := range keys.Len() {
		if place, has := t.places[keyAt(keys, i)]; has {
			found.CopySpan(i, t.values, place, 1)
		} else {
			found.CopySpan(i, tensor.NeedElem(missing, found.Elem), 0, 1)
		}
	}
	return found
}
