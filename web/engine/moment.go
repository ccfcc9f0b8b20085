package engine

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/web/protocol"
)

// moment is a [protocol.At] looked up: two states of the IR, and what differs.
type moment struct {
	before, after *state
	diff          *history.Diff
	fault         *protocol.Fault
	// printed says that the states have the text that a compiler printed.
	printed bool
	// wasValid says that the state before can be printed in custom forms.
	wasValid bool
	// across says that the state before is that of another run.
	across bool
	groups []group // nil until they are asked for
}

type momentKey struct {
	step, against *history.Step
	rewrite       int
}

func (e *Engine) moment(at protocol.At) *moment {
	if at.Other > 0 && e.asked.Other != nil {
		return e.momentAcross(at)
	}
	key := momentKey{step: e.step(at.Step), rewrite: at.Rewrite}
	if at.Against != 0 {
		key.against = e.step(at.Against - 1)
	}
	if at.Ours && key.step.Printed != nil {
		key = momentKey{step: e.againstOurs(key.step)}
	}
	if at.Rewrite < 0 || at.Rewrite > key.step.Rewrites {
		refuse("step %d has no rewrite %d", at.Step, at.Rewrite)
	}
	return e.moments.get(key, func() *moment {
		m := &moment{diff: key.step.Diff(), printed: key.step.Printed != nil}
		before, after := key.step.Before, key.step.After
		if key.rewrite > 0 {
			before, after = key.step.Replay(key.rewrite - 1)
		} else {
			m.fault = faultOfStep(key.step)
		}
		m.wasValid = key.rewrite == 0 && e.step(max(at.Step-1, 0)).Err == nil
		if key.against != nil {
			m.wasValid = key.against.Err == nil
			before = key.against.After
			if e.run().AtHand() == nil {
				before = match.Renumber(after, before) // steps that were parsed apart have not been matched
			}
		}
		if before != key.step.Before || after != key.step.After {
			m.diff = history.Compare(before, after)
		}
		e.shelfFor(before, after) // Both need the same.
		m.before, m.after = e.state(before), e.state(after)
		if after.MaxOpID() > history.MaxNamed {
			e.forgetOlder()
		}
		return m
	})
}

// forgetOlder is for a large program, of which only the tables of the moment in view are worth their memory.
func (e *Engine) forgetOlder() {
	e.moments.keep(0)
	e.states.keep(2)
	e.workbenches.keep(1)
	e.thawed.keep(1)
	e.details.keep(1)
}

// markOf says what the moment did to an op.
func (m *moment) markOf(op ir.ID) protocol.Mark {
	isOp := func(node *ir.Node) bool { return node.ID == op }
	switch {
	case slices.ContainsFunc(m.diff.Removed, isOp):
		return protocol.Removed
	case slices.ContainsFunc(m.diff.Added, isOp):
		return protocol.Added
	case slices.ContainsFunc(m.diff.Modified, func(change history.Modification) bool { return isOp(change.After) }):
		return protocol.Changed
	case slices.ContainsFunc(m.diff.Moved, isOp):
		return protocol.Moved
	}
	return ""
}

func modified(diff *history.Diff) []*ir.Node {
	return ir.Map(diff.Modified, func(m history.Modification) *ir.Node { return m.After })
}

// node finds an op that the moment has, or has just removed.
func (m *moment) node(id ir.ID) *ir.Node { return cmp.Or(m.after.node(id), m.before.node(id)) }

// inOrder returns the ops that the moment has, and then those that it has removed.
func (m *moment) inOrder() []*ir.Node { return slices.Concat(m.after.index().ops, m.diff.Removed) }

// nth returns the place of an op in that order, from 1.
func (m *moment) nth(node *ir.Node) int {
	if x := m.after.index(); m.after.node(node.ID) == node {
		return int(x.places[node.ID])
	}
	if at := slices.Index(m.diff.Removed, node); at >= 0 {
		return len(m.after.index().ops) + at + 1
	}
	return 0
}
