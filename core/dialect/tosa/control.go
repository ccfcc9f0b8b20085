package tosa

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

const yieldName = "tosa.yield"

var controlOps = []opspec.Op{
	{
		Name: "tosa.cond_if", Traits: ir.Chooses, Format: "$condition custom<Branches> attr-dict",
		Custom: opspec.Directives{"Branches": syntax.Part{
			Parse: parseBranches, Print: printBranches, Fits: hasNoInputs,
		}},
		Verify: array.Verify(verifyIf), Eval: array.Do(runIf),
	},
	{
		Name: "tosa.while_loop", Format: "custom<Loop> attr-dict-with-keyword",
		Custom: opspec.Directives{"Loop": syntax.Part{Parse: parseLoop, Print: printLoop, Fits: namesInputs}},
		Verify: array.Verify(verifyWhile), Eval: array.Do(runWhile),
	},
}

// hasNoInputs is a condition for the custom form, which has no place for them.
func hasNoInputs(op *ir.Op) bool { return op.NumOperands() == 1 }

func parseBranches(p *syntax.Parser, d *syntax.Draft) {
	d.SetTypes("condition", ir.Tensor(ir.I1))
	if p.Accept("->") {
		d.SetTypes("output_list", p.ResultTypes()...)
	}
	p.Terminate(d, p.Region(d), yieldName)
	if p.Accept("else") {
		p.Terminate(d, p.Region(d), yieldName)
	} else {
		d.Regions = append(d.Regions, &ir.Region{})
	}
}

func printBranches(p *syntax.Printer, op *ir.Op) {
	style := syntax.HideTerminator
	if op.NumResults() > 0 {
		p.Text(" -> (").Types(op.ResultTypes()).Text(")")
		style = syntax.WholeRegion
	}
	p.Text(" ").Region(op.Region(0), style)
	if op.Region(1).Entry() != nil {
		p.Text(" else ").Region(op.Region(1), style)
	}
}

// compatible returns an error on op unless two lists of types may be the same once their shapes are known.
func compatible(op *ir.Op, what string, have []*ir.Type, whose string, want []*ir.Type) error {
	fits := func(a, b *ir.Type) bool {
		return a == ir.Unknown || a.Elem() == b.Elem() && ir.CompatibleShapes(a, b)
	}
	if slices.EqualFunc(have, want, fits) {
		return nil
	}
	return opspec.SameTypes(op, what, have, whose, want)
}

// verifyRegion checks that a region takes some inputs and yields some results.
func verifyRegion(op *ir.Op, region *ir.Region, inputs, results []*ir.Type) error {
	body := region.Entry()
	if body == nil || !body.Last().Is(yieldName) {
		return op.Errorf("needs region #%d to end in '%s'", region.Index(), yieldName)
	}
	if err := compatible(op, "arguments", ir.TypesOf(body.Args()), "its inputs", inputs); err != nil {
		return err
	}
	return compatible(op, "yielded values", body.Last().OperandTypes(), "those that it needs", results)
}

func verifyIf(op *ir.Op) error {
	for _, region := range op.Regions() {
		if err := verifyRegion(op, region, op.OperandTypes()[1:], op.ResultTypes()); err != nil {
			return err
		}
	}
	return nil
}

func isTrue(condition opspec.Value) bool { return array.Tensor(condition).WithShape().IsTrue() }

func runIf(c *opspec.Call) {
	branch := c.Op.Region(1)
	if isTrue(c.Input("condition")) {
		branch = c.Op.Region(0)
	}
	array.Need(c.Give(c.Machine.Region(branch, c.Inputs("input_list"))))
}

func namesInputs(op *ir.Op) bool {
	return op.Body() != nil && len(op.Body().Args()) == op.NumOperands()
}

func parseLoop(p *syntax.Parser, d *syntax.Draft) {
	var names []syntax.Ref
	if p.At("(") {
		p.List("(", ")", func() {
			names = append(names, p.Operand())
			p.Expect("=")
			d.Operands = append(d.Operands, p.Operand())
		})
	}
	p.Expect(":")
	d.OperandTypes, d.Types = p.Signature()
	if len(d.OperandTypes) != len(names) {
		p.Reject(d, "has %d operands, but %d types for them", len(names), len(d.OperandTypes))
	}
	var arguments []syntax.Arg
	for i, name := range names {
		arguments = append(arguments, syntax.NamedArg(name, d.OperandTypes[i]))
	}
	p.Region(d, arguments...)
	p.Expect("do")
	p.Region(d)
}

func printLoop(p *syntax.Printer, op *ir.Op) {
	if op.NumOperands() > 0 {
		p.Text(" (")
		for i, argument := range op.Body().Args() {
			p.Comma(i).Value(argument).Text(" = ").Value(op.Operand(i))
		}
		p.Text(")")
	}
	p.Text(" : ").Signature(op).Text(" ").Region(op.Region(0), syntax.HideArgs)
	p.Text(" do ").Region(op.Region(1), syntax.WholeRegion)
}

func verifyWhile(op *ir.Op) error {
	inputs := op.OperandTypes()
	if err := compatible(op, "results", op.ResultTypes(), "its inputs", inputs); err != nil {
		return err
	}
	if err := verifyRegion(op, op.Region(0), inputs, ir.Types(ir.Unranked(ir.I1))); err != nil {
		return err
	}
	return verifyRegion(op, op.Region(1), inputs, inputs)
}

func runWhile(c *opspec.Call) {
	values := c.In
	for isTrue(tensor.Must(c.Machine.Region(c.Op.Region(0), values))[0]) {
		array.Need(c.Machine.Turn())
		values = slices.Clone(tensor.Must(c.Machine.Region(c.Op.Region(1), values)))
	}
	copy(c.Out, values)
}
