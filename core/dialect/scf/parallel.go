package scf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const (
	reduce       = "scf.reduce"
	reduceReturn = "scf.reduce.return"
)

var parallelOp = opspec.Op{
	Name:   "scf.parallel",
	Format: "custom<Parallel> attr-dict",
	Custom: opspec.Directives{"Parallel": syntax.Part{Parse: parseParallel, Print: printParallel}},
	Verify: opspec.Checks(opspec.Locally(checkParallel)),
	Loop:   loops.Described(checkBounds, func(op *ir.Op) opspec.Loop { return opspec.Loop{Counters: countersOf(op)} }),
	Eval:   opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) { return evalParallel, checkBounds(op) }),
}

var reduceOp = opspec.Op{
	Name:   reduce,
	Verify: opspec.Checks(opspec.Locally(checkReduce)),
	Eval:   evalReduce,
}

// boundLists are the runs of operands of a parallel loop, each after its word.
var boundLists = [...]struct{ word, slot string }{{"=", "lowerBound"}, {"to", "upperBound"}, {"step", "step"}}

func parseParallel(p *syntax.Parser, d *syntax.Draft) {
	counters := loops.ParseCounters(p)
	for _, list := range boundLists {
		p.Expect(list.word)
		loops.BindIndexes(d, list.slot, loops.ParseOperands(p)...)
	}
	if p.Accept("init") {
		d.Bind("initVals", loops.ParseOperands(p)...)
	}
	d.Types = loops.ParseArrow(p)
	d.SetTypes("initVals", d.Types...)
	body := p.Region(d, counters...)
	p.Terminate(d, body, reduce)
	if body.Entry().Last().Is(yield) {
		p.Reject(d, "must end in '%s'", reduce) // Until MLIR 17 it did not.
	}
}

func printParallel(p *syntax.Printer, op *ir.Op) {
	p.Text(" (").Values(op.Body().Args()).Text(")")
	for _, list := range boundLists {
		p.Text(" ").Text(list.word).Text(" (").Values(op.Inputs(list.slot)).Text(")")
	}
	if initial := op.Inputs("initVals"); len(initial) > 0 {
		p.Text(" init (").Values(initial).Text(")")
	}
	loops.PrintArrow(p, op)
	p.Text(" ").Region(op.Region(0), syntax.HideArgs)
}

func checkParallel(op *ir.Op) error {
	steps := op.Inputs("step")
	if len(steps) == 0 {
		return op.Errorf("needs at least one step")
	}
	for _, step := range steps {
		if opspec.Constant(step).IntOr(1) <= 0 {
			return op.Errorf("needs steps that are positive")
		}
	}
	if err := loops.CheckCarried(op, "initVals"); err != nil {
		return err
	}
	return loops.CheckYielding(op.Region(0), loops.Indexes(len(steps)), reduce)
}

// checkBounds is for what MLIR's verifier lets pass, but that has no meaning.
func checkBounds(op *ir.Op) error {
	if steps := len(op.Inputs("step")); len(op.Inputs("lowerBound")) != steps || len(op.Inputs("upperBound")) != steps {
		return op.Errorf("needs as many lower bounds as upper bounds and steps")
	}
	return checkParallel(op)
}

func checkReduce(op *ir.Op) error {
	if err := opspec.Exactly(op.NumOperands()).Check(op, "regions", len(op.Regions())); err != nil {
		return err
	}
	for i, t := range op.OperandTypes() {
		if err := loops.CheckBlock(op.Region(i), ir.Types(t, t), reduceReturn); err != nil {
			return err
		}
		last := op.Region(i).Entry().Last()
		if err := opspec.SameTypes(last, "an operand", last.OperandTypes(), "those reduced", ir.Types(t)); err != nil {
			return err
		}
	}
	return nil
}

// sums holds what the innermost parallel loop has reduced so far. The loop cannot run the reductions itself, since
// they see the values of its body.
type sums struct{ values []opspec.Value }

func (*sums) Type() *ir.Type { return ir.None }

func sumsOf(c *opspec.Call) *sums {
	return c.Machine.Global(reduce, func() opspec.Object { return &sums{} }).(*sums)
}

func evalParallel(c *opspec.Call) error {
	rank := len(c.Op.Body().Args())
	ranges := make([]loops.Range, rank)
	for i := range ranges {
		ranges[i] = loops.Range{Lower: c.In[i].Int(), Upper: c.In[rank+i].Int(), Step: c.In[2*rank+i].Int()}
	}
	running := sumsOf(c)
	outer := running.values
	defer func() { running.values = outer }()
	running.values = slices.Clone(c.In[3*rank:])
	counters := make([]opspec.Value, rank)
	err := loops.Each(c, ranges, counters, func() error {
		_, err := c.Machine.Region(c.Op.Region(0), counters)
		return err
	})
	return c.Give(running.values, err)
}

func evalReduce(c *opspec.Call) error {
	for i, value := range c.In {
		running := sumsOf(c).values
		joined, err := c.Machine.Region(c.Op.Region(i), []opspec.Value{running[i], value})
		if err != nil {
			return err
		}
		running[i] = joined[0]
	}
	return nil
}
