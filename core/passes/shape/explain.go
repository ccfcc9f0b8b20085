package shape

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// explain tells, once the types have come to rest, why each op's are no more precise.
func (n *inference) explain(module *ir.Op) {
	for op := range module.Walk() {
		n.Otherwise(op, "refine types", n.whyAtRest(op))
	}
}

func (n *inference) whyAtRest(op *ir.Op) string {
	open := slices.IndexFunc(op.OperandTypes(), isOpen)
	switch {
	case n.skipped.Has(op.Name()):
		return "it is in ops-to-skip"
	case op.NumResults() == 0:
		return "it has no results"
	case !hasOpenResult(op):
		return "the shapes of its results are known already"
	case !tf.Owns(op) && !op.Has(ir.InfersType|ir.SameShape|ir.Call) && len(op.Regions()) == 0 && !op.Is("tensor.cast"):
		return "there is no rule for the shapes of this op"
	case open >= 0:
		return fmt.Sprintf("nothing more follows from its operands, of which #%d is only known as %s", open,
			op.Operand(open).Type())
	case op.Has(ir.Call) || len(op.Regions()) > 0:
		return "no more is known of the values that its body returns"
	}
	return "the shapes of its operands do not settle those of its results, and neither do the constants that are known"
}
