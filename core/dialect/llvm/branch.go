package llvm

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const caseValuesAttr = "case_values"

// targets are the last successors of an op, whose operands are runs in one slot.
type targets struct {
	slot, sizesAttr string
	// own is the slot of the first successor, if that has one to itself.
	own string
}

var (
	cases    = targets{slot: "caseOperands", sizesAttr: "case_operand_segments", own: "defaultOperands"}
	computed = targets{slot: "succOperands", sizesAttr: "indbr_operand_segments"}
)

func branchOps() []opspec.Op {
	return []opspec.Op{
		{Name: "llvm.br", Passes: opspec.PassesRuns("destOperands"), Eval: branchTo(func(*opspec.Call) int { return 0 })},
		{
			Name:   "llvm.cond_br",
			Passes: opspec.PassesRuns("trueDestOperands", "falseDestOperands"),
			Eval:   branchTo(func(c *opspec.Call) int { return int(^c.In[0].Bits & 1) }),
		},
		{
			Name:   "llvm.switch",
			Custom: opspec.Directives{"SwitchOpCases": cases.directive(parseCases, printCases, checkCases)},
			Passes: &opspec.Passing{Range: cases.passed, Set: cases.setPassed},
			Verify: locally(checkCases),
			Eval:   branchTo(chooseCase),
		},
		{
			Name:   "llvm.indirectbr",
			Custom: opspec.Directives{"IndirectBrOpSucessors": computed.directive(parseList, printList, computed.check)},
			Passes: &opspec.Passing{Range: computed.passed, Set: computed.setPassed},
			Verify: locally(computed.check),
		},
		{Name: "llvm.unreachable", Eval: failing("is reached")},
		{Name: "llvm.intr.trap", Eval: failing("traps")},
		{Name: "llvm.intr.ubsantrap", Eval: failing("traps")},
	}
}

func passedFormat(slot string) string { return "(`(` $" + slot + "^ `:` type($" + slot + ") `)`)?" }

func failing(message string) opspec.Evaluator {
	return func(*opspec.Call) error { return errors.New(message) }
}

// branchTo evaluates a branch that goes on with the successor that choose picks.
func branchTo(choose func(*opspec.Call) int) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		type edge struct {
			block      *ir.Block
			start, end int
		}
		edges := make([]edge, len(op.Successors()))
		for i, block := range op.Successors() {
			start, end := opspec.Of(op).Passes.Range(op, i)
			edges[i] = edge{block, start, end}
		}
		return func(c *opspec.Call) error {
			taken := edges[choose(c)]
			c.Next, c.Passed = taken.block, c.In[taken.start:taken.end]
			return nil
		}, nil
	})
}

func chooseCase(c *opspec.Call) int {
	values, t := c.Op.Attr(caseValuesAttr), c.Op.Operand(0).Type()
	for i := range values.Len() {
		if interp.Int(t, values.IntAt(i)) == c.In[0] {
			return i + 1
		}
	}
	return 0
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

func checkCases(op *ir.Op) error {
	values, count := op.Attr(caseValuesAttr), len(op.Successors())-1
	if values.Len() != count || count > 0 && values.Type().Elem() != op.Operand(0).Type() {
		return op.Errorf("has %d cases, and needs a value of type %s for each", count, op.Operand(0).Type())
	}
	return cases.check(op)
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

func parseList(p *syntax.Parser, d *syntax.Draft) { computed.parse(p, d, func() {}) }

func printList(p *syntax.Printer, op *ir.Op) { computed.print(p, op, func(int) {}) }

func parseCases(p *syntax.Parser, d *syntax.Draft) {
	t := d.TypesOf("value")[0]
	if !t.IsInt() || !t.HasValues() {
		p.Reject(d, "switches on an integer, not on %s", t)
	}
	var values []int64
	cases.parse(p, d, func() {
		values = append(values, p.Int())
		p.Expect(":")
	})
	if len(values) > 0 {
		d.Set(caseValuesAttr, ir.Dense(ir.Vector(t, int64(len(values))), values...))
	}
}

func printCases(p *syntax.Printer, op *ir.Op) {
	cases.print(p, op, func(i int) { p.Text("  ").Int(op.Attr(caseValuesAttr).IntAt(i)).Text(": ") })
}
