package memref

import (
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var hasIndexes = opspec.Locally(func(op *ir.Op) error {
	start, end := op.InputRange("indices")
	return CheckIndexes(op, op.Input("memref").Type(), end-start)
})

// locate finds the element that a memref and the indexes after it name.
func locate(operands []opspec.Value) (b *interp.Buffer, at int64, err error) {
	b, isBuffer := operands[0].Object.(*interp.Buffer)
	if !isBuffer {
		return nil, 0, errNoBuffer
	}
	at, err = b.PositionOf(operands[1:])
	return b, at, err
}

var load = opspec.Op{
	Name:   "memref.load",
	Verify: opspec.Checks(hasIndexes),
	Eval: func(c *opspec.Call) error {
		b, at, err := locate(c.In)
		if err == nil {
			c.Out[0], err = b.Memory.Load(c.Machine, at, b.Element)
		}
		return err
	},
}

var store = opspec.Op{
	Name:   "memref.store",
	Verify: opspec.Checks(hasIndexes),
	Eval: func(c *opspec.Call) error {
		b, at, err := locate(c.In[1:])
		if err != nil {
			return err
		}
		return b.Memory.Store(at, b.Element, c.In[0])
	},
}

var copyOp = opspec.Op{
	Name: "memref.copy",
	Verify: opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		if from, to := op.Input("source").Type(), op.Input("target").Type(); !ir.CompatibleShapes(from, to) {
			return op.Errorf("needs one shape, but has %s and %s", from, to)
		}
		return nil
	})),
	Eval: OnBuffer(func(c *opspec.Call, source *interp.Buffer) error {
		target, err := BufferIn(c.In[1])
		if err != nil {
			return err
		}
		return target.Copy(source)
	}),
}

var atomicUpdate = opspec.Op{
	Name: "memref.atomic_rmw",
	Verify: opspec.Checks(hasIndexes, opspec.Locally(func(op *ir.Op) error {
		return arith.CheckReduction(op, op.Attr("kind").Int(), op.Result(0).Type())
	})),
	Eval: opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		combiner, err := arith.Reductions[op.Attr("kind").Int()].For(op.Result(0).Type())
		return func(c *opspec.Call) error {
			old, err := update(c, c.In[1:], func(old opspec.Value) (opspec.Value, error) {
				return combiner.Combine(old, c.In[0]), nil
			})
			c.Out[0] = old
			return err
		}, err
	}),
}

const atomicYield = "memref.atomic_yield"

var genericAtomicUpdate = opspec.Op{
	Name:   "memref.generic_atomic_rmw",
	Format: "$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict",
	Verify: opspec.Checks(hasIndexes, opspec.Locally(func(op *ir.Op) error {
		return loops.CheckYielding(op.Region(0), op.ResultTypes(), atomicYield)
	})),
	Eval: func(c *opspec.Call) (err error) {
		c.Out[0], err = update(c, c.In, func(old opspec.Value) (opspec.Value, error) {
			yielded, err := c.Machine.Region(c.Op.Region(0), []opspec.Value{old})
			if err != nil {
				return old, err
			}
			return yielded[0], nil
		})
		return err
	},
}

type updater func(old opspec.Value) (opspec.Value, error)

// update stores what change makes of an element, and returns what that was before.
func update(c *opspec.Call, place []opspec.Value, change updater) (opspec.Value, error) {
	b, at, err := locate(place)
	if err != nil {
		return opspec.Value{}, err
	}
	old, err := b.Memory.Load(c.Machine, at, b.Element)
	if err != nil {
		return old, err
	}
	changed, err := change(old)
	if err != nil {
		return old, err
	}
	return old, b.Memory.Store(at, b.Element, changed)
}

var prefetch = opspec.Op{
	Name:   "memref.prefetch",
	Format: "$memref `[` $indices `]` custom<Hints> attr-dict `:` type($memref)",
	Custom: opspec.Directives{"Hints": PrefetchHints},
	Verify: opspec.Checks(hasIndexes, HasLocality),
	Eval:   DoNothing,
}

// HasLocality checks the hint of a prefetch.
var HasLocality = opspec.Locally(func(op *ir.Op) error {
	if locality := op.Attr("localityHint").Int(); locality < 0 || locality > 3 {
		return op.Errorf("needs a locality from 0 to 3, not %d", locality)
	}
	return nil
})

// PrefetchHints is `, read, locality<3>, data`.
var PrefetchHints = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		direction.parse(p, d)
		p.Expect(",", "locality", "<")
		d.Set("localityHint", ir.Int32(p.Int()))
		p.Expect(">")
		cache.parse(p, d)
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		direction.print(p, op)
		p.Text(", locality<").Int(op.Attr("localityHint").Int()).Text(">")
		cache.print(p, op)
	},
	Shows: []string{direction.attr, "localityHint", cache.attr},
}

// hint is a bool that is written as one of two words, after a comma.
type hint struct{ attr, ifTrue, ifFalse string }

var (
	direction = hint{"isWrite", "write", "read"}
	cache     = hint{"isDataCache", "data", "instr"}
)

func (h hint) parse(p *syntax.Parser, d *syntax.Draft) {
	p.Expect(",")
	isTrue := p.Accept(h.ifTrue)
	if !isTrue {
		p.Expect(h.ifFalse)
	}
	d.Set(h.attr, ir.Bool(isTrue))
}

func (h hint) print(p *syntax.Printer, op *ir.Op) {
	word := h.ifFalse
	if op.Attr(h.attr).Bool() {
		word = h.ifTrue
	}
	p.Text(", ").Text(word)
}
