package affines

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func (a applied) checkCount(op *ir.Op) error {
	return opspec.Exactly(a.Inputs()).Check(op, "operands for "+a.Domain(), len(a.inputs))
}

// check also refuses the inputs that surely are no affine dimension or symbol. It is not for pure ops.
func (a applied) check(op *ir.Op) error {
	if err := a.checkCount(op); err != nil {
		return err
	}
	for i, input := range a.inputs {
		owner := input.Block().Parent()
		switch {
		case !isInScopeOf(op, owner):
		case input.IsArg() && owner.Dialect() == "scf", !input.IsArg() && readsMemory(input.Def()):
			return op.Errorf("has an index that is neither an affine dimension nor a symbol")
		case input.IsArg() && i >= a.Dims:
			return op.Errorf("uses an argument of a loop as a symbol, but that changes from turn to turn")
		}
	}
	return nil
}

// isInScopeOf reports whether owner and all ops from there down to op are loops and conditionals, which start no scope.
func isInScopeOf(op, owner *ir.Op) bool {
	for parent := op.Parent(); parent.Has(ir.Loop | ir.Chooses); parent = parent.Parent() {
		if parent == owner {
			return true
		}
	}
	return false
}

func readsMemory(op *ir.Op) bool {
	return len(op.Regions()) == 0 && opspec.EffectsOf(op)&opspec.Reads != 0
}
