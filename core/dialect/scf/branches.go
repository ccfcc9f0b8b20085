package scf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var ifOp = opspec.Op{
	Name:   "scf.if",
	Traits: ir.Chooses,
	Format: "$condition custom<Arrow> custom<Branches> attr-dict",
	Custom: opspec.Directives{"Arrow": loops.EnclosedArrow, "Branches": loops.Branches(yield)},
	Verify: opspec.Checks(opspec.Locally(func(op *ir.Op) error { return loops.CheckBranches(op, yield) })),
	Flow:   loops.Choice(chosenBranch),
	Fold:   folding.By(swapBranches),
	Traps:  opspec.NeverTraps,
	Eval:   func(c *opspec.Call) error { return loops.If(c, c.In[0].Bits != 0) },
}

var indexSwitch = opspec.Op{
	Name:   "scf.index_switch",
	Traits: ir.Chooses,
	Custom: opspec.Directives{"SwitchCases": syntax.PartOf(func(...string) syntax.Part { return cases })},
	Verify: opspec.Checks(opspec.Locally(checkCases)),
	Flow:   loops.Choice(chosenCase),
	Eval: opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		values := op.Attr("cases").Ints()
		return func(c *opspec.Call) error {
			chosen := 1 + slices.Index(values, c.In[0].Int())
			return c.Give(c.Machine.Region(op.Region(chosen), nil))
		}, nil
	}),
}

func chosenBranch(_ *ir.Op, constants []*ir.Attr) int {
	return slices.Index([]*ir.Attr{ir.Bool(true), ir.Bool(false)}, constants[0])
}

func chosenCase(op *ir.Op, constants []*ir.Attr) int {
	if constants[0].Kind() != ir.IntAttr {
		return -1
	}
	return 1 + slices.Index(op.Attr("cases").Ints(), constants[0].Int())
}

var cases = syntax.Part{Parse: parseCases, Print: printCases, Fits: loops.Passing(checkCases)}

func parseCases(p *syntax.Parser, d *syntax.Draft) {
	var values []int64
	for p.Accept("case") {
		values = append(values, p.Int())
		p.Region(d)
	}
	d.Set("cases", ir.DenseArray(ir.I64, values...))
}

// printCases passes over the first region, which is the default.
func printCases(p *syntax.Printer, op *ir.Op) {
	for i, value := range op.Attr("cases").Ints() {
		p.Newline().Text("case ").Int(value).Text(" ").Region(op.Region(i+1), syntax.HideArgs)
	}
}

func checkCases(op *ir.Op) error {
	values := op.Attr("cases").Ints()
	if err := opspec.Exactly(len(values)+1).Check(op, "regions", len(op.Regions())); err != nil {
		return err
	}
	var seen ir.Set[int64]
	for _, value := range values {
		if !seen.Add(value) {
			return op.Errorf("has the case %d twice", value)
		}
	}
	for _, region := range op.Regions() {
		if err := loops.CheckYielding(region, nil, yield); err != nil {
			return err
		}
	}
	return nil
}

var executeRegion = opspec.Op{
	Name:   "scf.execute_region",
	Format: "custom<Arrow> $region attr-dict",
	Custom: opspec.Directives{"Arrow": loops.Arrow},
	Verify: opspec.Checks(opspec.Locally(checkExecuted)),
	Flow:   loops.AnyRegion,
	Eval:   func(c *opspec.Call) error { return c.Give(c.Machine.Region(c.Op.Region(0), nil)) },
}

func checkExecuted(op *ir.Op) error {
	if op.Body() == nil || len(op.Body().Args()) > 0 {
		return op.Errorf("needs a first block without arguments")
	}
	for _, block := range op.Region(0).Blocks() {
		if !block.Last().Is(yield) {
			continue
		}
		if err := loops.CheckYield(block.Last()); err != nil {
			return err
		}
	}
	return nil
}
