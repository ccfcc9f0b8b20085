package bufferization

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/ub"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

var allocTensor = opspec.Op{
	Name:     "bufferization.alloc_tensor",
	Operands: opspec.Named("dynamic_sizes...: index; copy?: =result; size_hint?: index"),
	Format: "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? " +
		"attr-dict `:` type($result)",
	Verify: opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		if op.Input("copy") != nil {
			return opspec.Exactly(0).Check(op, "sizes beside a tensor to copy", len(op.Inputs("dynamic_sizes")))
		}
		return memref.CheckDynamicSizes(op, "dynamic_sizes")
	})),
	Eval: func(c *opspec.Call) (err error) {
		if copied := c.Inputs("copy"); len(copied) > 0 {
			return c.Give(copied, nil)
		}
		t := c.Op.Result(0).Type()
		c.Out[0].Object, err = ub.Junk(c, t.Elem(), memref.Sizes(t, c.In))
		return err
	},
}

var deallocTensor = opspec.Op{Name: "bufferization.dealloc_tensor", Eval: memref.DoNothing}

var toTensor = opspec.Op{
	Name: "bufferization.to_tensor",
	Eval: memref.OnBuffer(func(c *opspec.Call, b *interp.Buffer) (err error) {
		c.Out[0].Object, err = b.Contents(c.Machine)
		return err
	}),
}

var toBuffer = opspec.Op{
	Name: "bufferization.to_buffer",
	Eval: func(c *opspec.Call) error {
		b, err := memref.New(c, interp.Heap, c.Op.Result(0).Type(), shapeOf(c.In[0]))
		if err != nil {
			return err
		}
		c.Out[0].Object = b
		return memref.Fill(b, c.In[0])
	},
}

func shapeOf(v opspec.Value) []int64 {
	if v.Object == nil {
		return nil
	}
	return v.Object.Type().Shape()
}

var materialize = opspec.Op{
	Name: "bufferization.materialize_in_destination",
	OperandEffects: func(op *ir.Op, operand int) opspec.Effects {
		if op.Operand(operand).Type().IsMemRef() {
			return opspec.Writes
		}
		return 0
	},
	Verify: opspec.Checks(opspec.Locally(checkMaterialize)),
	Eval:   evalMaterialize,
}

func checkMaterialize(op *ir.Op) error {
	source, destination := op.Input("source").Type(), op.Input("dest").Type()
	var results []*ir.Type
	switch {
	case !ir.CompatibleShapes(source, destination):
		return op.Errorf("needs one shape, but has %s and %s", source, destination)
	case destination.IsMemRef() != op.HasAttr("writable"):
		return op.Errorf("must be 'writable' if its destination is a memref, and only then")
	case destination.IsMemRef():
	case op.HasAttr("restrict"):
		return op.Errorf("can be 'restrict' only if its destination is a memref")
	default:
		results = ir.Types(destination)
	}
	return opspec.SameTypes(op, "results", op.ResultTypes(), "those for its destination", results)
}

func evalMaterialize(c *opspec.Call) error {
	source, destination := c.Input("source"), c.Input("dest")
	if len(c.Out) == 0 {
		b, err := memref.BufferIn(destination)
		if err != nil {
			return err
		}
		return memref.Fill(b, source)
	}
	if from, to := shapeOf(source), shapeOf(destination); !slices.Equal(from, to) {
		return fmt.Errorf("has a shape mismatch: %v against %v", from, to)
	}
	c.Out[0] = source
	return nil
}
