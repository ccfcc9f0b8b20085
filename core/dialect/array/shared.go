package array

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

type cell[T any] struct{ value T }

func (*cell[T]) Type() *ir.Type { return ir.None }

// Shared returns a variable that the whole run keeps under a name. It is how an op hands the ops inside it what is
// none of their operands.
func Shared[T any](c *opspec.Call, name string) *T {
	return &c.Machine.Global(name, func() opspec.Object { return &cell[T]{} }).(*cell[T]).value
}
