package scf

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

const (
	forall     = "scf.forall"
	inParallel = "scf.forall.in_parallel"
)

// mixedList is the lower bounds, the upper bounds or the steps of a forall.
type mixedList struct{ word, values, static string }

var (
	lowerBounds = mixedList{"=", "dynamicLowerBound", "staticLowerBound"}
	upperBounds = mixedList{"to", "dynamicUpperBound", "staticUpperBound"}
	steps       = mixedList{"step", "dynamicStep", "staticStep"}
	mixedLists  = [...]mixedList{lowerBounds, upperBounds, steps}
)

var forallOp = opspec.Op{
	Name:   forall,
	Format: "custom<Forall> attr-dict",
	Custom: opspec.Directives{"Forall": syntax.Part{
		Parse: parseForall, Print: printForall, Fits: loops.Passing(checkForall),
		Shows: []string{lowerBounds.static, upperBounds.static, steps.static},
	}},
	Verify: opspec.Checks(opspec.Locally(checkForall)),
	Loop:   loops.Described(checkForall, describeForall),
	Eval:   evalForall,
}

var inParallelOp = opspec.Op{
	Name:   inParallel,
	Format: "$region custom<Block> attr-dict",
	Custom: opspec.Directives{"Block": syntax.Implied(func(_ *syntax.Parser, d *syntax.Draft) {
		if d.Regions[0].Entry() == nil {
			d.Regions[0].AddBlock()
		}
	})},
	Verify: opspec.Checks(opspec.Locally(checkInParallel)),
	Eval:   evalInParallel,
}

func (l mixedList) parse(p *syntax.Parser, d *syntax.Draft) {
	d.Set(l.static, ir.DenseArray(ir.I64, slicing.ParseList(p, d, "(", ")", l.values)...))
}

func (l mixedList) print(p *syntax.Printer, op *ir.Op, word string) {
	slicing.PrintList(p.Text(" ").Text(word).Text(" ("), op.Attr(l.static).Ints(), op.Inputs(l.values)).Text(")")
}

// isAll reports whether each entry is this number, or a constant of it.
func (l mixedList) isAll(op *ir.Op, number int64) bool {
	differs := func(entry int64) bool { return entry != number && entry != slicing.Dynamic }
	mayDiffer := func(v *ir.Value) bool { return opspec.Constant(v) != ir.Int(ir.Index, number) }
	static, dynamic := op.Attr(l.static).Ints(), op.Inputs(l.values)
	return !slices.ContainsFunc(static, differs) && !slices.ContainsFunc(dynamic, mayDiffer)
}

func (l mixedList) bounds(op *ir.Op) []opspec.Bound {
	values := op.Inputs(l.values)
	return ir.Map(op.Attr(l.static).Ints(), func(entry int64) opspec.Bound {
		if entry != slicing.Dynamic {
			return opspec.NumberBound(entry)
		}
		value := values[0]
		values = values[1:]
		return opspec.ValueBound(value)
	})
}

func (l mixedList) in(c *opspec.Call) []int64 { return slicing.ListOf(c.Op, l.values, l.static).In(c) }

func parseForall(p *syntax.Parser, d *syntax.Draft) {
	counters := loops.ParseCounters(p)
	if p.Accept("in") {
		upperBounds.parse(p, d)
		d.Set(lowerBounds.static, ir.DenseArray(ir.I64, make([]int64, len(counters))...))
		d.Set(steps.static, ir.DenseArray(ir.I64, slices.Repeat([]int64{1}, len(counters))...))
	} else {
		for _, list := range mixedLists {
			p.Expect(list.word)
			list.parse(p, d)
		}
	}
	shared := loops.ParseCarried(p, d, "shared_outs", "outputs")
	body := p.Region(d, append(counters, shared...)...)
	p.Terminate(d, body, inParallel)
	if last := body.Entry().Last(); last.Is(inParallel) && len(last.Regions()) == 0 {
		last.AddRegion().AddBlock()
	}
}

func printForall(p *syntax.Printer, op *ir.Op) {
	p.Text(" (").Values(op.Body().Args()[:op.Attr(steps.static).Len()]).Text(")")
	if lowerBounds.isAll(op, 0) && steps.isAll(op, 1) {
		upperBounds.print(p, op, "in")
	} else {
		for _, list := range mixedLists {
			list.print(p, op, list.word)
		}
	}
	loops.PrintAssignments(p, op, " shared_outs", "outputs")
	loops.PrintEnclosedArrow(p, op)
	loops.PrintBody(p, op.Region(0))
}

func checkForall(op *ir.Op) error {
	rank := op.Attr(steps.static).Len()
	for _, list := range mixedLists {
		if err := slicing.CheckList(op, list.values, list.static); err != nil {
			return err
		}
		if op.Attr(list.static).Len() != rank {
			return op.Errorf("needs as many lower bounds as upper bounds and steps")
		}
	}
	if err := loops.CheckCarried(op, "outputs"); err != nil {
		return err
	}
	return loops.CheckBlock(op.Region(0), append(loops.Indexes(rank), op.ResultTypes()...), inParallel)
}

func checkInParallel(op *ir.Op) error {
	if op.Body() == nil {
		return op.Errorf("needs a block")
	}
	for inner := range op.Body().Ops() {
		if inner.Is("tensor.parallel_insert_slice") && !slices.Contains(op.Block().Args(), inner.Operand(1)) {
			return inner.Errorf("may insert only into a shared output of its '%s'", forall)
		}
	}
	return nil
}

func describeForall(op *ir.Op) opspec.Loop {
	loop := opspec.Loop{Carried: loops.CarriedBy(op, "outputs")}
	lowers, uppers := lowerBounds.bounds(op), upperBounds.bounds(op)
	for i, step := range steps.bounds(op) {
		counter := opspec.Counter{Variable: op.Body().Arg(i), Lower: lowers[i], Upper: uppers[i], Step: step}
		loop.Counters = append(loop.Counters, counter)
	}
	return loop
}

// evalForall hands each turn the same copies of the shared outputs, which the ops of the terminator change in place.
func evalForall(c *opspec.Call) error {
	lowers, uppers := lowerBounds.in(c), upperBounds.in(c)
	var ranges []loops.Range
	for i, step := range steps.in(c) {
		ranges = append(ranges, loops.Range{Lower: lowers[i], Upper: uppers[i], Step: step})
	}
	for i, output := range c.Inputs("outputs") {
		shared, isTensor := output.Object.(*tensor.Tensor)
		if !isTensor {
			return tensor.Unsupported("has no kernel for a shared output that is no tensor")
		}
		c.Out[i].Object = shared.Clone()
	}
	arguments := append(make([]opspec.Value, len(ranges)), c.Out...)
	return loops.Each(c, ranges, arguments, func() error {
		_, err := c.Machine.Region(c.Op.Region(0), arguments)
		return err
	})
}

func evalInParallel(c *opspec.Call) error {
	if c.Op.Body().Len() == 0 {
		return nil
	}
	_, err := c.Machine.Region(c.Op.Region(0), nil)
	return err
}
