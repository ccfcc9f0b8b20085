package scf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var whileOp = opspec.Op{
	Name:   "scf.while",
	Format: "custom<While> attr-dict-with-keyword",
	Custom: opspec.Directives{"While": syntax.Part{Parse: parseWhile, Print: printWhile}},
	Verify: opspec.Checks(opspec.Locally(checkWhile)),
	Loop:   loops.Described(checkWhile, describeWhile),
	Flow:   whileFlow,
	Eval:   evalWhile,
}

func parseWhile(p *syntax.Parser, d *syntax.Draft) {
	var assignments loops.Assignments
	if p.At("(") {
		assignments = loops.ParseAssignments(p)
	}
	p.Expect(":")
	inputs, results := p.Signature()
	d.Types = results
	p.Region(d, assignments.Bind(p, d, "inits", inputs)...)
	p.Expect("do")
	p.Region(d)
}

func printWhile(p *syntax.Printer, op *ir.Op) {
	loops.PrintAssignments(p, op, " ", "inits").Text(" : ").Signature(op)
	p.Text(" ").Region(op.Region(0), syntax.HideArgs).Text(" do ").Region(op.Region(1), syntax.WholeRegion)
}

func checkWhile(op *ir.Op) error {
	before, after := op.Region(0), op.Region(1)
	if err := loops.CheckBlock(before, op.OperandTypes(), "scf.condition"); err != nil {
		return err
	}
	if err := loops.CheckBlock(after, op.ResultTypes(), yield); err != nil {
		return err
	}
	test, back := before.Entry().Last(), after.Entry().Last()
	passed := ir.TypesOf(test.Inputs("args"))
	if err := opspec.SameTypes(test, "operands", passed, "the loop's results", op.ResultTypes()); err != nil {
		return err
	}
	return opspec.SameTypes(back, "operands", back.OperandTypes(), "the loop's operands", op.OperandTypes())
}

func describeWhile(op *ir.Op) opspec.Loop { return opspec.Loop{Carried: loops.CarriedBy(op, "inits")} }

func whileFlow(op, from *ir.Op, constants []*ir.Attr) (jumps []opspec.Jump) {
	if !from.Is("scf.condition") {
		return []opspec.Jump{{To: op.Region(0), Values: from.Operands()}}
	}
	if constants[0] != ir.Bool(false) {
		jumps = append(jumps, opspec.Jump{To: op.Region(1), Values: from.Inputs("args")})
	}
	if constants[0] != ir.Bool(true) {
		jumps = append(jumps, opspec.Jump{Values: from.Inputs("args")})
	}
	return jumps
}

func evalWhile(c *opspec.Call) error {
	carried := slices.Clone(c.In)
	for {
		if err := c.Machine.Turn(); err != nil {
			return err
		}
		tested, err := c.Machine.Region(c.Op.Region(0), carried)
		if err != nil {
			return err
		}
		copy(c.Out, tested[1:])
		if tested[0].Bits == 0 {
			return nil
		}
		next, err := c.Machine.Region(c.Op.Region(1), c.Out)
		if err != nil {
			return err
		}
		copy(carried, next)
	}
}
