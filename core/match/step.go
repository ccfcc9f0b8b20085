package match

import (
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// NewStep returns a step that another compiler ran, from snapshots that a [Numberer] has matched.
func NewStep(name string, before, after *ir.Snapshot) *history.Step {
	return history.NewStep(name, before, after)
}
