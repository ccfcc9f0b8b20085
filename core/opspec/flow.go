package opspec

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Jump is one way in which control goes on in an op with regions.
type Jump struct {
	// To is the region that is entered, or nil if the op ends.
	To *ir.Region
	// Values become the last arguments of the region, or the results of the op. Nothing is known of the others.
	Values []*ir.Value
}

// Flow returns the jumps that may follow from, which is op itself or a terminator of one of its regions. The constants
// are those of from's operands, with nil for the others.
type Flow func(op, from *ir.Op, constants []*ir.Attr) []Jump

// Passed returns the operands that a branch hands to one of its successors.
func Passed(branch *ir.Op, successor int) []*ir.Value {
	start, end := Of(branch).Passes.Range(branch, successor)
	values := make([]*ir.Value, end-start)
	for i := range values {
		values[i] = branch.Operand(start + i)
	}
	return values
}

// Unpassed returns the operands that an op hands to no successor, such as the condition of a branch.
func Unpassed(op *ir.Op) []*ir.Value {
	operands := op.Operands()
	if passes := Of(op).Passes; passes != nil {
		for successor := range op.Successors() {
			start, end := passes.Range(op, successor)
			clear(operands[start:end])
		}
	}
	return slices.DeleteFunc(operands, func(v *ir.Value) bool { return v == nil })
}

// NeverTraps is the Traps of an op that is as safe as the ops inside it.
func NeverTraps(*ir.Op) string { return "" }

// WhyNotSpeculate returns the op, which is op or lies inside it, that must not run where it would not have, and the
// reason. It is nil if there is none. Effects on memory are a question of their own.
func WhyNotSpeculate(op *ir.Op) (culprit *ir.Op, reason string) {
	traps := Of(op).Traps
	switch {
	case traps == nil && op.Has(ir.Pure):
		return nil, ""
	case traps == nil:
		return op, "is not known to be safe for all operands"
	case traps(op) != "":
		return op, traps(op)
	}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				if culprit, reason := WhyNotSpeculate(inner); culprit != nil {
					return culprit, reason
				}
			}
		}
	}
	return nil, ""
}

// PassMore makes an edge hand one more value to its block.
func PassMore(edge ir.Edge, value *ir.Value) {
	Of(edge.Branch).Passes.Set(edge.Branch, edge.Index, append(Passed(edge.Branch, edge.Index), value))
}
