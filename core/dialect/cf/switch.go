package cf

import (
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const (
	caseValuesAttr   = "case_values"
	caseSegmentsAttr = "case_operand_segments"
)

var switchOp = opspec.Op{
	Name:   Switch,
	Format: "$flag `:` type($flag) `,` `[` custom<Cases> `]` attr-dict",
	Custom: opspec.Directives{"Cases": cases},
	Passes: &opspec.Passing{Range: passedByCase, Set: setPassedByCase, Taken: takenCase},
	Verify: opspec.Checks(opspec.Locally(checkCases)),
	Eval:   opspec.Prepared(prepareSwitch),
}

func prepareSwitch(op *ir.Op) (opspec.Evaluator, error) {
	t := op.Input("flag").Type()
	values := ir.Map(op.Attr(caseValuesAttr).Ints(), func(n int64) int64 { return interp.Int(t, n).Int() })
	var passed [][2]int
	for successor := range op.Successors() {
		start, end := passedByCase(op, successor)
		passed = append(passed, [2]int{start, end})
	}
	return func(c *opspec.Call) error {
		chosen := 1 + slices.Index(values, c.In[0].Int())
		c.Next, c.Passed = op.Successors()[chosen], c.In[passed[chosen][0]:passed[chosen][1]]
		return nil
	}, nil
}

func takenCase(op *ir.Op, flag *ir.Attr) int {
	return 1 + slices.Index(op.Attr(caseValuesAttr).Ints(), flag.Int())
}

func passedByCase(op *ir.Op, successor int) (start, end int) {
	start, end = op.InputRange("defaultOperands")
	for _, size := range op.Attr(caseSegmentsAttr).Ints()[:successor] {
		start, end = end, end+int(size)
	}
	return start, end
}

func setPassedByCase(op *ir.Op, successor int, values []*ir.Value) {
	if successor == 0 {
		op.SetInput("defaultOperands", values...)
		return
	}
	start, end := passedByCase(op, successor)
	first, _ := op.InputRange("caseOperands")
	op.SetInput("caseOperands", slices.Replace(op.Inputs("caseOperands"), start-first, end-first, values...)...)
	sizes := op.Attr(caseSegmentsAttr).Ints()
	sizes[successor-1] = int64(len(values))
	op.SetAttr(caseSegmentsAttr, ir.DenseArray(ir.I32, sizes...))
}

func checkCases(op *ir.Op) error {
	count := len(op.Successors()) - 1
	if op.Attr(caseValuesAttr).Len() != count || op.Attr(caseSegmentsAttr).Len() != count {
		return op.Errorf("has %d cases, and needs a value and a run of operands for each", count)
	}
	return nil
}

var cases = syntax.Part{
	Parse: parseCases,
	Print: printCases,
	Shows: []string{caseValuesAttr, caseSegmentsAttr},
	Fits:  func(op *ir.Op) bool { return checkCases(op) == nil },
}

func parseCases(p *syntax.Parser, d *syntax.Draft) {
	t := d.TypesOf("flag")[0]
	if !t.IsInt() || !t.HasValues() {
		p.Reject(d, "switches on an integer, not on %s", t)
	}
	p.Expect("default", ":")
	parseTarget(p, d, "defaultOperands")
	var values []int64
	var counts []int
	for p.Accept(",") {
		values = append(values, p.Int())
		p.Expect(":")
		counts = append(counts, parseTarget(p, d, "caseOperands"))
	}
	if len(values) > 0 {
		d.Set(caseValuesAttr, ir.Dense(ir.Vector(t, int64(len(values))), values...))
	}
	d.Set(caseSegmentsAttr, ir.Segments(counts...))
}

// parseTarget reads ^bb1(%a : i32), and returns the number of operands.
func parseTarget(p *syntax.Parser, d *syntax.Draft, slot string) int {
	d.Successors = append(d.Successors, p.Successor())
	if !p.Accept("(") {
		return 0
	}
	refs, types := p.TypedOperands(d)
	p.Expect(")")
	d.Bind(slot, refs...)
	d.SetTypes(slot, types...)
	return len(refs)
}

func printCases(p *syntax.Printer, op *ir.Op) {
	printTarget(p.Newline().Text("  default: "), op, 0)
	for i, value := range op.Attr(caseValuesAttr).Ints() {
		unsigned := interp.Unsigned(op.Input("flag").Type(), opspec.Value{Bits: uint64(value)})
		printTarget(p.Text(",").Newline().Text("  ").Text(strconv.FormatUint(unsigned, 10)).Text(": "), op, i+1)
	}
	if op.HasAttr(caseValuesAttr) {
		p.Newline()
	}
}

func printTarget(p *syntax.Printer, op *ir.Op, i int) {
	p.Successor(op.Successors()[i])
	if start, end := passedByCase(op, i); end > start {
		p.Text("(").TypedValues(op.Operands()[start:end]).Text(")")
	}
}
