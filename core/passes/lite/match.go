package lite

import (
	"math"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

// match is a rule at work on an op.
type match struct {
	*rewrite.Rewriter
	root   *ir.Op
	values map[string]*ir.Value
}

// A step is a rule's action, or a condition before it that returns true or declines.
type step func(m *match) bool

func rule(name, text string, steps ...step) rewrite.Pattern {
	t := parseTree(text)
	return rewrite.On(name, func(r *rewrite.Rewriter, op *ir.Op) bool {
		m := &match{r, op, map[string]*ir.Value{}}
		if op.NumResults() > 0 {
			m.values[t.label] = op.Result(0)
		}
		ok := m.inside(t, op)
		for i := 0; ok && i < len(steps); i++ {
			ok = steps[i](m)
		}
		return ok
	}, t.ops...).WithBenefit(t.size())
}

// late gives a rule the lowest benefit, whatever the size of its tree.
func late(name, text string, steps ...step) rewrite.Pattern {
	return rule(name, text, steps...).WithBenefit(1)
}

func (m *match) inside(t *tree, op *ir.Op) bool {
	if op.HasAttr(activationAttr) && t.activation != "*" && activationOf(op) != t.activation {
		return m.Decline("%s has the fused activation %s, not %s", op.Name(), activationOf(op), t.activation)
	}
	if op.NumOperands() < len(t.operands) {
		return m.Decline("%s has too few operands", op.Name())
	}
	for i, operand := range t.operands {
		if !m.operand(operand, op, i) {
			return false
		}
	}
	return true
}

func (m *match) operand(t *tree, user *ir.Op, i int) bool {
	v := user.Operand(i)
	differs := func(format string, arguments ...any) bool {
		return m.Decline("operand #%d of %s "+format, append([]any{i, user.Name()}, arguments...)...)
	}
	switch bound := m.values[t.label]; {
	case t.label != "" && bound != nil && bound != v:
		return differs("is not the value that the other ops use")
	case t.constant && opspec.Constant(v).Kind() != ir.DenseAttr:
		return differs("is not a constant")
	case t.number != nil && !isAll(opspec.Constant(v), *t.number):
		return differs("is not %v", *t.number)
	case len(t.ops) > 0 && !v.Def().Is(t.ops...):
		return differs("does not come from %s", strings.Join(t.ops, " or "))
	case t.oneUse && !v.HasOneUse():
		return differs("has other users")
	}
	m.values[t.label] = v
	return len(t.ops) == 0 || m.inside(t, v.Def())
}

// isAll reports whether every element of a constant is a number, to the precision with which models spell such numbers.
func isAll(a *ir.Attr, number float64) bool {
	elem := a.Type().Elem()
	return a.IsSplat() && (elem.IsFloat() || elem.IsInt()) &&
		(a.FloatAt(0) == number || math.Abs(a.FloatAt(0)-number) <= 1e-5*math.Abs(number-math.Round(number)))
}

func (m *match) v(label string) *ir.Value { return m.values[label] }

func (m *match) op(label string) *ir.Op { return m.v(label).Def() }

func (m *match) typeOf(label string) *ir.Type { return m.v(label).Type() }

func (m *match) attr(label string) *ir.Attr { return opspec.Constant(m.v(label)) }

func (m *match) ints(label string) []int64 { return m.attr(label).Ints() }

func (m *match) resultType() *ir.Type { return m.root.Result(0).Type() }

// when is a condition, with the reason to give where it fails.
func when(holds func(m *match) bool, otherwise string) step {
	return func(m *match) bool { return holds(m) || m.Decline("%s", otherwise) }
}

// warn is the step of a rule that changes a program's results.
func warn(how string) step {
	return func(m *match) bool {
		m.Warn(how)
		return true
	}
}

// every is a condition on the types of some named values.
func every(labels string, holds func(*ir.Type) bool, otherwise string) step {
	return func(m *match) bool {
		for label := range strings.FieldsSeq(labels) {
			if !holds(m.typeOf(label)) {
				return m.Decline("%s %s", m.typeOf(label), otherwise)
			}
		}
		return true
	}
}

func static(labels string) step { return every(labels, (*ir.Type).IsStatic, "is not fully known") }

func ranked(labels string) step { return every(labels, (*ir.Type).HasRank, "has no known rank") }

func matrix(labels string) step {
	return every(labels, func(t *ir.Type) bool { return t.Rank() == 2 }, "is not a matrix")
}

func floats(labels string) step {
	return every(labels, func(t *ir.Type) bool { return t.Elem().IsFloat() }, "does not hold floats")
}

func integers(labels string) step {
	return every(labels, func(t *ir.Type) bool { return t.Elem().IsInt() }, "does not hold integers")
}

func reals(labels string) step {
	return every(labels, func(t *ir.Type) bool { return t.Elem().IsInt() || t.Elem().IsFloat() }, "does not hold real numbers")
}

func f32(labels string) step {
	return every(labels, func(t *ir.Type) bool { return t.Elem() == ir.F32 }, "does not hold f32")
}

func f32Scalar(labels string) step {
	return every(labels, func(t *ir.Type) bool { return t == ir.Tensor(ir.F32) }, "is not a scalar of f32")
}

// maxBroadcastRank is the rank up to which every binary kernel of TensorFlow Lite can broadcast.
const maxBroadcastRank = 4

func lowRank(labels string) step {
	return every(labels, func(t *ir.Type) bool { return t.HasRank() && t.Rank() <= maxBroadcastRank }, "may have more than 4 dimensions")
}

// keepsType is the condition that a named value has the type of the result.
func keepsType(label string) step {
	return when(func(m *match) bool { return m.typeOf(label) == m.resultType() }, "the result has another type than its operand")
}

// becomes is the action that builds a tree of elementwise ops in place of the root. Numbers are scalars of the result's type.
func becomes(text string, attrs ...ir.NamedAttr) step {
	t := parseTree(text)
	return func(m *match) bool { return m.Replace(m.grow(t, m.resultType(), attrs...)) }
}

// grow builds a tree. Without a type, its result has the one that its operands broadcast to.
func (m *match) grow(t *tree, result *ir.Type, attrs ...ir.NamedAttr) *ir.Value {
	switch {
	case t.number != nil:
		m.values[t.label] = m.constant(ir.Dense(ir.Tensor(m.root.Operand(0).Type().Elem()), *t.number))
		return m.v(t.label)
	case len(t.ops) == 0:
		return m.v(t.label)
	}
	operands := ir.Map(t.operands, func(operand *tree) *ir.Value { return m.grow(operand, nil) })
	if result == nil {
		result = elementwiseType(t.ops[0], operands...)
	}
	m.values[t.label] = m.build(t.ops[0], result, operands, attrs...)
	return m.values[t.label]
}
