package tf

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// CastTo returns value if it is of type t, and otherwise a tf.Cast of it.
func CastTo(b ir.Builder, value *ir.Value, t *ir.Type) *ir.Value {
	if value.Type() == t {
		return value
	}
	return b.Value("tf.Cast", ir.Values(value), t, ir.Named("Truncate", ir.Bool(false)))
}

// Identity builds a tf.Identity.
func Identity(b ir.Builder, value *ir.Value) *ir.Value {
	return b.Value("tf.Identity", ir.Values(value), value.Type())
}

// Read builds a tf.ReadVariableOp that gives type t.
func Read(b ir.Builder, resource *ir.Value, t *ir.Type) *ir.Value {
	return b.Value(ReadVariable, ir.Values(resource), t)
}

// Assign builds a tf.AssignVariableOp.
func Assign(b ir.Builder, resource, value *ir.Value) *ir.Op {
	return b.Op(AssignVariable, ir.Values(resource, value), nil, ir.Named("validate_shape", ir.Bool(false)))
}

// CanDuplicate reports whether two copies of op mean the same as running it twice.
func CanDuplicate(op *ir.Op) bool {
	switch {
	case op.Has(ir.CannotDuplicate):
		return false
	case opspec.EffectsOf(op) == 0:
		return true
	case op.HasAttr("is_stateless"):
		return op.Attr("is_stateless").Bool()
	}
	return op.Def().Known
}
