package affines

import (
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// transfer names the maps of a DMA op. Its operands are a buffer and the inputs for each map, and then some counts.
type transfer []string

var (
	starting = transfer{"src_map", "dst_map", "tag_map"}
	waiting  = transfer{"tag_map"}

	dmaStart = starting.spec("affine.dma_start", evalDMAStart, opspec.Reads, opspec.Writes, opspec.Writes)
	dmaWait  = waiting.spec("affine.dma_wait", memref.DoNothing, opspec.Reads|opspec.Writes)
)

func (t transfer) spec(name string, eval opspec.Evaluator, effects ...opspec.Effects) opspec.Op {
	text := syntax.Part{Parse: t.parse, Print: t.print, Fits: loops.Passing(t.check)}
	return opspec.Op{
		Name:     name,
		Operands: opspec.Named("operands..."),
		Format:   "custom<Transfer>",
		Custom:   opspec.Directives{"Transfer": text},
		Verify:   opspec.Checks(opspec.Locally(t.check)),
		Eval:     eval,
		OperandEffects: func(op *ir.Op, operand int) opspec.Effects {
			for i, at := range t.starts(op)[:len(t)] {
				if at == operand {
					return effects[i]
				}
			}
			return 0
		},
	}
}

// starts returns the numbers of the operands that are buffers, and last that of the first count.
func (t transfer) starts(op *ir.Op) []int {
	starts := []int{0}
	for i, attr := range t {
		starts = append(starts, starts[i]+1+op.Attr(attr).AffineMap().Inputs())
	}
	return starts
}

func (t transfer) subscript(op *ir.Op, i int) (buffer *ir.Value, a applied) {
	starts := t.starts(op)
	return op.Operand(starts[i]), applied{op.Attr(t[i]).AffineMap(), op.Operands()[starts[i]+1 : starts[i+1]]}
}

func (t transfer) parse(p *syntax.Parser, d *syntax.Draft) {
	var buffers []int
	for _, attr := range t {
		buffers = append(buffers, len(d.Operands))
		d.AddOperands(nil, p.Operand())
		var in inline
		d.Set(attr, in.mapOf(in.list(p, "[", "]")))
		d.AddOperands(ir.Index, in.operands()...)
		p.Expect(",")
	}
	d.AddOperands(ir.Index, p.Operands()...)
	memref.ParseTypesOf(p, d, buffers)
}

func (t transfer) print(p *syntax.Printer, op *ir.Op) {
	var types []*ir.Type
	p.Text(" ")
	for i := range t {
		buffer, a := t.subscript(op, i)
		a.printSubscript(p.Value(buffer))
		p.Text(", ")
		types = append(types, buffer.Type())
	}
	p.Values(op.Operands()[t.starts(op)[len(t)]:]).Text(" : ").Types(types)
}

func (t transfer) check(op *ir.Op) error {
	for _, attr := range t {
		if op.Attr(attr).Kind() != ir.AffineMapAttr {
			return op.Errorf("needs an affine map as '%s'", attr)
		}
	}
	if counts := op.NumOperands() - t.starts(op)[len(t)]; counts != 1 && counts != len(t) {
		return op.Errorf("has the wrong number of operands for its maps")
	}
	for i := range t {
		buffer, a := t.subscript(op, i)
		if !buffer.Type().IsMemRef() {
			return op.Errorf("needs a memref before each subscript, not %s", buffer.Type())
		}
		if err := a.check(op); err != nil {
			return err
		}
	}
	return nil
}

func evalDMAStart(c *opspec.Call) error {
	starts := starting.starts(c.Op)
	var ends [2]memref.Place
	for i := range ends {
		indexes, err := newFormula(c.Op.Attr(starting[i]).AffineMap(), starts[i]+1).in(c)
		if err != nil {
			return err
		}
		ends[i] = memref.Place{Buffer: c.In[starts[i]], Indexes: indexes}
	}
	return memref.Transfer(ends[0], ends[1], c.In[starts[len(starting)]:])
}
