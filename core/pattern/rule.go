package pattern

import (
	"strings"
	"sync"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// Notation has the hooks by which rules suit a dialect. Each may be nil.
type Notation struct {
	// Qualify gives the full name of an op that a tree names.
	Qualify func(name string) string
	// Tags are those that may follow an op's name. Refuses says why an op does not fit its tag, or the lack of one.
	Tags    []string
	Refuses func(op *ir.Op, tag string) (reason string)
	// IsNumber reports whether all elements of a constant count as a number. By default they must equal it.
	IsNumber func(constant *ir.Attr, number float64) bool
	// Number builds a number. By default it has the type of the root's first operand, and the root's dialect makes it.
	Number func(m *Match, number float64) *ir.Value
	// Materialize takes the place of [opspec.Materialize] in that.
	Materialize func(dialect string, b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op
	// KeepsTypes makes a rule decline where it would replace an op by a value of another type.
	KeepsTypes bool
	// Build builds an op. The type is nil for one inside a tree; by default the op's spec must give it then.
	Build func(m *Match, name string, operands []*ir.Value, result *ir.Type, attrs []ir.NamedAttr) *ir.Value
}

func (n *Notation) name(op token) string {
	if n.Qualify == nil {
		return op.word
	}
	return n.Qualify(op.word)
}

// Rule returns the rule that replaces one tree by another, where that keeps the type. The error is an *Error.
func Rule(name, from, to string) (rewrite.Pattern, error) {
	rule := (&Notation{KeepsTypes: true}).Rule(name, from, Becomes(to))
	return rule, rule.Check()
}

// Rule returns a pattern that looks for a tree, and then takes steps until one declines. It can be made before any
// spec is known, so a mistake in it shows only in the pattern's Check.
func (n *Notation) Rule(name, text string, steps ...Step) rewrite.Pattern {
	t, err := parse(text)
	if err == nil && len(t.ops) == 0 {
		err = t.start.errorf("a rule starts from an op")
	}
	if err != nil {
		return rewrite.Pattern{Name: name, Check: func() error { return inRule(name, err) }}
	}
	apply := func(r *rewrite.Rewriter, op *ir.Op) bool {
		m := &Match{Rewriter: r, Root: op, name: name, notation: n}
		m.bound = m.room[:0]
		return m.root(t) && m.take(steps)
	}
	return rewrite.Pattern{
		Name: name, Roots: ir.Map(t.ops, n.name), Benefit: t.size(), Rewrite: apply,
		Check: sync.OnceValue(func() error { return inRule(name, n.check(t, steps)) }),
	}
}

func inRule(name string, err *Error) error {
	if err == nil {
		return nil
	}
	named := *err
	named.Rule = name
	return &named
}

// Step is a rule's action, or a condition before it.
type Step struct {
	// Run returns true, or declines.
	Run   func(m *Match) bool
	check func(c *checker) *Error
}

// Do is a step in Go.
func Do(run func(m *Match) bool) Step { return Step{Run: run} }

// Using returns the step with a check that its rule binds some labels, which have spaces between them.
func (s Step) Using(labels string) Step {
	s.check = func(c *checker) *Error {
		for label := range strings.FieldsSeq(labels) {
			if err := c.label(token{label, labels, strings.Index(" "+labels+" ", " "+label+" ")}); err != nil {
				return err
			}
		}
		return nil
	}
	return s
}

// When is a condition, with the reason to give where it fails.
func When(holds func(m *Match) bool, otherwise string) Step {
	return Do(func(m *Match) bool { return holds(m) || m.Decline("%s", otherwise) })
}

// Every is a condition on the types of some labels. The reason follows the type that fails it.
func Every(labels string, holds func(*ir.Type) bool, otherwise string) Step {
	run := func(m *Match) bool {
		for label := range strings.FieldsSeq(labels) {
			if t := m.Bound(label).Type(); !holds(t) {
				return m.Decline("%s %s", t, otherwise)
			}
		}
		return true
	}
	return Do(run).Using(labels)
}

// Labels returns those of a tree, each with whether it is that of a constant. A tree with a mistake has none.
func Labels(text string) map[string]bool {
	labels := map[string]bool{}
	var add func(t *tree)
	add = func(t *tree) {
		if word := t.label.word; word != "" {
			labels[word] = labels[word] || t.constant
		}
		for _, operand := range t.operands {
			add(operand)
		}
	}
	if t, err := parse(text); err == nil {
		add(t)
	}
	return labels
}
