package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
)

// activationLike returns op's fused activation, for another op to take over.
func activationLike(op *ir.Op) ir.NamedAttr {
	return ir.Named(rules.ActivationAttr, op.Attr(rules.ActivationAttr))
}

func (m match) build(name string, result *ir.Type, operands []*ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	return m.Value(name, operands, result, rules.WithDefaults(name, attrs)...)
}

// replaceBy replaces the root by one op with the same result types.
func (m match) replaceBy(name string, operands []*ir.Value, attrs ...ir.NamedAttr) bool {
	return m.ReplaceWithOp(name, operands, rules.WithDefaults(name, attrs)...)
}

// like builds an op like another, on other operands. The attributes given win over the other's properties.
func (m match) like(op *ir.Op, result *ir.Type, operands []*ir.Value, changes ...ir.NamedAttr) *ir.Value {
	attrs := slices.DeleteFunc(slices.Clone(op.Attrs()),
		func(a ir.NamedAttr) bool { return !op.Def().IsProperty(a.Name) })
	for _, change := range changes {
		attrs = attrs.With(change.Name, change.Value)
	}
	return m.From(op).Value(op.Name(), operands, result, attrs...)
}

// withOperand returns op's operands with one of them changed.
func withOperand(op *ir.Op, i int, v *ir.Value) []*ir.Value {
	return slices.Replace(slices.Clone(op.Operands()), i, i+1, v)
}

func (m match) constant(value *ir.Attr) *ir.Value { return rules.ConstantAt(m.Builder, value) }

func (m match) vector(values ...int64) *ir.Value { return rules.Vector(m.Builder, values...) }

func (m match) scalar(value int64) *ir.Value { return m.constant(ir.Dense(ir.Tensor(ir.I32), value)) }

func (m match) none() *ir.Value { return rules.None(m.Builder) }

func isNone(v *ir.Value) bool { return v.Type() == ir.None }

// reshaped builds a reshape of either dialect, by the op's name.
func (m match) reshaped(name string, x *ir.Value, shape ...int64) *ir.Value {
	return rules.Reshaped(m.Builder, name, x, shape...)
}

func (m match) transposed(name string, x *ir.Value, order ...int64) *ir.Value {
	return rules.Transposed(m.Builder, name, x, order...)
}

func product(sizes []int64) int64 { return ir.Tensor(ir.F32, sizes...).NumElements() }

func (m match) binary(name string, a, b *ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	return m.build(name, rules.ElementwiseType(name, a, b), ir.Values(a, b), attrs...)
}

// isTail reports whether the shape of short is how that of long ends.
func isTail(short, long *ir.Type) bool {
	return short.HasRank() && long.Rank() >= short.Rank() &&
		slices.Equal(short.Shape(), long.Shape()[long.Rank()-short.Rank():])
}

// trimmed drops the leading dimensions of size 1.
func trimmed(t *ir.Type) *ir.Type {
	shape := t.Shape()
	for len(shape) > 0 && shape[0] == 1 {
		shape = shape[1:]
	}
	if !t.HasRank() {
		return t
	}
	return t.WithShape(shape...)
}

// isRow reports whether all dimensions but the last are 1.
func isRow(t *ir.Type) bool { return t.IsStatic() && trimmed(t).Rank() <= 1 }

// isLastAxis reports whether a constant names just the last axis of a type.
func isLastAxis(axes *ir.Attr, t *ir.Type) bool {
	return t.HasRank() && axes.Len() == 1 && (axes.IntAt(0) == -1 || axes.IntAt(0) == int64(t.Rank()-1))
}

func i32Attr(name string, value int64) ir.NamedAttr { return ir.Named(name, ir.Int32(value)) }

func boolAttr(name string, value bool) ir.NamedAttr { return ir.Named(name, ir.Bool(value)) }

// usedOnlyIn reports whether all users of op are of one dialect, whose ops do not mind if an operand's shape is
// refined.
func usedOnlyIn(dialect string, op *ir.Op) bool {
	return !slices.ContainsFunc(op.Users(), func(user *ir.Op) bool { return user.Dialect() != dialect })
}
