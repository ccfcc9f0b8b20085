package affines

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// loopBound is the lower or the upper bound of a loop. Of several results it is the extreme.
type loopBound struct{ attr, slot, extreme string }

var (
	lowerBound = loopBound{"lowerBoundMap", "lowerBoundOperands", "max"}
	upperBound = loopBound{"upperBoundMap", "upperBoundOperands", "min"}
)

var forOp = opspec.Op{
	Name:   "affine.for",
	Format: "custom<For> attr-dict",
	Custom: opspec.Directives{"For": syntax.Part{
		Parse: parseFor, Print: printFor, Fits: loops.Passing(checkFor),
		Shows: []string{lowerBound.attr, upperBound.attr, "step"},
	}},
	Verify: opspec.Checks(opspec.Locally(checkFor)),
	Loop:   loops.Described(checkFor, describeFor),
	Flow:   loops.Turns("inits", countTurns),
	Traps:  func(op *ir.Op) string { return loops.MayNotEnd(op.Attr("step").Int()) },
	Eval:   opspec.Prepared(prepareFor),
}

// countTurns returns -1 unless both bounds are numbers.
func countTurns(op *ir.Op) int64 {
	lower, upper := lowerBound.of(op).Results, upperBound.of(op).Results
	if len(lower) != 1 || len(upper) != 1 || lower[0].Kind != affine.Constant || upper[0].Kind != affine.Constant {
		return -1
	}
	step := max(1, op.Attr("step").Int())
	return max(0, upper[0].Value-lower[0].Value+step-1) / step
}

// oneSymbol is the map of a bound that is written as a plain operand.
var oneSymbol = affine.Map{Symbols: 1, Results: []*affine.Expr{affine.Sym(0)}}

func (b loopBound) of(op *ir.Op) applied { return appliedIn(op, b.attr, b.slot) }

func (b loopBound) parse(p *syntax.Parser, d *syntax.Draft) {
	saysExtreme := p.Accept(b.extreme)
	d.Bind(b.slot)
	switch {
	case p.AtOperand():
		loops.BindIndexes(d, b.slot, p.Operand())
		d.Set(b.attr, ir.AffineMap(oneSymbol))
	case p.AtInt():
		d.Set(b.attr, ir.AffineMap(affine.Map{Results: []*affine.Expr{affine.Const(p.Int())}}))
	default:
		attr := parseApplied(p, d, ir.AffineMapAttr, b.slot)
		if len(attr.AffineMap().Results) > 1 && !saysExtreme {
			p.Refuse(d, "needs '%s' before a bound that has several results", b.extreme)
		}
		d.Set(b.attr, attr)
	}
}

func (b loopBound) print(p *syntax.Printer, op *ir.Op) {
	switch a := b.of(op); {
	case len(a.Results) > 1:
		printApplied(p.Text(b.extreme).Text(" "), op.Attr(b.attr), a.inputs)
	case a.Inputs() == 0 && a.Results[0].Kind == affine.Constant:
		p.Int(a.Results[0].Value)
	case a.Equal(oneSymbol):
		p.Value(a.inputs[0])
	default:
		printApplied(p, op.Attr(b.attr), a.inputs)
	}
}

func (b loopBound) describe(op *ir.Op) opspec.Bound {
	a := b.of(op)
	return a.bound(b.extreme, a.Results)
}

func parseFor(p *syntax.Parser, d *syntax.Draft) {
	counter := p.UntypedArg(ir.Index)
	p.Expect("=")
	lowerBound.parse(p, d)
	p.Expect("to")
	upperBound.parse(p, d)
	step := int64(1)
	if p.Accept("step") {
		step = p.Int()
	}
	if step < 0 {
		p.Refuse(d, "needs a step that is positive")
	}
	d.Set("step", ir.Int(ir.Index, step))
	carried := loops.ParseCarried(p, d, "iter_args", "inits")
	p.Terminate(d, p.Region(d, append([]syntax.Arg{counter}, carried...)...), yield)
}

func printFor(p *syntax.Printer, op *ir.Op) {
	lowerBound.print(p.Text(" ").UntypedArg(op.Body().Arg(0)).Text(" = "), op)
	upperBound.print(p.Text(" to "), op)
	if step := op.Attr("step").Int(); step != 1 {
		p.Text(" step ").Int(step)
	}
	loops.PrintAssignments(p, op, " iter_args", "inits")
	loops.PrintEnclosedArrow(p, op)
	loops.PrintBody(p, op.Region(0))
}

func checkFor(op *ir.Op) error {
	for _, bound := range [...]applied{lowerBound.of(op), upperBound.of(op)} {
		if len(bound.Results) == 0 {
			return op.Errorf("needs at least one result in the map of each bound")
		}
		if err := bound.check(op); err != nil {
			return err
		}
	}
	if err := loops.CheckCarried(op, "inits"); err != nil {
		return err
	}
	return loops.CheckYielding(op.Region(0), append(ir.Types(ir.Index), op.ResultTypes()...), yield)
}

func describeFor(op *ir.Op) opspec.Loop {
	counter := opspec.Counter{
		Variable: op.Body().Arg(0),
		Lower:    lowerBound.describe(op),
		Upper:    upperBound.describe(op),
		Step:     opspec.NumberBound(op.Attr("step").Int()),
	}
	return opspec.Loop{Counters: []opspec.Counter{counter}, Carried: loops.CarriedBy(op, "inits")}
}

func prepareFor(op *ir.Op) (opspec.Evaluator, error) {
	lower, upper := formulaOf(op, lowerBound.attr, lowerBound.slot), formulaOf(op, upperBound.attr, upperBound.slot)
	step := op.Attr("step").Int()
	firstCarried, _ := op.InputRange("inits")
	return func(c *opspec.Call) error {
		lowers, err := lower.in(c)
		if err != nil {
			return err
		}
		uppers, err := upper.in(c)
		if err != nil {
			return err
		}
		turns := loops.Range{Lower: slices.Max(lowers), Upper: slices.Min(uppers), Step: step}
		return loops.For(c, turns, c.In[firstCarried:])
	}, nil
}
