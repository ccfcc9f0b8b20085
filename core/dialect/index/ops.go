package index

import (
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// twins gives, for each op on two indexes, the op of arith that computes the same.
var twins = map[string]string{
	"add": "addi", "sub": "subi", "mul": "muli", "divs": "divsi", "divu": "divui", "rems": "remsi", "remu": "remui",
	"ceildivs": "ceildivsi", "ceildivu": "ceildivui", "floordivs": "floordivsi",
	"maxs": "maxsi", "maxu": "maxui", "mins": "minsi", "minu": "minui",
	"shl": "shli", "shrs": "shrsi", "shru": "shrui", "and": "andi", "or": "ori", "xor": "xori",
}

func ops() []opspec.Op {
	castChecks := opspec.Checks(opspec.Locally(checkCast))
	specs := []opspec.Op{
		{Name: "index.constant", NameResult: namedByValue("idx"), Eval: arith.EvalConstant, Cost: opspec.Free},
		{Name: "index.bool.constant", NameResult: namedByValue(""), Eval: arith.EvalConstant, Cost: opspec.Free},
		{Name: "index.casts", Verify: castChecks, Eval: arith.KeepSign},
		{Name: "index.castu", Verify: castChecks, Eval: arith.ExtendByZeros},
		{Name: "index.cmp", Eval: opspec.Prepared(prepareCompare)},
		{Name: "index.sizeof", Eval: func(c *opspec.Call) error {
			c.Out[0] = interp.Int(ir.Index, int64(ir.Index.Width()))
			return nil
		}},
	}
	evaluators := arith.IntegerEvaluators()
	for name, twin := range twins {
		specs = append(specs, opspec.Op{Name: "index." + name, Eval: evaluators[twin]})
	}
	return specs
}

func namedByValue(prefix string) func(*ir.Op, int) string {
	return func(op *ir.Op, _ int) string { return prefix + op.Attr("value").Bare() }
}

func checkCast(op *ir.Op) error {
	if from, to := op.Operand(0).Type(), op.Result(0).Type(); (from == ir.Index) == (to == ir.Index) {
		return op.Errorf("needs an index on one side, and an integer on the other, but casts %s to %s", from, to)
	}
	return nil
}

func prepareCompare(op *ir.Op) (opspec.Evaluator, error) {
	predicate := predicateOf(op)
	if predicate < 0 {
		return nil, op.Errorf("has the unknown predicate %s", op.Attr("pred"))
	}
	return arith.ComparingIntegers(predicate), nil
}
