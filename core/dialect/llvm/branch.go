package llvm

import (
	"errors"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

const caseValuesAttr = "case_values"

var (
	cases    = targets{slot: "caseOperands", sizesAttr: "case_operand_segments", own: "defaultOperands"}
	computed = targets{slot: "succOperands", sizesAttr: "indbr_operand_segments"}
)

func branchOps() []opspec.Op {
	list := computed.directive(parseList, printList, computed.check)
	return []opspec.Op{
		{
			Name:   "llvm.br",
			Passes: opspec.PassesRuns("destOperands"),
			Eval:   branchTo(func(*opspec.Call) int { return 0 }),
		},
		{
			Name:   "llvm.cond_br",
			Passes: opspec.PassesRuns("trueDestOperands", "falseDestOperands"),
			Eval:   branchTo(func(c *opspec.Call) int { return int(^c.In[0].Bits & 1) }),
		},
		{
			Name:   "llvm.switch",
			Custom: opspec.Directives{"SwitchOpCases": cases.directive(parseCases, printCases, checkPlainCases)},
			Passes: &opspec.Passing{Range: cases.passed, Set: cases.setPassed},
			Verify: locally(checkCases),
			Eval:   opspec.Prepared(prepareSwitch),
		},
		{
			Name:   "llvm.indirectbr",
			Custom: opspec.Directives{"IndirectBrOpSucessors": list},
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

func prepareSwitch(op *ir.Op) (opspec.Evaluator, error) {
	return branchTo(chooseCase), checkPlainCases(op)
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

func checkCases(op *ir.Op) error {
	values, count := op.Attr(caseValuesAttr), len(op.Successors())-1
	if values.Kind() == ir.OpaqueAttr {
		return cases.check(op)
	}
	if values.Len() != count || count > 0 && values.Type().Elem() != op.Operand(0).Type() {
		return op.Errorf("has %d cases, and needs a value of type %s for each", count, op.Operand(0).Type())
	}
	return cases.check(op)
}

// checkPlainCases also refuses values of which only the text is known.
func checkPlainCases(op *ir.Op) error {
	if op.Attr(caseValuesAttr).Kind() == ir.OpaqueAttr {
		return tensor.Unsupported("has no kernel for cases that are elided, or wider than 64 bits")
	}
	return checkCases(op)
}

func parseList(p *syntax.Parser, d *syntax.Draft) { computed.parse(p, d, func() {}) }

func printList(p *syntax.Printer, op *ir.Op) { computed.print(p, op, func(int) {}) }

func parseCases(p *syntax.Parser, d *syntax.Draft) {
	t := d.TypesOf("value")[0]
	if !t.IsInt() || !t.HasValues() {
		p.Reject(d, "switches on an integer of at most 64 bits, not on %s", t)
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
