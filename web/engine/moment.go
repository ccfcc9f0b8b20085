package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// moment is a [protocol.At] looked up: two states of the IR, and what differs.
type moment struct {
	before, after *state
	diff          *history.Diff
	marks         map[ir.ID]protocol.Mark
	fault         *protocol.Fault
	// printed says that the states have the text that a compiler printed.
	printed bool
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
		m := &moment{diff: key.step.Diff(), marks: map[ir.ID]protocol.Mark{}, printed: key.step.Printed != nil}
		before, after := key.step.Before, key.step.After
		if key.rewrite > 0 {
			before, after = key.step.Replay(key.rewrite - 1)
		} else {
			m.fault = faultOfStep(key.step)
		}
		if key.against != nil {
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
		m.markAll()
		return m
	})
}

func (m *moment) markAll() {
	m.mark(protocol.Moved, m.diff.Moved)
	m.mark(protocol.Changed, modified(m.diff))
	m.mark(protocol.Added, m.diff.Added)
	m.mark(protocol.Removed, m.diff.Removed)
}

func modified(diff *history.Diff) []*ir.Node {
	return ir.Map(diff.Modified, func(m history.Modification) *ir.Node { return m.After })
}

func (m *moment) mark(mark protocol.Mark, nodes []*ir.Node) {
	for _, node := range nodes {
		m.marks[node.ID] = mark
	}
}

// node finds an op that the moment has, or has just removed.
func (m *moment) node(id ir.ID) *ir.Node { return cmp.Or(m.after.node(id), m.before.node(id)) }

// inOrder returns the ops that the moment has, and then those that it has removed.
func (m *moment) inOrder() []*ir.Node { return slices.Concat(m.after.index().ops, m.diff.Removed) }

// state is a snapshot with the tables that finding one's way in it takes. Each is made when it is first needed.
type state struct {
	*ir.Snapshot
	index    func() *index
	listing  func() *syntax.Listing
	held     func() *nested.View
	unpacked func() *ir.Snapshot
	name     func(ir.ID) string // of a value or a block
	places   func() []ir.Place  // of the lines of the source
}

// index holds the ops of a snapshot and of the programs embedded in it.
type index struct {
	ops      []*ir.Node // in the order of the text
	nodes    []*ir.Node // by op ID, as are the next two
	parents  []*ir.Node
	embedded []bool
	values   []value // by value ID
}

type value struct {
	ir.Definition
	owner    *ir.Node
	position int
	argument bool
}

type stateKey struct {
	snapshot *ir.Snapshot
	shelf    *nested.Shelf
}

func (e *Engine) state(snapshot *ir.Snapshot) *state {
	key := stateKey{snapshot, e.shelfFor(snapshot)}
	return e.states.get(key, func() *state { return newState(snapshot, key.shelf) })
}

func newState(snapshot *ir.Snapshot, shelf *nested.Shelf) *state {
	held := sync.OnceValue(func() *nested.View { return shelf.View(snapshot) })
	return &state{snapshot,
		sync.OnceValue(func() *index { return newIndex(snapshot, held()) }),
		sync.OnceValue(func() *syntax.Listing { return history.List(snapshot, syntax.Options{AsRead: true}) }),
		held,
		func() *ir.Snapshot { return held().Unpacked },
		shelf.Names(history.Names(snapshot)),
		sync.OnceValue(snapshot.Source().Places)}
}

func newIndex(snapshot *ir.Snapshot, held *nested.View) *index {
	count := held.Unpacked.MaxOpID() + 1
	x := &index{nodes: make([]*ir.Node, count), parents: make([]*ir.Node, count), embedded: make([]bool, count), values: make([]value, held.Unpacked.MaxValueID()+1)}
	var add func(node, parent *ir.Node, embedded bool)
	add = func(node, parent *ir.Node, embedded bool) {
		x.ops, x.nodes[node.ID], x.parents[node.ID], x.embedded[node.ID] = append(x.ops, node), node, parent, embedded
		for i, result := range node.Results {
			x.values[result.ID] = value{result, node, i, false}
		}
		for i, argument := range arguments(node) {
			x.values[argument.ID] = value{argument, node, i, true}
		}
		for child := range node.Children() {
			add(child, node, embedded)
		}
		if program := held.In(node.ID); program != nil && program.Module != nil {
			add(program.Module, node, true)
		}
	}
	add(snapshot.Root, nil, false)
	return x
}

func arguments(node *ir.Node) (all []ir.Definition) {
	for _, region := range node.Regions {
		for _, block := range region {
			all = append(all, block.Args...)
		}
	}
	return all
}

func (s *state) node(id ir.ID) *ir.Node {
	if int(id) >= len(s.index().nodes) {
		return nil
	}
	return s.index().nodes[id]
}

// parents returns the ops around one, the outermost first.
func (s *state) parents(node *ir.Node) (parents []*ir.Node) {
	for parent := s.index().parents[node.ID]; parent != nil; parent = s.index().parents[parent.ID] {
		parents = append(parents, parent)
	}
	slices.Reverse(parents)
	return parents
}
