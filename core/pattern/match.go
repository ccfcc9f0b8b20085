package pattern

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

// Match is a rule at work on an op.
type Match struct {
	*rewrite.Rewriter
	Root     *ir.Op
	name     string
	notation *Notation
	// bound has the newest value of a label last. Most rules fit theirs into room.
	bound []binding
	room  [3]binding
}

type binding struct {
	label string
	value *ir.Value
}

// Bound returns the value of a label, or nil.
func (m *Match) Bound(label string) *ir.Value {
	for i := len(m.bound) - 1; i >= 0; i-- {
		if m.bound[i].label == label {
			return m.bound[i].value
		}
	}
	return nil
}

// Bind gives a label a value, for the steps that follow.
func (m *Match) Bind(label string, value *ir.Value) {
	if label != "" {
		m.bound = append(m.bound, binding{label, value})
	}
}

// OperandIs matches one of the root's operands with a further tree. It declines if they differ.
func (m *Match) OperandIs(i int, text string) bool {
	t, err := parse(text)
	if err == nil {
		err = (&checker{Notation: m.notation}).sought(t)
	}
	if err != nil {
		return m.Fail(inRule(m.name, err))
	}
	return m.operand(t, m.Root, i)
}

func (m *Match) take(steps []Step) bool {
	for _, step := range steps {
		if !step.Run(m) {
			return false
		}
	}
	return true
}

func (m *Match) root(t *tree) bool {
	if m.Root.NumResults() > 0 {
		m.Bind(t.label.word, m.Root.Result(0))
	}
	if t.oneUse && (m.Root.NumResults() != 1 || !m.Root.Result(0).HasOneUse()) {
		return m.Decline("it does not have exactly one user")
	}
	return m.inside(t, m.Root)
}

func (m *Match) inside(t *tree, op *ir.Op) bool {
	if refuses := m.notation.Refuses; refuses != nil {
		if reason := refuses(op, t.tag.word); reason != "" {
			return m.Decline("%s", reason)
		}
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

func (m *Match) operand(t *tree, user *ir.Op, i int) bool {
	v := user.Operand(i)
	if how := m.differs(t, v); how != "" {
		return m.Decline("operand #%d of %s %s", i, user.Name(), how)
	}
	m.Bind(t.label.word, v)
	return len(t.ops) == 0 || m.inside(t, v.Def())
}

// differs says how a value is not the top of a tree, or returns "".
func (m *Match) differs(t *tree, v *ir.Value) string {
	isNumber := m.notation.IsNumber
	if isNumber == nil {
		isNumber = isExactly
	}
	switch bound := m.Bound(t.label.word); {
	case bound != nil && bound != v:
		return "is not the value that the other ops use"
	case t.constant && !slices.Contains(numberKinds, opspec.Constant(v).Kind()):
		return "is not a constant"
	case t.number != nil && !isNumber(opspec.Constant(v), *t.number):
		return fmt.Sprint("is not ", *t.number)
	case len(t.ops) > 0 && !v.Def().Is(t.sought(m.notation).names...):
		return t.sought(m.notation).otherwise
	case t.oneUse && !v.HasOneUse():
		return "has other users"
	}
	return ""
}

// sought is the full names of a tree's ops, and what to say of a value that comes from none of them.
type sought struct {
	names     []string
	otherwise string
}

// sought works that out once, since a rule is tried on very many ops.
func (t *tree) sought(notation *Notation) *sought {
	if known := t.known.Load(); known != nil {
		return known
	}
	names := ir.Map(t.ops, notation.name)
	t.known.Store(&sought{names, "does not come from " + strings.Join(names, " or ")})
	return t.known.Load()
}

var numberKinds = []ir.AttrKind{ir.DenseAttr, ir.IntAttr, ir.FloatAttr}

// isExactly tells -0.0 from 0.0, since rules that hold for one are often wrong for the other.
func isExactly(constant *ir.Attr, number float64) bool {
	return constant == numberOf(constant.Type(), number)
}

// numberOf returns the constant of a type whose elements are all a number, or nil if there is none.
func numberOf(t *ir.Type, number float64) *ir.Attr {
	elem := t.Elem()
	switch {
	case !elem.IsFloat() && !holdsInteger(elem, number):
		return nil
	case t.IsStatic():
		return ir.Dense(t, number)
	case t.IsShaped():
		return nil
	case elem.IsFloat():
		return ir.Float(t, number)
	}
	return ir.Int(t, int64(number))
}

// holdsInteger takes both readings of a signless integer. Beyond 2^53 the number may not be the one that was written.
func holdsInteger(t *ir.Type, number float64) bool {
	if !t.IsInt() && t != ir.Index || t.Width() > 64 || number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
		return false
	}
	end := math.Ldexp(1, t.Width())
	if t.IsUnsigned() {
		return 0 <= number && number < end
	}
	return -end/2 <= number && number < end
}
