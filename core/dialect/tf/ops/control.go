package ops

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func controlOps(s *specs) {
	s.add("PartitionedCall StatefulPartitionedCall TPUPartitionedCall LegacyCall", spec{
		Verify: opspec.Checks(funcs.Exist("f")),
		Eval:   func(c *opspec.Call) error { return c.Give(c.Machine.Function(c.Op.Attr("f"), c.Inputs("args"))) },
	})

	s.add("XlaCallModule", spec{Holds: &opspec.Holder{Attr: "module"}})
	s.add("_TPUCompileMlir", spec{Holds: &opspec.Holder{Attr: "mlir_module"}})
	s.add("SymbolicGradient", spec{Eval: evalGradient})

	s.add("If", spec{Traits: ir.Chooses, Verify: calling("then_branch", "else_branch"), Eval: evalIf})
	s.add("Case", spec{Traits: ir.Chooses, Verify: calling("branches"), Eval: evalCase})
	s.add("While", spec{Traits: ir.Loop, Verify: calling("cond", "body"), Eval: evalWhile})
	s.addUnregistered("StatelessIf", "cond; input...", spec{Traits: ir.Chooses, Eval: evalIf})
	s.addUnregistered("StatelessCase", "branch_index; input...", spec{Traits: ir.Chooses, Eval: evalCase})
	s.addUnregistered("StatelessWhile", "input...", spec{Traits: ir.Loop, Eval: evalWhile})

	bodies := opspec.Bodies(tf.Yield)
	s.add("IfRegion", spec{Traits: ir.Chooses, Verify: opspec.Checks(bodies, checkYields), Eval: tensorop.IfRegions})
	s.add("CaseRegion", spec{Traits: ir.Chooses, Verify: opspec.Checks(bodies, checkYields), Eval: evalCaseRegion})
	s.add("WhileRegion", spec{Traits: ir.Loop, Verify: opspec.Checks(bodies, checkWhileRegion), Eval: tensorop.WhileRegions})
}

// evalGradient calls the gradient that a function has declared.
func evalGradient(c *opspec.Call) error {
	gradient := analysis.SymbolsOf(c.Op).Resolve(c.Op.Attr("f")).Attr(tf.GradientAttr)
	if gradient == nil || c.Machine == nil {
		return tensor.Unsupported("can only be run for a function that names its gradient")
	}
	return c.Give(c.Machine.Function(gradient, c.In))
}

func evalIf(c *opspec.Call) error {
	branch := c.Op.Attr("else_branch")
	if tensorop.IsTrue(c.Input("cond")) {
		branch = c.Op.Attr("then_branch")
	}
	return c.Give(c.Machine.Function(branch, c.Inputs("input")))
}

func evalCase(c *opspec.Call) error {
	branches := c.Op.Attr("branches")
	chosen := tensorop.BranchIndex(c.Input("branch_index"), branches.Len())
	return c.Give(c.Machine.Function(branches.At(chosen), c.Inputs("input")))
}

func evalCaseRegion(c *opspec.Call) error {
	chosen := tensorop.BranchIndex(c.Input("branch_index"), len(c.Op.Regions()))
	return c.Give(c.Machine.Region(c.Op.Region(chosen), nil))
}

func evalWhile(c *opspec.Call) error {
	function := func(attr string) tensorop.LoopPart {
		return func(state []opspec.Value) ([]opspec.Value, error) { return c.Machine.Function(c.Op.Attr(attr), state) }
	}
	return tensorop.While(c, function("cond"), function("body"))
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
