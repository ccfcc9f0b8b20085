package affines

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

const accessFormat = "$memref custom<Subscript> attr-dict `:` type($memref)"

var subscript = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) { d.Set("map", parseSubscript(p, d, "indices")) },
	Print: func(p *syntax.Printer, op *ir.Op) { appliedIn(op, "map", "indices").printSubscript(p) },
	Fits:  func(op *ir.Op) bool { return appliedIn(op, "map", "indices").checkCount(op) == nil },
	Shows: []string{"map"},
}

func (a applied) printSubscript(p *syntax.Printer) {
	a.printInline(p.Text("["), a.Results).Text("]")
}

var (
	accessDirectives = opspec.Directives{"Subscript": subscript, "Hints": memref.PrefetchHints}
	accessChecks     = opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		return appliedIn(op, "map", "indices").checkSubscript(op, op.Input("memref").Type())
	}))
)

func (a applied) checkSubscript(op *ir.Op, buffer *ir.Type) error {
	if err := memref.CheckIndexes(op, buffer, len(a.Results)); err != nil {
		return err
	}
	return a.check(op)
}

var load = opspec.Op{
	Name:    "affine.load",
	Results: opspec.Named("result: =elem(memref)"),
	Format:  accessFormat,
	Custom:  accessDirectives,
	Verify:  accessChecks,
	Eval: accessing(func(c *opspec.Call, b *interp.Buffer, indexes []int64) (err error) {
		c.Out[0], err = b.Load(c.Machine, indexes)
		return err
	}),
}

var store = opspec.Op{
	Name:     "affine.store",
	Operands: opspec.Named("value: =elem(memref); memref: memref(any) @write:Heap; indices...: index"),
	Format:   "$value `,` " + accessFormat,
	Custom:   accessDirectives,
	Verify:   accessChecks,
	Eval: accessing(func(c *opspec.Call, b *interp.Buffer, indexes []int64) error {
		return b.Store(indexes, c.In[0])
	}),
}

var prefetch = opspec.Op{
	Name:   "affine.prefetch",
	Format: "$memref custom<Subscript> custom<Hints> attr-dict `:` type($memref)",
	Custom: accessDirectives,
	Verify: slices.Concat(accessChecks, opspec.Checks(memref.HasLocality)),
	Eval:   memref.DoNothing,
}

var vectorLoad = opspec.Op{
	Name:   "affine.vector_load",
	Format: accessFormat + " `,` type($result)",
	Custom: accessDirectives,
	Verify: slices.Concat(accessChecks, sameElements("result")),
	Eval: accessing(func(c *opspec.Call, b *interp.Buffer, indexes []int64) error {
		block, err := blockAt(b, indexes, c.Op.Result(0).Type())
		if err != nil {
			return err
		}
		c.Out[0].Object, err = block.Contents(c.Machine)
		return err
	}),
}

var vectorStore = opspec.Op{
	Name:   "affine.vector_store",
	Format: "$value `,` " + accessFormat + " `,` type($value)",
	Custom: accessDirectives,
	Verify: slices.Concat(accessChecks, sameElements("value")),
	Eval: accessing(func(c *opspec.Call, b *interp.Buffer, indexes []int64) error {
		block, err := blockAt(b, indexes, c.Op.Operand(0).Type())
		if err != nil {
			return err
		}
		return memref.Fill(block, c.In[0])
	}),
}

func sameElements(vector string) []opspec.Check {
	return opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		return memref.CheckElements(op, op.Input("memref").Type(), opspec.TypeNamed(op, vector))
	}))
}

// accessing makes the evaluator of an op that does something at one place of a buffer.
func accessing(act func(c *opspec.Call, b *interp.Buffer, indexes []int64) error) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		f := formulaOf(op, "map", "indices")
		return func(c *opspec.Call) error {
			b, err := memref.BufferIn(c.In[f.first-1])
			if err != nil {
				return err
			}
			indexes, err := f.in(c)
			if err != nil {
				return err
			}
			return act(c, b, indexes)
		}, nil
	})
}

// blockAt returns the view of a vector's shape, in the last dimensions of a buffer, that starts at a corner.
func blockAt(b *interp.Buffer, corner []int64, vector *ir.Type) (*interp.Buffer, error) {
	outer := len(corner) - vector.Rank()
	if outer < 0 || vector.Scalable() != nil {
		return nil, tensor.Unsupported("has no kernel for a vector that is scalable, or of higher rank than the buffer")
	}
	farCorner := slices.Clone(corner)
	for axis, size := range vector.Shape() {
		farCorner[outer+axis] += size - 1
	}
	if _, err := b.Position(farCorner); err != nil {
		return nil, err
	}
	at, err := b.Position(corner)
	return b.View((at-b.Base)/b.Element.Size, vector.Shape(), b.Strides[outer:]), err
}
