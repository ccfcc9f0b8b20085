package pattern

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"slices"
)

// Becomes is the action that builds a tree in place of the root. Its outermost op gets the attributes.
func Becomes(text string, attrs ...ir.NamedAttr) Step {
	t, mistake := parse(text)
	check := func(c *checker) *Error {
		if mistake != nil {
			return mistake
		}
		return c.replacement(t)
	}
	run := func(m *Match) bool {
		// A step in Go may call this one, out of sight of the rule's own check.
		c := &checker{Notation: m.notation}
		for _, binding := range m.bound {
			c.bound.Add(binding.label)
		}
		if err := check(c); err != nil {
			return m.Fail(inRule(m.name, err))
		}
		if m.Root.NumResults() != 1 {
			return m.Decline("it has %d results, and the rule gives one", m.Root.NumResults())
		}
		result := m.Root.Result(0).Type()
		if m.notation.KeepsTypes && t.isLabel() && m.Bound(t.label.word).Type() != result {
			return m.Decline("%s is %s, but the result is %s", t.label.word, m.Bound(t.label.word).Type(), result)
		}
		if !m.canBuild(t, result) {
			return false
		}
		value := m.build(t, result, attrs)
		if value == nil {
			return m.Fail(m.Root.Errorf("is of a dialect that cannot make a constant that the rule %q needs", m.name))
		}
		return m.Replace(value)
	}
	return Step{Run: run, check: check}
}

// numberType returns the type that a number gets, unless the notation builds it.
func (m *Match) numberType(result *ir.Type) *ir.Type {
	if result != nil {
		return result
	}
	return m.Root.Operand(0).Type()
}

// canBuild declines before anything is built, if a number has no constant.
func (m *Match) canBuild(t *tree, result *ir.Type) bool {
	if t.number == nil || m.notation.Number != nil {
		return !slices.ContainsFunc(t.operands, func(operand *tree) bool { return !m.canBuild(operand, nil) })
	}
	if numberOf(m.numberType(result), *t.number) == nil {
		return m.Decline("%v is no constant of %s", *t.number, m.numberType(result))
	}
	return true
}

// build has the type of the result only for the outermost op. It returns nil if a constant cannot be made.
func (m *Match) build(t *tree, result *ir.Type, attrs []ir.NamedAttr) *ir.Value {
	var value *ir.Value
	switch {
	case t.number != nil:
		value = m.number(*t.number, result)
	case len(t.ops) == 0:
		value = m.Bound(t.label.word)
	default:
		operands := ir.Map(t.operands, func(operand *tree) *ir.Value { return m.build(operand, nil, nil) })
		if slices.Contains(operands, nil) {
			return nil
		}
		value = m.op(m.notation.name(t.ops[0]), operands, result, attrs)
	}
	m.Bind(t.label.word, value)
	return value
}

func (m *Match) number(number float64, result *ir.Type) *ir.Value {
	if m.notation.Number != nil {
		return m.notation.Number(m, number)
	}
	t := m.numberType(result)
	materialize := m.notation.Materialize
	if materialize == nil {
		materialize = opspec.Materialize
	}
	constant := materialize(m.Root.Dialect(), m.Builder, numberOf(t, number), t)
	if constant == nil {
		return nil
	}
	return constant.Result(0)
}

func (m *Match) op(name string, operands []*ir.Value, result *ir.Type, attrs []ir.NamedAttr) *ir.Value {
	if m.notation.Build != nil {
		return m.notation.Build(m, name, operands, result, attrs)
	}
	if result == nil {
		result = ResultType(opspec.Find(name), operands)
	}
	return m.Value(name, operands, result, attrs...)
}

// ResultType returns that of an op's one result, or nil if it does not follow from the operands.
func ResultType(spec *opspec.Op, operands []*ir.Value) *ir.Type {
	rule := typeRule(spec, len(operands))
	if rule == nil || len(operands) < countOf(spec.Operands, ir.One) {
		return nil
	}
	return rule(operands)
}

// typeRule returns the function by which the type of an op's result follows from so many operands, or nil.
func typeRule(spec *opspec.Op, count int) func(operands []*ir.Value) *ir.Type {
	if count > 0 && spec.Traits&(ir.SameType|ir.SameTypeResolveRef|ir.CompatibleTypes) != 0 {
		return func(operands []*ir.Value) *ir.Type { return operands[0].Type() }
	}
	if len(spec.Results) != 1 || spec.Results[0].Tie == nil || countOf(spec.Operands, ir.One) != len(spec.Operands) {
		return nil
	}
	tie := spec.Results[0].Tie
	at := opspec.SlotIndex(spec.Operands, tie.To)
	if at < 0 {
		return nil
	}
	return func(operands []*ir.Value) *ir.Type { return tie.Via(operands[at].Type()) }
}
