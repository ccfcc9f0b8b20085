package history

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Strangers has a note for each name of an op that a step brings in, and that its dialect does not have. In an input
// such an op is an error, but the compiler that wrote a dump may be newer than Passlens. Ops that do not fit their
// spec get a note too, also in an input.
func Strangers(step *Step, index int) (notes []Remark) {
	isDumped := step.After.Trailer != nil && step.After.Trailer.Dumped
	if !isDumped && index > 0 {
		return nil
	}
	brought := step.After.Root.Walk()
	if index > 0 {
		brought = slices.Values(step.Diff().Added)
	}
	var seen ir.Set[string]
	for node := range brought {
		if node.Def.Known || !isDumped && !node.Def.Misfit || !seen.Add(node.Name()) {
			continue
		}
		fault, isStranger := errors.AsType[*ir.Error](whyStrange(ir.NewOp(ir.State{Def: node.Def})))
		if isStranger && (index == 0 || !hasUnknownOp(step.Before, node.Name())) {
			notes = append(notes, Remark{node.ID, fault.Message})
		}
	}
	return notes
}

func whyStrange(op *ir.Op) error {
	if op.Def().Misfit {
		return op.Errorf("does not fit the op as Passlens knows it, and is read as an unknown one")
	}
	return opspec.Stranger(op)
}

func hasUnknownOp(snapshot *ir.Snapshot, name string) bool {
	for node := range snapshot.Root.Walk() {
		if node.Name() == name && !node.Def.Known {
			return true
		}
	}
	return false
}
