package project

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
)

// merge makes in one program, now, the change that leads from a second, base, to a third, mine. Mine has the IDs of
// base. Only the ops that the change touches are looked for, so the rest of now may be anything.
type merge struct {
	base, mine, now *match.Index
	find            func(inBase *ir.Node) (*ir.Node, error)
	// unchanged says that now has the ops and the wiring of base.
	unchanged bool
	found     map[ir.ID]*ir.Node
	// placed marks the ops of mine that are new or have moved.
	placed map[ir.ID]bool

	// These are by the IDs of now: ops that are to change or to leave their block, and the ops of mine that are to come
	// before an op, after one, or at the end of a block.
	modified             map[ir.ID]history.Modification
	left                 map[ir.ID]bool
	before, after, atEnd map[ir.ID][]*ir.Node

	// conflict is the first one. The merge goes on with stand-ins, and its result is dropped.
	conflict error
}

func mergeChange(
	base *match.Index, typed *ir.Snapshot, now *match.Index, find func(*ir.Node) (*ir.Node, error), unchanged bool,
) (*ir.Snapshot, error) {
	mine := match.NewIndex(match.Renumber(base.Snapshot, typed))
	m := &merge{base: base, mine: mine, now: now, find: find, unchanged: unchanged}
	m.found, m.placed = map[ir.ID]*ir.Node{base.Root.ID: now.Root}, map[ir.ID]bool{}
	m.modified, m.left = map[ir.ID]history.Modification{}, map[ir.ID]bool{}
	m.before, m.after, m.atEnd = map[ir.ID][]*ir.Node{}, map[ir.ID][]*ir.Node{}, map[ir.ID][]*ir.Node{}
	m.plan(history.Compare(base.Snapshot, mine.Snapshot))
	if m.conflict != nil {
		return nil, m.conflict
	}
	root := m.rebuild(now.Root)
	m.checkUses(root)
	if m.conflict != nil {
		return nil, m.conflict
	}
	return ir.NewSnapshot(root, m.trailer(), m.newOp(mine.MaxOpID()), m.newValue(mine.MaxValueID())), nil
}

func (m *merge) fail(err error) {
	if m.conflict == nil {
		m.conflict = err
	}
}

func (m *merge) clash(what string, op *ir.Node) {
	if !m.unchanged {
		m.fail(&Unplaced{Reason: fmt.Sprintf("it conflicts with an earlier change to %s a %s", what, op.Name())})
	}
}

func (m *merge) newOp(id ir.ID) ir.ID    { return id - m.base.MaxOpID() + m.now.MaxOpID() }
func (m *merge) newValue(id ir.ID) ir.ID { return id - m.base.MaxValueID() + m.now.MaxValueID() }

// op returns what an op of base is now.
func (m *merge) op(id ir.ID) *ir.Node {
	if m.found[id] == nil {
		found, err := m.find(m.base.Op(id))
		if err != nil {
			m.fail(err)
			return m.now.Root
		}
		m.found[id] = found
	}
	return m.found[id]
}

// value returns the ID that a value of base or of mine has now.
func (m *merge) value(id ir.ID) ir.ID {
	if id > m.base.MaxValueID() {
		return m.newValue(id)
	}
	owner, anchor := m.base.Owner(id), m.base.ValueAnchor(id)
	if m.unchanged {
		anchor.Owner.Program = m.now.Fingerprint()
	}
	found, err := m.now.FindValueOf(m.op(owner.ID), anchor)
	if err != nil {
		m.fail(&Unplaced{Reason: fmt.Sprintf("it needs a value of a %s, and none is surely the same", owner.Name())})
	}
	return found
}

func blocksOf(op *ir.Node) []*ir.BlockNode { return slices.Concat(op.Regions...) }

// blockOf returns what a block that an op has in base is now, or nil.
func (m *merge) blockOf(owner, id ir.ID) *ir.BlockNode {
	old, current := blocksOf(m.base.Op(owner)), blocksOf(m.op(owner))
	at := slices.IndexFunc(old, func(block *ir.BlockNode) bool { return block.ID == id })
	if at < 0 || len(old) != len(current) {
		m.clash("the blocks of", m.base.Op(owner))
		return &ir.BlockNode{}
	}
	return current[at]
}

// successors returns the IDs that the successors of an op of mine have now.
func (m *merge) successors(op *ir.Node) []ir.ID {
	return ir.Map(op.Successors, func(id ir.ID) ir.ID {
		if id > m.base.MaxValueID() {
			return m.newValue(id)
		}
		return m.blockOf(m.mine.Parent(op).ID, id).ID
	})
}

