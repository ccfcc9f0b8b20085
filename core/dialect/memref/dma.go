package memref

import (
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

var dmaStart = opspec.Op{
	Name:           "memref.dma_start",
	Format:         "custom<Transfer>",
	Custom:         opspec.Directives{"Transfer": dmaText},
	OperandEffects: dmaEffects,
	Verify:         opspec.Checks(opspec.Locally(checkDMA)),
	Eval:           evalDMA,
}

var dmaText = syntax.Part{Parse: parseDMA, Print: printDMA, Fits: loops.Passing(checkDMA)}

var dmaWait = opspec.Op{
	Name: "memref.dma_wait",
	Operands: opspec.Named(
		"tagMemRef: memref(any) @read:Heap @write:Heap; tagIndices...: index; numElements: index"),
	Verify: opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		return CheckIndexes(op, op.Input("tagMemRef").Type(), len(op.Inputs("tagIndices")))
	})),
	Eval: DoNothing,
}

// dmaOperands has the numbers of some operands of a dma_start. The source is the first, and indexes follow each buffer.
type dmaOperands struct{ target, count, tag, strides int }

func dmaOperandsOf(op *ir.Op) (at dmaOperands) {
	after := func(buffer int) int { return buffer + 1 + max(op.Operand(buffer).Type().Rank(), 0) }
	at.target = after(0)
	at.count = after(at.target)
	at.tag = at.count + 1
	at.strides = after(at.tag)
	return at
}

func parseDMA(p *syntax.Parser, d *syntax.Draft) {
	var buffers []int
	subscripted := func() {
		buffers = append(buffers, len(d.Operands))
		d.AddOperands(nil, p.Operand())
		p.List("[", "]", func() { d.AddOperands(ir.Index, p.Operand()) })
	}
	subscripted()
	p.Expect(",")
	subscripted()
	p.Expect(",")
	d.AddOperands(ir.Index, p.Operand())
	p.Expect(",")
	subscripted()
	if p.Accept(",") {
		d.AddOperands(ir.Index, p.Operands()...)
	}
	p.AttrDict(d)
	ParseTypesOf(p, d, buffers)
}

// ParseTypesOf reads a colon, and a type for each of the operands with these numbers.
func ParseTypesOf(p *syntax.Parser, d *syntax.Draft, operands []int) {
	separator := ":"
	for _, operand := range operands {
		p.Expect(separator)
		d.OperandTypes[operand], separator = p.Type(), ","
	}
}

func printDMA(p *syntax.Printer, op *ir.Op) {
	at, operands := dmaOperandsOf(op), op.Operands()
	subscripted := func(before string, start, end int) {
		p.Text(before).Value(operands[start]).Text("[").Values(operands[start+1 : end]).Text("]")
	}
	subscripted(" ", 0, at.target)
	subscripted(", ", at.target, at.count)
	p.Text(", ").Value(operands[at.count])
	subscripted(", ", at.tag, at.strides)
	for _, stride := range operands[at.strides:] {
		p.Text(", ").Value(stride)
	}
	p.AttrDict(op.Attrs()).Text(" : ").Types(ir.TypesOf(ir.Values(operands[0], operands[at.target], operands[at.tag])))
}

func checkDMA(op *ir.Op) error {
	at := dmaOperandsOf(op)
	if extra := op.NumOperands() - at.strides; extra != 0 && extra != 2 {
		return op.Errorf("needs an index for each dimension of its buffers, and both numbers of a stride or neither")
	}
	for i, t := range op.OperandTypes() {
		isBuffer := i == 0 || i == at.target || i == at.tag
		if isBuffer && !t.IsMemRef() || !isBuffer && t != ir.Index {
			return op.Errorf("cannot take %s as operand #%d", t, i)
		}
	}
	return nil
}

func dmaEffects(op *ir.Op, operand int) opspec.Effects {
	switch at := dmaOperandsOf(op); operand {
	case 0:
		return opspec.Reads
	case at.target, at.tag:
		return opspec.Writes
	}
	return 0
}

func evalDMA(c *opspec.Call) error {
	at := dmaOperandsOf(c.Op)
	place := func(start, end int) Place { return Place{c.In[start], ir.Map(c.In[start+1:end], opspec.Value.Int)} }
	counts := append([]opspec.Value{c.In[at.count]}, c.In[at.strides:]...)
	return Transfer(place(0, at.target), place(at.target, at.count), counts)
}

// Place is an element of a buffer.
type Place struct {
	Buffer  opspec.Value
	Indexes []int64
}

// Transfer carries out a DMA at once. The counts are its number of elements, and the two of a stride if it has one.
func Transfer(from, to Place, counts []opspec.Value) error {
	if len(counts) > 1 {
		return tensor.Unsupported("has no kernel for a transfer with a stride")
	}
	source, err := from.run(counts[0].Int())
	if err != nil {
		return err
	}
	target, err := to.run(counts[0].Int())
	if err != nil {
		return err
	}
	return target.Copy(source)
}

// run returns a view of so many elements that follow each other in memory, from this one on.
func (p Place) run(count int64) (*interp.Buffer, error) {
	b, err := BufferIn(p.Buffer)
	if err != nil {
		return nil, err
	}
	at, err := b.Position(p.Indexes)
	return b.View((at-b.Base)/b.Element.Size, []int64{count}, []int64{1}), err
}
