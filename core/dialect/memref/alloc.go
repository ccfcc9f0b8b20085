package memref

import (
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var (
	alloc  = allocating("alloc", interp.Heap)
	alloca = allocating("alloca", interp.Stack)
)

func allocating(name string, life interp.Life) opspec.Op {
	eval := func(c *opspec.Call) (err error) {
		t := withSymbols(c.Op.Result(0).Type(), c.Inputs("symbolOperands"))
		c.Out[0].Object, err = New(c, life, t, Sizes(t, c.In))
		return err
	}
	return opspec.Op{
		Name:       "memref." + name,
		NameResult: called(name),
		Verify:     opspec.Checks(opspec.Locally(checkAlloc)),
		Eval:       eval,
	}
}

func checkAlloc(op *ir.Op) error {
	if err := CheckDynamicSizes(op, "dynamicSizes"); err != nil {
		return err
	}
	own := op.Result(0).Type().Layout()
	if own.Kind() == ir.OpaqueAttr {
		return nil
	}
	offset, strides := own.Strides()
	symbols := own.AffineMap().Symbols + slicing.Count(append(strides, offset), ir.DynamicIndex)
	return opspec.Exactly(symbols).Check(op, "symbols for its layout", len(op.Inputs("symbolOperands")))
}

var dealloc = opspec.Op{
	Name: "memref.dealloc",
	Eval: OnBuffer(func(_ *opspec.Call, b *interp.Buffer) error { return b.Free() }),
}

var realloc = opspec.Op{
	Name: "memref.realloc",
	Verify: opspec.Checks(keepsElements, keepsSpace, hasPlainLayouts, opspec.Locally(func(op *ir.Op) error {
		if op.Operand(0).Type().Rank() != 1 || op.Result(0).Type().Rank() != 1 {
			return op.Errorf("needs memrefs of rank 1")
		}
		return CheckDynamicSizes(op, "dynamicResultSize")
	})),
	Eval: OnBuffer(evalRealloc),
}

func evalRealloc(c *opspec.Call, old *interp.Buffer) error {
	t := c.Op.Result(0).Type()
	b, err := New(c, interp.Heap, t, Sizes(t, c.In[1:]))
	if err != nil {
		return err
	}
	c.Out[0].Object = b
	kept := []int64{min(old.Sizes[0], b.Sizes[0])}
	if err := b.View(0, kept, b.Strides).Copy(old.View(old.Offset, kept, old.Strides)); err != nil {
		return err
	}
	return old.Free()
}

const scopeReturn = "memref.alloca_scope.return"

var allocaScope = opspec.Op{
	Name:   "memref.alloca_scope",
	Format: "custom<Scope> attr-dict",
	Flow:   loops.AnyRegion,
	Custom: opspec.Directives{"Scope": syntax.Part{Parse: parseScope, Print: printScope}},
	Verify: opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		return loops.CheckYielding(op.Region(0), nil, scopeReturn)
	})),
	Eval: func(c *opspec.Call) error {
		space := interp.SpaceOf(c)
		defer space.Unwind(space.Mark())
		return c.Give(c.Machine.Region(c.Op.Region(0), nil))
	},
}

func parseScope(p *syntax.Parser, d *syntax.Draft) {
	d.Types = loops.ParseArrow(p)
	p.Terminate(d, p.Region(d), scopeReturn)
}

func printScope(p *syntax.Printer, op *ir.Op) {
	loops.PrintEnclosedArrow(p.Text(" "), op)
	loops.PrintBody(p, op.Region(0))
}
