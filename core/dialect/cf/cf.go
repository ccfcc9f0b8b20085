// Package cf is MLIR's dialect of branches between blocks.
package cf

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// The ops.
const (
	Branch     = "cf.br"
	CondBranch = "cf.cond_br"
	Switch     = "cf.switch"
)

const caseSegmentsAttr = "case_operand_segments"

func init() {
	syntax.Register(syntax.Format{Parse: parseBranch, Print: printBranch}, Branch, CondBranch)
	syntax.Register(syntax.Format{Parse: parseSwitch, Print: printSwitch}, Switch)
	syntax.Register(syntax.Declare(condition, syntax.Literal(","), syntax.StringAttr("msg"), syntax.Attributes), "cf.assert")
	for _, name := range []string{Branch, CondBranch, Switch} {
		dialect.RegisterChecks(name, checkBranch)
	}
}

// sizes returns how many operands come before those of the successors, and how many each successor gets.
func sizes(op *ir.Op) []int64 {
	if op.Is(Branch) {
		return []int64{0, int64(op.NumOperands())}
	}
	list := op.Attr(dialect.SegmentsAttr).Ints()
	if op.Is(Switch) && len(list) == 3 {
		return append(list[:2], op.Attr(caseSegmentsAttr).Ints()...)
	}
	return list
}

// Passed returns the range of a branch's operands that become the arguments of its successor i.
func Passed(op *ir.Op, i int) (start, end int) {
	for _, size := range sizes(op)[:i+2] {
		start, end = end, end+int(size)
	}
	return start, end
}

// SetPassed replaces the operands that a branch hands to its successor i.
func SetPassed(op *ir.Op, i int, values []*ir.Value) {
	start, end := Passed(op, i)
	list, operands := sizes(op), op.Operands()
	list[i+1] = int64(len(values))
	op.SetOperands(append(append(operands[:start:start], values...), operands[end:]...)...)
	switch op.Name() {
	case CondBranch:
		op.SetAttr(dialect.SegmentsAttr, ir.DenseArray(ir.I32, list...))
	case Switch:
		op.SetAttr(dialect.SegmentsAttr, ir.DenseArray(ir.I32, 1, list[1], int64(op.NumOperands()-1)-list[1]))
		op.SetAttr(caseSegmentsAttr, ir.DenseArray(ir.I32, list[2:]...))
	}
}

func checkBranch(_ *dialect.Verifier, op *ir.Op) error {
	want := map[string]int{Branch: 1, CondBranch: 2, Switch: 1 + op.Attr("case_values").Len()}[op.Name()]
	if len(op.Successors()) != want || len(sizes(op)) != want+1 || !op.Is(Branch) && sizes(op)[0] != 1 {
		return op.Errorf("needs %d successors, and a run of operands for each", want)
	}
	for i, successor := range op.Successors() {
		start, end := Passed(op, i)
		if end < start || end > op.NumOperands() {
			return op.Errorf("has too few operands for its successors")
		}
		if err := dialect.SameTypes(op, "operands", op.OperandTypes()[start:end], "the block's arguments", ir.TypesOf(successor.Args())); err != nil {
			return err
		}
	}
	return nil
}

var condition = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) { d.AddOperands(ir.I1, p.Operand()) },
	Print: syntax.OperandList.Print,
}

// parseTarget reads ^bb1(%a : i32), and returns the number of operands.
func parseTarget(p *syntax.Parser, d *syntax.Draft) (count int) {
	if d.Successors = append(d.Successors, p.Successor()); p.Accept("(") {
		count = p.TypedOperands(d)
		p.Expect(")")
	}
	return count
}

func printTarget(p *syntax.Printer, op *ir.Op, i int) {
	p.Successor(op.Successors()[i])
	if start, end := Passed(op, i); end > start {
		p.Text("(").TypedValues(op.Operands()[start:end]).Text(")")
	}
}

func parseBranch(p *syntax.Parser, d *syntax.Draft) {
	if d.Def.Name == Branch {
		parseTarget(p, d)
	} else {
		condition.Parse(p, d)
		p.Expect(",")
		whenTrue := parseTarget(p, d)
		p.Expect(",")
		d.Set(dialect.SegmentsAttr, dialect.Segments(1, whenTrue, parseTarget(p, d)))
	}
	p.AttrDict(d)
}

func printBranch(p *syntax.Printer, op *ir.Op) {
	if p.Text(" "); op.Is(CondBranch) {
		p.Value(op.Operand(0)).Text(", ")
	}
	for i := range op.Successors() {
		printTarget(p.Comma(i), op, i)
	}
	p.AttrDict(op.Attrs(), dialect.SegmentsAttr)
}

func parseSwitch(p *syntax.Parser, d *syntax.Draft) {
	flag := p.Operand()
	p.Expect(":")
	t := p.Type()
	if !t.IsInt() || !t.HasValues() {
		p.Reject(d, "switches on an integer, not on %s", t)
	}
	d.AddOperands(t, flag)
	p.Expect(",", "[", "default", ":")
	defaults := parseTarget(p, d)
	var values []int64
	var counts []int
	for p.Accept(",") {
		values = append(values, p.Int())
		p.Expect(":")
		counts = append(counts, parseTarget(p, d))
	}
	p.Expect("]")
	if len(values) > 0 {
		d.Set("case_values", ir.Dense(ir.Vector(t, int64(len(values))), values...))
	}
	d.Set(caseSegmentsAttr, dialect.Segments(counts...))
	d.Set(dialect.SegmentsAttr, dialect.Segments(1, defaults, len(d.Operands)-1-defaults))
	p.AttrDict(d)
}

func printSwitch(p *syntax.Printer, op *ir.Op) {
	p.Text(" ").TypedValues(op.Operands()[:1]).Text(", [").Newline().Text("  default: ")
	printTarget(p, op, 0)
	for i, value := range op.Attr("case_values").Ints() {
		printTarget(p.Text(",").Newline().Text("  ").Int(value).Text(": "), op, i+1)
	}
	if op.HasAttr("case_values") {
		p.Newline()
	}
	p.Text("]").AttrDict(op.Attrs(), dialect.SegmentsAttr, caseSegmentsAttr, "case_values")
}
