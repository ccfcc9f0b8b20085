package memref

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func index(n int64) opspec.Value { return interp.Int(ir.Index, n) }

var dim = opspec.Op{
	Name:       "memref.dim",
	NameResult: called("dim"),
	Traps:      slicing.AsksBeyondRank,
	Eval: OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
		axis := c.In[1].Int()
		if axis < 0 || axis >= int64(len(b.Sizes)) {
			return fmt.Errorf("asks for dimension %d of a buffer of rank %d", axis, len(b.Sizes))
		}
		c.Out[0] = index(b.Sizes[axis])
		return nil
	}),
}

var rank = opspec.Op{
	Name: "memref.rank",
	Eval: OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
		c.Out[0] = index(int64(len(b.Sizes)))
		return nil
	}),
}

var alignedPointer = opspec.Op{
	Name:       "memref.extract_aligned_pointer_as_index",
	NameResult: called("intptr"),
	Eval: OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
		c.Out[0] = index(int64(b.Memory.Address()) + b.Base)
		return nil
	}),
}

var stridedMetadata = opspec.Op{
	Name:   "memref.extract_strided_metadata",
	Traits: ir.View | ir.NamedResults,
	Verify: opspec.Checks(between(func(op *ir.Op, from, _ *ir.Type) error {
		base := ir.MemRef(from.Elem(), nil, nil, from.MemorySpace())
		want := append(ir.Types(base), loops.Indexes(1+2*len(from.Shape()))...)
		return opspec.SameTypes(op, "results", op.ResultTypes(), "the parts of "+from.String(), want)
	})),
	Eval: OnBuffer(func(c *opspec.Call, b *interp.Buffer) error {
		head := []opspec.Value{{Object: b.View(0, nil, nil)}, index(b.Offset)}
		return c.Give(slices.Concat(head, ir.Map(b.Sizes, index), ir.Map(b.Strides, index)), nil)
	}),
}
