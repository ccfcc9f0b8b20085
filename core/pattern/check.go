package pattern

import (
	"slices"

	"github.com/passlens/passlens/core/internal/spelling"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// checker holds a rule against the specs.
type checker struct {
	*Notation
	// roots are the specs of the ops that the rule starts from.
	roots []*opspec.Op
	bound ir.Set[string]
}

func (n *Notation) check(sought *tree, steps []Step) *Error {
	c := &checker{Notation: n}
	if err := c.sought(sought); err != nil {
		return err
	}
	for _, op := range sought.ops {
		c.roots = append(c.roots, opspec.Find(n.name(op)))
	}
	for _, step := range steps {
		if step.check == nil {
			continue
		}
		if err := step.check(c); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) label(label token) *Error {
	if c.bound.Has(label.word) {
		return nil
	}
	hint := spelling.Suggest(label.word, slices.Clone(c.bound.Items()))
	return label.errorf("the rule binds no label %s%s", label.word, hint)
}

// spec returns the spec of an op that can have so many operands.
func (c *checker) spec(op token, operands []*tree) (*opspec.Op, *Error) {
	name := c.name(op)
	spec := opspec.Find(name)
	if spec == nil {
		known := ir.Map(ir.KnownOps(), func(def *ir.OpDef) string { return def.Name })
		return nil, op.errorf("unknown op %s%s", name, spelling.Suggest(name, known))
	}
	isOpen := spec.Unregistered || countOf(spec.Operands, ir.Variadic) > 0
	if most := len(spec.Operands); !isOpen && len(operands) > most {
		return nil, operands[most].start.errorf("too many operands: %s has %d", name, most)
	}
	return spec, nil
}

func countOf(slots []opspec.Slot, arity ir.Arity) (count int) {
	for _, slot := range slots {
		if slot.Arity == arity {
			count++
		}
	}
	return count
}

// sought checks a tree that is looked for, and notes its labels.
func (c *checker) sought(t *tree) *Error {
	if tag := t.tag.word; tag != "" && !slices.Contains(c.Tags, tag) {
		return t.tag.errorf("unknown tag %s%s", tag, spelling.Suggest(tag, slices.Clone(c.Tags)))
	}
	for _, op := range t.ops {
		if _, err := c.spec(op, t.operands); err != nil {
			return err
		}
	}
	c.bind(t)
	for _, operand := range t.operands {
		if err := c.sought(operand); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) bind(t *tree) {
	if t.label.word != "" {
		c.bound.Add(t.label.word)
	}
}

// replacement checks a tree that takes the place of the root.
func (c *checker) replacement(t *tree) *Error {
	for _, root := range c.roots {
		if !mayHaveOneResult(root) {
			return t.start.errorf("a tree gives one value, but %s has %d results", root.Name, len(root.Results))
		}
	}
	return c.built(t, true)
}

func mayHaveOneResult(spec *opspec.Op) bool {
	return spec.Unregistered || len(spec.Results) > 0 && countOf(spec.Results, ir.One) <= 1
}

func (c *checker) built(t *tree, isOutermost bool) *Error {
	switch {
	case len(t.ops) > 1 || t.tag.word != "" || t.oneUse || t.constant && t.number == nil:
		return t.start.errorf("|, :, ! and # say what to look for, and cannot be built")
	case t.number != nil:
		c.bind(t)
		return nil
	case len(t.ops) == 0 && t.label.word == "":
		return t.start.errorf("_ is any value, and cannot be built")
	case len(t.ops) == 0:
		return c.label(t.label)
	}
	op := t.ops[0]
	spec, err := c.spec(op, t.operands)
	if err != nil {
		return err
	}
	switch least := countOf(spec.Operands, ir.One); {
	case len(t.operands) < least:
		return op.errorf("too few operands: %s has %d", spec.Name, least)
	case !mayHaveOneResult(spec):
		return op.errorf("a tree gives one value, but %s has %d results", spec.Name, len(spec.Results))
	case !isOutermost && c.Build == nil && typeRule(spec, len(t.operands)) == nil:
		return op.errorf("the type of %s does not follow from its operands, so it must be outermost", spec.Name)
	}
	for _, operand := range t.operands {
		if err := c.built(operand, false); err != nil {
			return err
		}
	}
	c.bind(t)
	return nil
}
