package llvm

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// targets are the last successors of an op, whose operands are runs in one slot.
type targets struct {
	slot, sizesAttr string
	// own is the slot of the first successor, if that has one to itself.
	own string
}

// first returns the number of the first successor whose operands are in the slot.
func (t targets) first() int { return int(number(t.own != "")) }

func (t targets) passed(op *ir.Op, successor int) (start, end int) {
	if successor < t.first() {
		return op.InputRange(t.own)
	}
	end, _ = op.InputRange(t.slot)
	for _, size := range op.Attr(t.sizesAttr).Ints()[:successor-t.first()+1] {
		start, end = end, end+int(size)
	}
	return start, end
}

func (t targets) setPassed(op *ir.Op, successor int, values []*ir.Value) {
	if successor < t.first() {
		op.SetInput(t.own, values...)
		return
	}
	start, end := t.passed(op, successor)
	base, _ := op.InputRange(t.slot)
	op.SetInput(t.slot, slices.Replace(op.Inputs(t.slot), start-base, end-base, values...)...)
	sizes := op.Attr(t.sizesAttr).Ints()
	sizes[successor-t.first()] = int64(len(values))
	op.SetAttr(t.sizesAttr, ir.DenseArray(ir.I32, sizes...))
}

func (t targets) check(op *ir.Op) error {
	if op.Attr(t.sizesAttr).Len() != len(op.Successors())-t.first() {
		return op.Errorf("needs an entry in '%s' for each of its targets", t.sizesAttr)
	}
	return checkRuns(op, t.slot, t.sizesAttr)
}

func (t targets) directive(
	parse func(*syntax.Parser, *syntax.Draft), show func(*syntax.Printer, *ir.Op), check func(*ir.Op) error,
) syntax.PartOf {
	fits := func(op *ir.Op) bool { return check(op) == nil }
	return func(...string) syntax.Part {
		return syntax.Part{Parse: parse, Print: show, Shows: []string{t.sizesAttr}, Fits: fits}
	}
}

// parse reads a list in square brackets of ^bb1(%a : i32), each after what before reads.
func (t targets) parse(p *syntax.Parser, d *syntax.Draft, before func()) {
	var sizes []int
	p.List("[", "]", func() {
		before()
		d.Successors = append(d.Successors, p.Successor())
		size := 0
		if p.Accept("(") {
			size = parseRun(p, d, t.slot)
		}
		sizes = append(sizes, size)
	})
	d.Set(t.sizesAttr, ir.Segments(sizes...))
}

func (t targets) print(p *syntax.Printer, op *ir.Op, before func(i int)) {
	p.Text("[")
	for i, block := range op.Successors()[t.first():] {
		if i > 0 {
			p.Text(",")
		}
		p.Newline()
		before(i)
		p.Successor(block)
		if start, end := t.passed(op, i+t.first()); end > start {
			p.Text("(").TypedValues(op.Operands()[start:end]).Text(")")
		}
	}
	p.Newline().Text("]")
}
