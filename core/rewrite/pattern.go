package rewrite

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Pattern is one named rewrite.
type Pattern struct {
	// Name says what it does, such as "fuse bias into conv".
	Name string
	// Roots are the names of the ops that it looks at; none means all.
	Roots []string
	// RootTraits adds the ops that have one of these traits.
	RootTraits ir.Trait
	// Patterns with a higher Benefit are tried first, and equal ones in their order.
	Benefit int
	// Rewrite changes the IR and returns true, or changes nothing and returns what Decline returns.
	Rewrite func(r *Rewriter, op *ir.Op) bool
	// Check, if it is set, finds a mistake in the pattern itself. It runs once the specs are known.
	Check func() error
}

// On makes a pattern for the ops of these names.
func On(name string, rewrite func(r *Rewriter, op *ir.Op) bool, roots ...string) Pattern {
	return Pattern{Name: name, Roots: roots, Rewrite: rewrite}
}

// WithBenefit returns the pattern with another benefit.
func (p Pattern) WithBenefit(benefit int) Pattern {
	p.Benefit = benefit
	return p
}

// AlsoOn returns the pattern with the ops of some traits among its roots.
func (p Pattern) AlsoOn(traits ir.Trait) Pattern {
	p.RootTraits |= traits
	return p
}

// looksAt reports whether an op is among the roots.
func (p *Pattern) looksAt(def *ir.OpDef) bool {
	return len(p.Roots) == 0 || def.Known && def.Has(p.RootTraits) || !def.Misfit && slices.Contains(p.Roots, def.Name)
}

// Patterns is a list of patterns, indexed by root when it is first used.
type Patterns struct{ index func() *index }

type index struct {
	byRoot map[string][]*Pattern
	// forAll has the patterns that may look at ops of any name.
	forAll []*Pattern
	// dialects and traits are those of the roots.
	dialects ir.Set[string]
	traits   ir.Trait
	mistakes error
}

// Covers reports whether some pattern is meant for an op of a dialect.
func (p *Patterns) Covers(dialect string) bool {
	index := p.index()
	hasTrait := func(def *ir.OpDef) bool { return def.Has(index.traits) }
	return index.dialects.Has(dialect) || slices.ContainsFunc(ir.KnownOpsOf(dialect), hasTrait)
}

// Index prepares lists of patterns for the driver.
func Index(lists ...[]Pattern) *Patterns {
	all := slices.Concat(lists...)
	return &Patterns{sync.OnceValue(func() *index { return newIndex(all) })}
}

// Check returns the mistakes in the patterns themselves.
func (p *Patterns) Check() error { return p.index().mistakes }

func newIndex(sorted []Pattern) *index {
	slices.SortStableFunc(sorted, func(a, b Pattern) int { return cmp.Compare(b.Benefit, a.Benefit) })
	index := &index{byRoot: map[string][]*Pattern{}}
	for i := range sorted {
		pattern := &sorted[i]
		if pattern.Check != nil {
			index.mistakes = errors.Join(index.mistakes, pattern.Check())
		}
		index.traits |= pattern.RootTraits
		for _, root := range pattern.Roots {
			dialect, _, _ := strings.Cut(root, ".")
			index.dialects.Add(dialect)
		}
		if len(pattern.Roots) == 0 || pattern.RootTraits != 0 {
			index.forAll = append(index.forAll, pattern)
			for root, list := range index.byRoot {
				index.byRoot[root] = append(list, pattern)
			}
			continue
		}
		for _, root := range pattern.Roots {
			if index.byRoot[root] == nil {
				index.byRoot[root] = slices.Clone(index.forAll)
			}
			index.byRoot[root] = append(index.byRoot[root], pattern)
		}
	}
	return index
}

const noPattern = "no pattern of this pass starts from an op of this name"

// Try applies the first pattern that matches op, and reports whether one did. The error is one that a pattern failed with.
func (p *Patterns) Try(trace *Trace, op *ir.Op) (bool, error) {
	if p == nil {
		return false, nil
	}
	index := p.index()
	if index.mistakes != nil {
		return false, index.mistakes
	}
	list := index.byRoot[op.Name()]
	if list == nil || op.Def().Misfit {
		list = index.forAll
	}
	applies := func(pattern *Pattern) bool { return pattern.RootTraits == 0 || pattern.looksAt(op.Def()) }
	if !slices.ContainsFunc(list, applies) {
		trace.Otherwise(op, "patterns", noPattern)
		return false, nil
	}
	if trace.OnDecline != nil && whyAlone(op) != "" {
		trace.Decline(op, "islands", "%s", whyAlone(op))
	}
	r := new(Rewriter)
	for _, pattern := range list {
		if !applies(pattern) {
			continue
		}
		trace.Rewrite(pattern.Name, op)
		*r = Rewriter{Builder: ir.Before(op), trace: trace, pattern: pattern, root: op}
		if matched := pattern.Rewrite(r, op); matched || r.err != nil {
			return matched, r.err
		}
		if !r.declined {
			r.Decline("it does not have the form that this pattern looks for")
		}
	}
	return false, nil
}

func whyAlone(op *ir.Op) string {
	if op.Parent() == nil || op.Block().Len() != 2 || op.Next() == nil {
		return ""
	}
	return opspec.Of(op.Parent()).Alone
}

// Rewriter is what a pattern works with. It builds in front of the op that the pattern looks at.
type Rewriter struct {
	ir.Builder
	trace    *Trace
	pattern  *Pattern
	root     *ir.Op
	err      error
	declined bool
}

// Decline tells why the pattern does not apply, and returns false.
func (r *Rewriter) Decline(format string, arguments ...any) bool {
	r.declined = true
	return r.trace.Decline(r.root, r.pattern.Name, format, arguments...)
}

// Declined reports whether the pattern has given a reason yet.
func (r *Rewriter) Declined() bool { return r.declined }

// Warn tells that the pattern is about to change what the program computes, as TensorFlow's does.
func (r *Rewriter) Warn(how string) { r.WarnOn(r.root, how) }

// WarnOn is Warn about another op than the one that the pattern looks at.
func (r *Rewriter) WarnOn(op *ir.Op, how string) {
	r.trace.Remark(op, "%q changes the result here, as it does in TensorFlow: %s", r.pattern.Name, how)
}

// Fail ends the pass with err, and returns false.
func (r *Rewriter) Fail(err error) bool {
	r.err = err
	return false
}

// Replace replaces the op that the pattern looks at, and returns true.
func (r *Rewriter) Replace(with ...*ir.Value) bool {
	r.root.Replace(with...)
	return true
}

// ReplaceWithOp replaces the op that the pattern looks at by a new one with the same result types, and returns true.
func (r *Rewriter) ReplaceWithOp(name string, operands []*ir.Value, attrs ...ir.NamedAttr) bool {
	return r.Replace(r.Op(name, operands, r.root.ResultTypes(), attrs...).Results()...)
}

// Erase erases the op that the pattern looks at, and returns true.
func (r *Rewriter) Erase() bool {
	r.root.Erase()
	return true
}
