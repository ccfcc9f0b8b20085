package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

var notation = &pattern.Notation{KeepsTypes: true, Materialize: materialize}

// rootLabel is the parameter by which a rule's function gets the op that the rule is at.
const rootLabel = "op"

// rule is one that a script gives.
type rule struct {
	*run
	title string
	at    syntax.Position
	// labels says of each whether it is that of a constant.
	labels map[string]bool
}

func addRule(c *call) (starlark.Value, error) {
	var name, find, otherwise string
	var becomes starlark.Value
	var when *starlark.Function
	err := c.unpack("name", &name, "find", &find, "becomes", &becomes, "when?", &when, "otherwise?", &otherwise)
	if err != nil {
		return nil, err
	}
	if c.hasBegun {
		return c.errorf("rules are given at the top level, since they are applied before run(module)")
	}
	r := &rule{c.run, name, c.thread.CallFrame(1).Pos, pattern.Labels(find)}
	var steps []pattern.Step
	if when != nil {
		steps = append(steps, r.condition(when, otherwise))
	}
	computed, isComputed := becomes.(*starlark.Function)
	if tree, isTree := starlark.AsString(becomes); isTree {
		steps = append(steps, pattern.Becomes(tree))
	} else if isComputed {
		steps = append(steps, r.action(computed))
	} else {
		return c.errorf("what a tree becomes is a text or a function, not this %s", becomes.Type())
	}
	made := notation.Rule(name, find, steps...)
	if err := made.Check(); err != nil {
		return nil, err
	}
	for _, function := range []*starlark.Function{when, computed} {
		if err := r.checkParameters(function); err != nil {
			return c.errorf("%w", err)
		}
	}
	// Rules are tried in the order of the script, whatever their sizes.
	made.Benefit, made.Rewrite = 0, r.tidying(made.Rewrite)
	c.rules = append(c.rules, made)
	return starlark.None, nil
}

// parametersOf leaves out those that have a default, by which a function keeps the variable of a loop.
func parametersOf(function *starlark.Function) (names []string) {
	for i := 0; function != nil && i < function.NumParams(); i++ {
		if name, _ := function.Param(i); function.ParamDefault(i) == nil {
			names = append(names, name)
		}
	}
	return names
}

func (r *rule) checkParameters(function *starlark.Function) error {
	for _, name := range parametersOf(function) {
		if _, isLabel := r.labels[name]; !isLabel && name != rootLabel {
			known := append(slices.Sorted(maps.Keys(r.labels)), rootLabel)
			return fmt.Errorf("the rule has no %s; its functions can take %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// call gives a function the labels that it names: a number for a constant, and else a value.
func (r *rule) call(m *pattern.Match, function *starlark.Function) (starlark.Value, error) {
	var arguments []starlark.Tuple
	for _, name := range parametersOf(function) {
		argument := r.op(m.Root)
		if isConstant, isLabel := r.labels[name]; isConstant {
			argument = r.fromAttr(opspec.Constant(m.Bound(name)))
		} else if isLabel {
			argument = r.value(m.Bound(name))
		}
		arguments = append(arguments, starlark.Tuple{starlark.String(name), argument})
	}
	return starlark.Call(r.thread, function, nil, arguments)
}

func (r *rule) condition(holds *starlark.Function, otherwise string) pattern.Step {
	if otherwise == "" {
		otherwise = fmt.Sprintf("its condition, on line %d, does not hold", holds.Position().Line)
	}
	return pattern.Do(func(m *pattern.Match) bool {
		changes := r.root.Program().Changes()
		answer, err := r.call(m, holds)
		switch {
		case err != nil:
			return m.Fail(err)
		case r.root.Program().Changes() != changes:
			return m.Fail(r.errorf("its condition changes the IR, and may only look at it"))
		}
		return bool(answer.Truth()) || !m.Declined() && m.Decline("%s", otherwise)
	})
}

func (r *rule) action(compute *starlark.Function) pattern.Step {
	return pattern.Do(func(m *pattern.Match) bool {
		changes := r.root.Program().Changes()
		result, err := r.call(m, compute)
		switch {
		case err != nil:
			return m.Fail(err)
		case result == starlark.None && r.root.Program().Changes() != changes:
			return true
		case result == starlark.None:
			return !m.Declined() && m.Decline("its function, on line %d, gives None", compute.Position().Line)
		case m.Root.Erased():
			return m.Fail(r.errorf("its function has erased the op, and still gives something for it"))
		}
		if tree, isTree := starlark.AsString(result); isTree {
			return pattern.Becomes(tree).Run(m)
		}
		if err := replaceBy(m.Root, starlark.Tuple{result}); err != nil {
			return m.Fail(r.errorf("%w", err))
		}
		return true
	})
}

func (r *rule) errorf(format string, arguments ...any) error {
	return &ruleError{r.at, fmt.Errorf("the rule %q: %w", r.title, fmt.Errorf(format, arguments...))}
}

// tidying makes a rule also remove the ops that it leaves without a use. Nothing else is removed, and nothing is
// folded, so that all that happens is what the script says.
func (r *rule) tidying(apply func(*rewrite.Rewriter, *ir.Op) bool) func(*rewrite.Rewriter, *ir.Op) bool {
	return func(rewriter *rewrite.Rewriter, op *ir.Op) bool {
		r.rewriter, r.ruleRoot, r.subject, r.lastRule = rewriter, op, op, r
		defer func() { r.rewriter = nil }()
		operands := op.Operands()
		if !apply(rewriter, op) {
			return false
		}
		if op.Erased() && !op.Unused() {
			return rewriter.Fail(r.errorf("it replaces an op by its own result"))
		}
		removeUnused(operands)
		if err := r.spend(1); err != nil {
			r.limits.exceeded = fmt.Sprintf("the rule %q applies without end; it or another undoes its work", r.title)
			return rewriter.Fail(err)
		}
		return true
	}
}

func removeUnused(values []*ir.Value) {
	for len(values) > 0 {
		op := values[len(values)-1].Def()
		values = values[:len(values)-1]
		if op != nil && !op.Erased() && opspec.IsDead(op) {
			values = append(values, op.Operands()...)
			op.Erase()
		}
	}
}

// applyRules goes through the ops in order, again and again, until no rule applies.
func (r *run) applyRules() error {
	patterns := rewrite.Index(r.rules)
	for isChanged := len(r.rules) > 0; isChanged; {
		isChanged = false
		for _, op := range slices.Collect(r.root.WalkPost()) {
			if op == r.root || op.Erased() {
				continue
			}
			r.thread.Steps++
			applied, err := patterns.Try(r.Trace, op)
			if err != nil {
				return &ruleError{r.lastRule.at, err}
			}
			isChanged = isChanged || applied
		}
	}
	return nil
}