func (m *merge) plan(diff *history.Diff) {
	for _, op := range slices.Concat(diff.Added, diff.Moved, diff.Carried) {
		m.placed[op.ID] = true
	}
	for _, op := range slices.Concat(diff.Removed, diff.Moved, diff.Carried) {
		m.left[m.op(op.ID).ID] = true
	}
	for _, op := range diff.Removed {
		m.checkRemoval(op)
	}
	for op := range m.mine.Root.Walk() {
		old := m.base.Op(op.ID)
		if old == nil {
			continue
		}
		if differs(old, op) {
			m.modified[m.op(op.ID).ID] = history.Modification{Before: old, After: op}
		}
		for _, block := range blocksOf(op) {
			if block.ID <= m.base.MaxValueID() {
				m.planBlock(op, block)
			}
		}
	}
}

// differs leaves aside the ops inside.
func differs(a, b *ir.Node) bool {
	sameBlock := func(a, b *ir.BlockNode) bool { return a.ID == b.ID && slices.Equal(a.Args, b.Args) }
	sameRegion := func(a, b []*ir.BlockNode) bool { return slices.EqualFunc(a, b, sameBlock) }
	sameUses := slices.Equal(a.Operands, b.Operands) && slices.Equal(a.Successors, b.Successors)
	sameValues := slices.Equal(a.Results, b.Results) && slices.EqualFunc(a.Regions, b.Regions, sameRegion)
	return !sameUses || !sameValues || a.Loc.Attr != b.Loc.Attr || !slices.Equal(a.Attrs, b.Attrs)
}

// checkRemoval keeps an earlier change from going unseen with the op that it was made in.
func (m *merge) checkRemoval(old *ir.Node) {
	current := m.op(old.ID)
	isImplied := old.Def.Has(ir.Terminator) // the text may leave its attributes out
	if !isImplied && !slices.Equal(old.Attrs, current.Attrs) {
		m.clash("the attributes of", old)
	}
	if len(slices.Collect(old.Children())) != len(slices.Collect(current.Children())) {
		m.clash("the ops inside", old)
	}
	sameSource := func(was, is ir.ID) bool {
		producer := m.now.Owner(is)
		return producer != nil && producer.Name() == m.base.Owner(was).Name()
	}
	if !slices.EqualFunc(old.Operands, current.Operands, sameSource) {
		m.clash("the operands of", old)
	}
}

// planBlock ties each run of new or moved ops to the op that follows it, or else to the one before it.
func (m *merge) planBlock(owner *ir.Node, block *ir.BlockNode) {
	var run []*ir.Node
	var previous *ir.Node
	for _, op := range block.Ops {
		if m.placed[op.ID] {
			run = append(run, op)
			continue
		}
		if run != nil {
			m.before[m.op(op.ID).ID] = run
		}
		run, previous = nil, op
	}
	switch {
	case run == nil:
	case previous != nil:
		m.after[m.op(previous.ID).ID] = run
	default:
		m.atEnd[m.blockOf(owner.ID, block.ID).ID] = run
	}
}

func (m *merge) checkUses(root *ir.Node) {
	defined := map[ir.ID]bool{}
	for op := range root.Walk() {
		for _, value := range match.Values(op) {
			defined[value.ID] = true
		}
	}
	for op := range root.Walk() {
		if slices.ContainsFunc(op.Operands, func(id ir.ID) bool { return !defined[id] }) {
			m.fail(&Unplaced{Reason: fmt.Sprintf("it removes a value that a %s now uses", op.Name())})
		}
	}
}

// trailer takes the resources that the user added or changed.
func (m *merge) trailer() *ir.Trailer {
	trailer := &ir.Trailer{Source: m.now.Source()}
	if m.now.Trailer != nil {
		trailer.Resources = slices.Clone(m.now.Trailer.Resources)
		trailer.Dumped, trailer.Notation = m.now.Trailer.Dumped, m.now.Trailer.Notation
		trailer.Model = m.now.Trailer.Model
	}
	for _, resource := range m.mine.Trailer.Resources {
		if slices.Contains(m.base.Trailer.Resources, resource) {
			continue
		}
		trailer.Resources = slices.DeleteFunc(trailer.Resources, func(other ir.Resource) bool {
			return other.Section == resource.Section && other.Group == resource.Group && other.Key == resource.Key
		})
		trailer.Resources = append(trailer.Resources, resource)
	}
	return trailer
}
