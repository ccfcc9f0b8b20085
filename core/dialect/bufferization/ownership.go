package bufferization

import (
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

var clone = opspec.Op{
	Name: "bufferization.clone",
	Eval: memref.OnBuffer(func(c *opspec.Call, original *interp.Buffer) error {
		b, err := memref.New(c, interp.Heap, c.Op.Result(0).Type(), original.Sizes)
		if err != nil {
			return err
		}
		c.Out[0].Object = b
		return b.Copy(original)
	}),
}

var dealloc = opspec.Op{
	Name:     "bufferization.dealloc",
	Operands: opspec.Named("memrefs...: memref(any) @free:Heap; conditions...: i1; retained...: memref(any)"),
	Infer: func(op *ir.Op, _ opspec.Facts) []*ir.Type {
		return ir.Map(op.Inputs("retained"), func(*ir.Value) *ir.Type { return ir.I1 })
	},
	Verify: opspec.Checks(opspec.Locally(checkDealloc)),
	Eval:   evalDealloc,
}

func checkDealloc(op *ir.Op) error {
	oneForEach := opspec.Exactly(len(op.Inputs("memrefs")))
	if err := oneForEach.Check(op, "conditions", len(op.Inputs("conditions"))); err != nil {
		return err
	}
	return opspec.Exactly(len(op.Inputs("retained"))).Check(op, "results", op.NumResults())
}

// evalDealloc frees each allocation that is owned, once, unless it is retained. Then its result takes it over.
func evalDealloc(c *opspec.Call) error {
	var owned, retained ir.Set[*interp.Memory]
	conditions := c.Inputs("conditions")
	for i, value := range c.Inputs("memrefs") {
		if conditions[i].Bits == 0 {
			continue
		}
		b, err := memref.BufferIn(value)
		if err != nil {
			return err
		}
		owned.Add(b.Memory)
	}
	for i, value := range c.Inputs("retained") {
		b, err := memref.BufferIn(value)
		if err != nil {
			return err
		}
		retained.Add(b.Memory)
		c.Out[i] = interp.Bool(owned.Has(b.Memory))
	}
	for _, memory := range owned.Items() {
		if retained.Has(memory) {
			continue
		}
		if err := memory.Free(); err != nil {
			return err
		}
	}
	return nil
}
