package verify

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// conformsOrIsExcused holds an op to its spec, as far as what the checks look at is known.
func (v *verifier) conformsOrIsExcused(op *ir.Op) error {
	v.foundMisfit = false
	err := v.conforms(op)
	if err != nil && opspec.HasParts(op) == nil && (v.foundMisfit || touchesUnknown(op)) {
		return nil
	}
	return err
}

// touchesUnknown reports whether a misfit holds op or lies directly in it, or a type around op is not known.
func touchesUnknown(op *ir.Op) bool {
	if isMisfit(op.Parent()) || hasUnknownOperand(op) {
		return true
	}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			if slices.ContainsFunc(block.OpList(), isMisfit) {
				return true
			}
		}
	}
	return false
}

func isMisfit(op *ir.Op) bool { return op != nil && op.Def().Misfit }

func hasUnknownOperand(op *ir.Op) bool { return slices.Contains(op.OperandTypes(), ir.Unknown) }
