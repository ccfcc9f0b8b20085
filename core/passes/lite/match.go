package lite

import (
	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

// match adds to a rule at work what the actions of this package share.
type match struct{ *pattern.Match }

var (
	rule, becomes, every      = rules.Notation.Rule, pattern.Becomes, pattern.Every
	static, floats, keepsType = rules.Static, rules.Floats, rules.KeepsType
)

// do is a step in Go.
func do(run func(m match) bool) pattern.Step {
	return pattern.Do(func(m *pattern.Match) bool { return run(match{m}) })
}

// take takes a step from inside another.
func (m match) take(step pattern.Step) bool { return step.Run(m.Match) }

// late gives a rule the lowest benefit, whatever the size of its tree.
func late(name, text string, steps ...pattern.Step) rewrite.Pattern {
	return rule(name, text, steps...).WithBenefit(1)
}

func (m match) v(label string) *ir.Value { return m.Bound(label) }

func (m match) op(label string) *ir.Op { return m.v(label).Def() }

func (m match) typeOf(label string) *ir.Type { return m.v(label).Type() }

func (m match) attr(label string) *ir.Attr { return opspec.Constant(m.v(label)) }

func (m match) ints(label string) []int64 { return m.attr(label).Ints() }

func (m match) resultType() *ir.Type { return m.Root.Result(0).Type() }

// when is a condition, with the reason to give where it fails.
func when(holds func(m match) bool, otherwise string) pattern.Step {
	return pattern.When(func(m *pattern.Match) bool { return holds(match{m}) }, otherwise)
}

// warn is the step of a rule that changes a program's results.
func warn(how string) pattern.Step {
	return do(func(m match) bool {
		m.Warn(how)
		return true
	})
}

func ranked(labels string) pattern.Step {
	return every(labels, (*ir.Type).HasRank, "has no known rank")
}

func matrix(labels string) pattern.Step {
	return every(labels, func(t *ir.Type) bool { return t.Rank() == 2 }, "is not a matrix")
}

func integers(labels string) pattern.Step {
	return every(labels, func(t *ir.Type) bool { return t.Elem().IsInt() }, "does not hold integers")
}

func reals(labels string) pattern.Step {
	return every(labels, func(t *ir.Type) bool { return t.Elem().IsInt() || t.Elem().IsFloat() },
		"does not hold real numbers")
}

func f32(labels string) pattern.Step {
	return every(labels, func(t *ir.Type) bool { return t.Elem() == ir.F32 }, "does not hold f32")
}

func f32Scalar(labels string) pattern.Step {
	return every(labels, func(t *ir.Type) bool { return t == ir.Tensor(ir.F32) }, "is not a scalar of f32")
}

// maxBroadcastRank is the rank up to which every binary kernel of TensorFlow Lite can broadcast.
const maxBroadcastRank = 4

func lowRank(labels string) pattern.Step {
	return every(labels, func(t *ir.Type) bool { return t.HasRank() && t.Rank() <= maxBroadcastRank },
		"may have more than 4 dimensions")
}
