package pass

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// Applying returns the Run of a pass that only applies patterns, and folds, until nothing changes.
func Applying(lists ...[]rewrite.Pattern) func(*Context, *ir.Op) error {
	patterns := rewrite.Index(lists...)
	return func(c *Context, op *ir.Op) error { return rewrite.Apply(c.Trace, op, patterns) }
}
