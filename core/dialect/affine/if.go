package affines

import (
	"github.com/passlens/passlens/core/dialect/loops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

var ifOp = opspec.Op{
	Name:     "affine.if",
	Operands: opspec.Named("inputs...: index"),
	Traits:   ir.Chooses,
	Format:   "custom<Applied>($condition, $inputs) custom<Arrow> custom<Branches> attr-dict",
	Custom: opspec.Directives{
		"Applied": appliedPart(ir.AffineSetAttr), "Arrow": loops.Arrow, "Branches": loops.Branches(yield),
	},
	Verify: opspec.Checks(opspec.Locally(checkIf)),
	Flow:   loops.AnyRegion,
	Traps:  opspec.NeverTraps,
	Eval:   opspec.Prepared(prepareIf),
}

func checkIf(op *ir.Op) error {
	if err := appliedIn(op, "condition", "inputs").check(op); err != nil {
		return err
	}
	return loops.CheckBranches(op, yield)
}

func prepareIf(op *ir.Op) (opspec.Evaluator, error) {
	set, f := op.Attr("condition").AffineSet(), formulaOf(op, "condition", "inputs")
	return func(c *opspec.Call) error {
		holds, ok := set.Contains(f.read(c))
		if !ok {
			return errNoValue
		}
		return loops.If(c, holds)
	}, nil
}
