package lite

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

const (
	activationAttr = "fused_activation_function"
	noActivation   = "NONE"
)

func activationOf(op *ir.Op) string { return op.Attr(activationAttr).Str() }

// activationLike returns op's fused activation, for another op to take over.
func activationLike(op *ir.Op) ir.NamedAttr { return ir.Named(activationAttr, op.Attr(activationAttr)) }

// withDefaults completes the attributes of a new op: where it can have a fused activation, it has none.
func withDefaults(name string, attrs []ir.NamedAttr) ir.Attrs {
	all := ir.MakeAttrs(attrs...)
	if ir.Lookup(name).IsProperty(activationAttr) && all.Get(activationAttr) == nil {
		return all.With(activationAttr, ir.String(noActivation))
	}
	return all
}

func (m *match) build(name string, result *ir.Type, operands []*ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	return m.Value(name, operands, result, withDefaults(name, attrs)...)
}

// replaceBy replaces the root by one op with the same result types.
func (m *match) replaceBy(name string, operands []*ir.Value, attrs ...ir.NamedAttr) bool {
	return m.ReplaceWithOp(name, operands, withDefaults(name, attrs)...)
}

// like builds an op like another, on other operands. The attributes given win over the other's properties.
func (m *match) like(op *ir.Op, result *ir.Type, operands []*ir.Value, changes ...ir.NamedAttr) *ir.Value {
	attrs := slices.DeleteFunc(slices.Clone(op.Attrs()), func(a ir.NamedAttr) bool { return !op.Def().IsProperty(a.Name) })
	for _, change := range changes {
		attrs = attrs.With(change.Name, change.Value)
	}
	return m.From(op).Value(op.Name(), operands, result, attrs...)
}

// withOperand returns op's operands with one of them changed.
func withOperand(op *ir.Op, i int, v *ir.Value) []*ir.Value {
	return slices.Replace(slices.Clone(op.Operands()), i, i+1, v)
}

func constantAt(b ir.Builder, value *ir.Attr) *ir.Value {
	return b.Value("arith.constant", nil, value.Type(), ir.Named("value", value))
}

func (m *match) constant(value *ir.Attr) *ir.Value { return constantAt(m.Builder, value) }

func (m *match) vector(values ...int64) *ir.Value {
	return m.constant(ir.DenseVector(ir.I32, values...))
}

func (m *match) scalar(value int64) *ir.Value { return m.constant(ir.Dense(ir.Tensor(ir.I32), value)) }

// none builds the value that stands for an optional operand that is left out.
func (m *match) none() *ir.Value {
	return m.Value("tfl.no_value", nil, ir.None, ir.Named("value", ir.Unit))
}

func isNone(v *ir.Value) bool { return v.Type() == ir.None }

// reshaped builds a reshape of either dialect, by the op's name.
func (m *match) reshaped(name string, x *ir.Value, shape ...int64) *ir.Value {
	return m.build(name, x.Type().WithShape(shape...), ir.Values(x, m.vector(shape...)))
}

func (m *match) transposed(name string, x *ir.Value, order ...int64) *ir.Value {
	return m.build(name, permutedType(x.Type(), order), ir.Values(x, m.vector(order...)))
}

func permuted(list, order []int64) []int64 {
	return ir.Map(order, func(axis int64) int64 { return list[axis] })
}

func isPermutation(order []int64, rank int) bool {
	return len(order) == rank && slices.Equal(slices.Sorted(slices.Values(order)), count(rank))
}

func permutedType(t *ir.Type, order []int64) *ir.Type {
	if !isPermutation(order, t.Rank()) {
		return ir.Unranked(t.Elem())
	}
	return t.WithShape(permuted(t.Shape(), order)...)
}

// count returns 0, 1, ... n − 1.
func count(n int) (numbers []int64) {
	for i := range n {
		numbers = append(numbers, int64(i))
	}
	return numbers
}

func product(sizes []int64) int64 { return ir.Tensor(ir.F32, sizes...).NumElements() }

func (m *match) binary(name string, a, b *ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	return m.build(name, elementwiseType(name, a, b), ir.Values(a, b), attrs...)
}

// broadcastType returns the type that some types broadcast to, with the elements of the last. It is nil if they do not.
func broadcastType(types ...*ir.Type) *ir.Type {
	last := types[len(types)-1]
	var shape []int64
	for _, t := range types {
		var ok bool
		if shape, ok = ir.BroadcastShapes(shape, t.Shape()); !t.HasRank() {
			return ir.Unranked(last.Elem())
		} else if !ok {
			return nil
		}
	}
	return last.WithShape(shape...)
}

func elementwiseType(name string, operands ...*ir.Value) *ir.Type {
	t := broadcastType(ir.TypesOf(operands)...)
	if t == nil {
		t = ir.Unranked(operands[0].Type().Elem())
	}
	if name = strings.ToLower(name); strings.Contains(name, "equal") || strings.Contains(name, "less") || strings.Contains(name, "greater") {
		return t.WithElem(ir.I1)
	}
	return t
}

// isTail reports whether the shape of short is how that of long ends.
func isTail(short, long *ir.Type) bool {
	return short.HasRank() && long.Rank() >= short.Rank() && slices.Equal(short.Shape(), long.Shape()[long.Rank()-short.Rank():])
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

func flattened(a *ir.Attr) *ir.Attr { return a.Reshaped(a.Type().WithShape(a.Type().NumElements())) }

// isLastAxis reports whether a constant names just the last axis of a type.
func isLastAxis(axes *ir.Attr, t *ir.Type) bool {
	return t.HasRank() && axes.Len() == 1 && (axes.IntAt(0) == -1 || axes.IntAt(0) == int64(t.Rank()-1))
}

func i32Attr(name string, value int64) ir.NamedAttr { return ir.Named(name, ir.Int32(value)) }

func boolAttr(name string, value bool) ir.NamedAttr { return ir.Named(name, ir.Bool(value)) }

// usedOnlyIn reports whether all users of op are of one dialect, whose ops do not mind if an operand's shape is refined.
func usedOnlyIn(dialect string, op *ir.Op) bool {
	return !slices.ContainsFunc(op.Users(), func(user *ir.Op) bool { return user.Dialect() != dialect })
}
