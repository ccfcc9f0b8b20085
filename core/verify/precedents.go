package verify

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// maxPrecedents bounds the comparisons for one op.
const maxPrecedents = 12

// conforms holds an op to its spec. Models repeat their layers, so most ops are just like one that has passed.
func (v *verifier) conforms(op *ir.Op) error {
	if !op.Has(ir.Pure) || op.Has(ir.Terminator) || len(op.Regions()) > 0 {
		return opspec.Conforms(v, op)
	}
	precedents := v.precedents[op.Def()]
	if slices.ContainsFunc(precedents, func(other *ir.Op) bool { return areAlike(op, other) }) {
		return nil
	}
	lookups := v.lookups
	if err := opspec.Conforms(v, op); err != nil {
		return err
	}
	if v.lookups == lookups {
		v.precedents[op.Def()] = append(precedents[max(0, len(precedents)+1-maxPrecedents):], op)
	}
	return nil
}

// areAlike compares all that an [opspec.Check] of a pure op may look at.
func areAlike(a, b *ir.Op) bool {
	sameType := func(x, y *ir.Value) bool { return x.Type() == y.Type() }
	if a.NumOperands() != b.NumOperands() || !slices.EqualFunc(a.Results(), b.Results(), sameType) {
		return false
	}
	for i := range a.NumOperands() {
		x, y := a.Operand(i), b.Operand(i)
		if x.Type() != y.Type() || opspec.Constant(x) != opspec.Constant(y) {
			return false
		}
	}
	return slices.Equal(a.Attrs(), b.Attrs()) && a.Parent().Def() == b.Parent().Def()
}
