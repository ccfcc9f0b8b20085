package scene

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

func (m *model) markChanges(diff *history.Diff) {
	if diff == nil {
		return
	}
	mark := func(nodes []*ir.Node, mark display.Mark) {
		for _, node := range nodes {
			m.marks[node.ID] |= mark
		}
	}
	mark(diff.Added, display.Added)
	mark(diff.Removed, display.Removed)
	mark(diff.Moved, display.Moved)
	for _, change := range diff.Modified {
		m.marks[change.After.ID] |= display.Modified
	}
}

// addGhosts puts the removed ops back, with the edges that they had.
func (m *model) addGhosts(change Change) {
	if len(change.Diff.Removed) == 0 {
		return
	}
	m.haunt(nil, change.Before.Root, change.Before.Root)
	for _, modified := range change.Diff.Modified {
		if user := m.itemOf[modified.After.ID]; user != nil && user.node == modified.After && user.kind != display.Line {
			for port, value := range modified.Before.Operands {
				m.uses = append(m.uses, use{user: user, value: value, kind: formerUse, port: int32(port)})
			}
		}
	}
}

// haunt walks the earlier snapshot. home is the item of the nearest enclosing op that is still there.
func (m *model) haunt(home *item, parent, node *ir.Node) {
	removed := func(node *ir.Node) bool { return m.marks[node.ID]&display.Removed != 0 }
	if op := m.wrapped(node); op != nil && !removed(op) {
		return // only the wrapping can have gone, and that was not drawn
	}
	around := home
	if removed(node) {
		home = m.homeOfGhost(node, around)
	}
	switch heir := m.standIn(node); {
	case heir != nil && (node.Def.Has(ir.ImplicitBody) || m.wrapped(node) != nil):
		for inner := range node.Children() {
			m.itemOf[inner.ID] = cmp.Or(m.itemOf[inner.ID], heir)
		}
		return
	case heir != nil:
		if len(node.Regions) > 0 && heir.node != nil && len(heir.node.Regions) > 0 {
			around = heir
		}
	case !removed(node):
		if it := m.itemOf[node.ID]; it == nil || it.isOpen() || it.kind == display.Folded || it.kind == display.Line {
			around = it
		}
	case home == nil:
	case isImplicitEnd(parent, node):
		m.itemOf[node.ID] = home
	case !home.isOpen() || home.listsOps || home.listsBlocks || !m.hasRoomForGhost(node):
		m.itemOf[node.ID] = home
		home.noteWithin(node.ID, display.Removed)
	default:
		ghost := m.addBox(home, node)
		if ghost.ghost = true; ghost.node != node {
			return
		}
		if m.isAllRemoved(node) {
			for child := range node.Children() {
				m.hide(ghost, child)
			}
			return
		}
	}
	for _, region := range node.Regions {
		for _, block := range region {
			inner := around
			if holder := m.sources[block.ID].item; holder != nil {
				inner = holder
			}
			for _, child := range block.Ops {
				m.haunt(inner, node, child)
			}
		}
	}
}

func (m *model) isAllRemoved(node *ir.Node) bool {
	for inner := range node.Walk() {
		if m.marks[inner.ID]&display.Removed == 0 {
			return false
		}
	}
	return true
}

// hasRoomForGhost counts the ghost, if so.
func (m *model) hasRoomForGhost(node *ir.Node) bool {
	m.ghosts++
	return m.MostOps == 0 || m.ghosts <= m.MostOps/2 || !m.isOverview && m.ghosts <= m.MostOps || node.ID == ir.ID(m.Reveal)
}

// tally counts the changes that an item hides, and names the first.
type tally struct {
	first  ir.ID
	counts [4]int
}

func (it *item) noteWithin(op ir.ID, mark display.Mark) {
	if mark == 0 || it.mark&(display.Added|display.Removed) != 0 {
		return
	}
	it.mark |= display.Within
	// Removed ops are noted last, and only their IDs tell where they stood.
	if it.within.first == 0 || mark == display.Removed && op < it.within.first {
		it.within.first = op
	}
	it.within.counts[bits.TrailingZeros8(uint8(mark))]++
}

func (t tally) String() (text string) {
	for i, count := range t.counts {
		if count > 0 {
			text += "  " + display.Mark(1<<i).Sign() + display.Number(count)
		}
	}
	return text
}

// keepChanges drops the items that are not marked, are no neighbours of one that is, and hold neither.
func (m *model) keepChanges() {
	kept := map[*item]bool{m.root: true}
	keep := func(it *item) {
		for ; !kept[it]; it = it.parent {
			kept[it] = true
		}
	}
	changed := func(it *item) bool {
		return it.mark != 0 || slices.ContainsFunc(it.chips, func(c chip) bool { return c.constant.mark != 0 })
	}
	m.root.walk(func(it *item) {
		if changed(it) {
			keep(it)
		}
	})
	for _, w := range m.wires {
		if changed(w.item) || changed(w.to) {
			keep(w.item)
			keep(w.to)
		}
	}
	m.root.walk(func(it *item) { it.dropped = !kept[it] })
	m.sweepDropped()
}

func (it *item) walk(visit func(*item)) {
	visit(it)
	for _, child := range it.children {
		child.walk(visit)
	}
}

func (m *model) sweepDropped() {
	m.wires = slices.DeleteFunc(m.wires, func(w wire) bool { return w.item.dropped || w.to.dropped })
	m.root.walk(func(it *item) {
		it.children = slices.DeleteFunc(it.children, func(child *item) bool { return child.dropped })
	})
}
