package ops

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func controlOps() []opspec.Op {
	bodies := opspec.Bodies(tf.Yield)
	calls := opspec.Family("tf.PartitionedCall StatefulPartitionedCall TPUPartitionedCall LegacyCall", opspec.Op{
		Verify: opspec.Checks(funcs.Exist("f")),
	})
	return append(calls,
		opspec.Op{Name: "tf.If", Verify: calling("then_branch", "else_branch")},
		opspec.Op{Name: "tf.Case", Verify: calling("branches")},
		opspec.Op{Name: "tf.While", Verify: calling("cond", "body")},
		opspec.Op{Name: tf.IfRegion, Verify: opspec.Checks(bodies, checkYields)},
		opspec.Op{Name: tf.CaseRegion, Verify: opspec.Checks(bodies, checkYields)},
		opspec.Op{Name: tf.WhileRegion, Verify: opspec.Checks(bodies, checkWhileRegion)},
	)
}

// calling checks that the functions in some attributes exist, and take the op's inputs.
func calling(attrs ...string) []opspec.Check {
	takeInputs := func(symbols opspec.Symbols, op *ir.Op) error {
		passed := len(op.Inputs("input"))
		for _, name := range attrs {
			for _, reference := range funcs.References(op.Attr(name)) {
				if takes := len(funcs.Type(symbols.Symbol(op, reference)).Inputs()); takes != passed {
					return op.Errorf("passes %d values to %s, which takes %d", passed, reference, takes)
				}
			}
		}
		return nil
	}
	return opspec.Checks(funcs.Exist(attrs...), takeInputs)
}

func checkYields(_ opspec.Symbols, op *ir.Op) error {
	for i, region := range op.Regions() {
		if yielded := region.Entry().Last().NumOperands(); yielded != op.NumResults() {
			return op.Errorf("has %d results, but region #%d yields %d", op.NumResults(), i, yielded)
		}
	}
	return nil
}

func checkWhileRegion(_ opspec.Symbols, op *ir.Op) error {
	cond, body, count := op.Region(0).Entry(), op.Region(1).Entry(), op.NumOperands()
	counts := []int{len(cond.Args()), len(body.Args()), body.Last().NumOperands(), op.NumResults()}
	if slices.ContainsFunc(counts, func(other int) bool { return other != count }) {
		const needs = "results, arguments in each region, and values from its body"
		return op.Errorf("has %d operands, so it needs as many %s", count, needs)
	}
	if cond.Last().NumOperands() == 0 {
		return op.Errorf("needs a value from its condition")
	}
	return nil
}
