package match

import (
	"sync"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// NewStep returns a step that another compiler ran, from snapshots that a [Numberer] has matched.
func NewStep(name string, before, after *ir.Snapshot) *history.Step {
	step := history.NewStep(name, before, after)
	step.Lineage = sync.OnceValue(func() *history.Lineage {
		if diff := step.Diff(); len(diff.Added)+len(diff.Removed) == 0 {
			return history.NewLineage()
		}
		return Trace(before, after)
	})
	return step
}
