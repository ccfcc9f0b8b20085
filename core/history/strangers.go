package history

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Strangers has a note for each name of an op that a step brings in, and that its dialect does not have. In an input
// such an op is an error, but the compiler that wrote a dump may be newer than Passlens.
func Strangers(run Run, index int) (notes []Remark) {
	step := run.Step(index)
	if step.After.Trailer == nil || !step.After.Trailer.Dumped {
		return nil
	}
	brought := step.Diff().Added
	if index == 0 {
		brought = slices.Collect(step.After.Root.Walk())
	}
	var seen ir.Set[string]
	for _, node := range brought {
		if node.Def.Known || !seen.Add(node.Name()) {
			continue
		}
		fault, isStranger := errors.AsType[*ir.Error](opspec.Stranger(ir.NewOp(ir.State{Def: node.Def})))
		if isStranger && (index == 0 || !hasOpNamed(step.Before, node.Name())) {
			notes = append(notes, Remark{node.ID, fault.Message})
		}
	}
	return notes
}

func hasOpNamed(snapshot *ir.Snapshot, name string) bool {
	for node := range snapshot.Root.Walk() {
		if node.Name() == name {
			return true
		}
	}
	return false
}
