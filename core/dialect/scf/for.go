package scf

import (
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var forOp = opspec.Op{
	Name:   "scf.for",
	Format: "custom<For> attr-dict",
	Custom: opspec.Directives{"For": syntax.Part{Parse: parseFor, Print: printFor, Fits: loops.Passing(checkFor)}},
	Verify: opspec.Checks(opspec.Locally(checkFor)),
	Loop:   loops.Described(checkFor, describeFor),
	Flow:   loops.Turns("initArgs", func(*ir.Op) int64 { return -1 }),
	Traps:  func(op *ir.Op) string { return loops.MayNotEnd(opspec.Constant(op.Input("step")).Int()) },
	Eval: func(c *opspec.Call) error {
		return loops.For(c, loops.Range{Lower: c.In[0].Int(), Upper: c.In[1].Int(), Step: c.In[2].Int()}, c.In[3:])
	},
}

func parseFor(p *syntax.Parser, d *syntax.Draft) {
	counter := p.UntypedArg(ir.Index)
	p.Expect("=")
	d.Bind("lowerBound", p.Operand())
	p.Expect("to")
	d.Bind("upperBound", p.Operand())
	p.Expect("step")
	d.Bind("step", p.Operand())
	carried := loops.ParseCarried(p, d, "iter_args", "initArgs")
	if p.Accept(":") {
		counter.Type = p.Type()
	}
	d.SetTypes("lowerBound", counter.Type)
	p.Terminate(d, p.Region(d, append([]syntax.Arg{counter}, carried...)...), yield)
}

func printFor(p *syntax.Printer, op *ir.Op) {
	counter := op.Body().Arg(0)
	p.Text(" ").Value(counter).Text(" = ").Value(op.Input("lowerBound"))
	p.Text(" to ").Value(op.Input("upperBound")).Text(" step ").Value(op.Input("step"))
	loops.PrintAssignments(p, op, " iter_args", "initArgs")
	loops.PrintEnclosedArrow(p, op)
	if counter.Type() != ir.Index {
		p.Text("  : ").Type(counter.Type())
	}
	loops.PrintBody(p, op.Region(0))
}

func checkFor(op *ir.Op) error {
	if err := loops.CheckCarried(op, "initArgs"); err != nil {
		return err
	}
	arguments := append(ir.Types(op.Input("lowerBound").Type()), op.ResultTypes()...)
	return loops.CheckYielding(op.Region(0), arguments, yield)
}

func describeFor(op *ir.Op) opspec.Loop {
	return opspec.Loop{Counters: countersOf(op), Carried: loops.CarriedBy(op, "initArgs")}
}

// countersOf describes those of a loop whose bounds and steps are all operands.
func countersOf(op *ir.Op) (counters []opspec.Counter) {
	uppers, steps := op.Inputs("upperBound"), op.Inputs("step")
	for i, lower := range op.Inputs("lowerBound") {
		counters = append(counters, opspec.Counter{
			Variable: op.Body().Arg(i),
			Lower:    opspec.ValueBound(lower), Upper: opspec.ValueBound(uppers[i]), Step: opspec.ValueBound(steps[i]),
		})
	}
	return counters
}
