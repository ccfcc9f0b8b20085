package affines

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var parallelOp = opspec.Op{
	Name:   "affine.parallel",
	Format: "custom<Parallel> attr-dict",
	Custom: opspec.Directives{"Parallel": syntax.Part{
		Parse: parseParallel, Print: printParallel, Fits: loops.Passing(checkParallel),
		Shows: []string{
			lowerBounds.attr, lowerBounds.groups, upperBounds.attr, upperBounds.groups, "steps", "reductions",
		},
	}},
	Verify: opspec.Checks(opspec.Locally(checkParallel)),
	Loop:   loops.Described(checkParallel, describeParallel),
	Traps:  opspec.NeverTraps,
	Eval:   opspec.Prepared(prepareParallel),
}

func parseParallel(p *syntax.Parser, d *syntax.Draft) {
	counters := loops.ParseCounters(p)
	p.Expect("=")
	lowerBounds.parse(p, d)
	p.Expect("to")
	upperBounds.parse(p, d)
	steps := slices.Repeat([]int64{1}, len(counters))
	if p.Accept("step") {
		steps = nil
		p.List("(", ")", func() { steps = append(steps, p.Int()) })
	}
	d.Set("steps", ir.IntArray(steps...))
	var kinds []int
	if p.Accept("reduce") {
		p.List("(", ")", func() { kinds = append(kinds, parseReduction(p, d)) })
	}
	d.Set("reductions", ir.IntArray(kinds...))
	d.Types = loops.ParseArrow(p)
	p.Terminate(d, p.Region(d, counters...), yield)
}

func parseReduction(p *syntax.Parser, d *syntax.Draft) int {
	word := p.Quoted()
	kind := slices.IndexFunc(arith.Reductions, func(r arith.Reduction) bool { return r.Word == word })
	if kind < 0 {
		p.Reject(d, "has the unknown reduction %q", word)
	}
	return kind
}

func printParallel(p *syntax.Printer, op *ir.Op) {
	lowerBounds.print(p.Text(" (").Values(op.Body().Args()).Text(") = "), op)
	upperBounds.print(p.Text(" to "), op)
	if steps := op.Attr("steps").Ints(); slices.ContainsFunc(steps, func(step int64) bool { return step != 1 }) {
		p.Text(" step (")
		for i, step := range steps {
			p.Comma(i).Int(step)
		}
		p.Text(")")
	}
	if op.NumResults() > 0 {
		p.Text(" reduce (")
		for i, kind := range op.Attr("reductions").Ints() {
			p.Comma(i).Attr(ir.String(arith.Reductions[kind].Word))
		}
		p.Text(")")
	}
	loops.PrintEnclosedArrow(p, op)
	loops.PrintBody(p, op.Region(0))
}

func checkParallel(op *ir.Op) error {
	rank := op.Attr("steps").Len()
	inputs := op.Attr(lowerBounds.attr).AffineMap().Inputs() + op.Attr(upperBounds.attr).AffineMap().Inputs()
	if err := opspec.Exactly(inputs).Check(op, "operands for its bounds", op.NumOperands()); err != nil {
		return err
	}
	for _, bounds := range [...]groupedBounds{lowerBounds, upperBounds} {
		if err := bounds.check(op, rank); err != nil {
			return err
		}
	}
	kinds := op.Attr("reductions").Ints()
	if err := opspec.Exactly(op.NumResults()).Check(op, "reductions", len(kinds)); err != nil {
		return err
	}
	for i, kind := range kinds {
		if err := arith.CheckReduction(op, kind, op.Result(i).Type()); err != nil {
			return err
		}
	}
	counters := op.Body().Args()
	if err := opspec.Exactly(rank).Check(op, "block arguments", len(counters)); err != nil {
		return err
	}
	return loops.CheckYielding(op.Region(0), ir.TypesOf(counters), yield)
}

func describeParallel(op *ir.Op) (loop opspec.Loop) {
	lowers, uppers := lowerBounds.describe(op), upperBounds.describe(op)
	for i, step := range op.Attr("steps").Ints() {
		counter := opspec.Counter{Variable: op.Body().Arg(i), Lower: lowers[i], Upper: uppers[i]}
		counter.Step = opspec.NumberBound(step)
		loop.Counters = append(loop.Counters, counter)
	}
	return loop
}

func prepareParallel(op *ir.Op) (opspec.Evaluator, error) {
	lower := newFormula(op.Attr(lowerBounds.attr).AffineMap(), 0)
	upper := newFormula(op.Attr(upperBounds.attr).AffineMap(), lower.Inputs())
	return func(c *opspec.Call) error {
		lowers, err := lower.in(c)
		if err != nil {
			return err
		}
		uppers, err := upper.in(c)
		if err != nil {
			return err
		}
		starts, ends := grouped(op, lowerBounds, lowers), grouped(op, upperBounds, uppers)
		var ranges []loops.Range
		for i, step := range op.Attr("steps").Ints() {
			ranges = append(ranges, loops.Range{Lower: slices.Max(starts[i]), Upper: slices.Min(ends[i]), Step: step})
		}
		return reduceOver(c, ranges)
	}, nil
}

func reduceOver(c *opspec.Call, ranges []loops.Range) error {
	combiners := make([]arith.Combiner, len(c.Out))
	for i, kind := range c.Op.Attr("reductions").Ints() {
		var err error
		if combiners[i], err = arith.Reductions[kind].For(c.Op.Result(i).Type()); err != nil {
			return err
		}
		c.Out[i] = combiners[i].Start
	}
	counters := make([]opspec.Value, len(ranges))
	return loops.Each(c, ranges, counters, func() error {
		yielded, err := c.Machine.Region(c.Op.Region(0), counters)
		for i, value := range yielded {
			c.Out[i] = combiners[i].Combine(c.Out[i], value)
		}
		return err
	})
}
