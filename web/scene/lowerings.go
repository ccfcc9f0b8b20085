package scene

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/builtin"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

// lowered has the step's lowerings by the removed op, and by each op that it became.
type lowered struct{ byOp, byHeir map[ir.ID]*history.Lowering }

func indexLowerings(lowerings []history.Lowering) lowered {
	x := lowered{map[ir.ID]*history.Lowering{}, map[ir.ID]*history.Lowering{}}
	// An op of several origins goes with the first, which is the outermost.
	for i := range slices.Backward(lowerings) {
		l := &lowerings[i]
		x.byOp[l.Op.ID] = l
		for _, heir := range l.Into {
			x.byHeir[heir.ID] = l
		}
	}
	return x
}

// isGlue picks the ops that say nothing of what a lowering does.
func isGlue(op *ir.Node) bool { return isConstant(op) || op.Name() == builtin.Cast }

// addLowered adds ops, with a frame around each run of several that one op became. The frame is that op's ghost.
func (m *model) addLowered(parent *item, ops []*ir.Node) {
	for len(ops) > 0 {
		l := m.lowered.byHeir[ops[0].ID]
		length, working := m.runOf(l, ops)
		if working > 1 && parent.lowering() != l {
			m.addFrame(parent, l, ops[:length])
		} else {
			for _, op := range ops[:length] {
				m.addOp(parent, op)
			}
		}
		ops = ops[length:]
	}
}

// runOf returns how many ops at the start came from a lowering, but at least one, and how many of those are no glue.
func (m *model) runOf(l *history.Lowering, ops []*ir.Node) (length, working int) {
	length = 1
	for i, op := range ops {
		isOwn := l != nil && m.lowered.byHeir[op.ID] == l
		// New glue may lie inside a run. At its ends, it may as well serve others.
		if i > 0 && isGlue(op) && m.marks[op.ID]&display.Added != 0 {
			continue
		}
		if !isOwn || isGlue(op) || op.Def.Has(ir.Terminator) {
			break
		}
		length, working = i+1, working+1
	}
	return length, working
}

// lowering returns the one that an item or the op around it came from, or nil.
func (it *item) lowering() *history.Lowering {
	for it.from == nil && it.kind == display.Block && it.parent != nil {
		it = it.parent
	}
	return it.from
}

func (m *model) addFrame(parent *item, l *history.Lowering, ops []*ir.Node) {
	id := l.Op.ID
	frame := parent.add(&item{itemKey: itemKey{op: id}, kind: display.Open, mark: display.Removed, from: l})
	frame.title, frame.subtitle = display.Shorten(l.Op.Name(), titleLimit), "became "+countOps(len(l.Into))
	if m.itemOf[id] == nil {
		m.itemOf[id] = frame
	} else {
		frame.value, frame.subtitle = ops[0].ID, "continued"
	}
	m.revealed[id] = m.revealed[id] || slices.ContainsFunc(ops, func(op *ir.Node) bool { return m.revealed[op.ID] })
	if m.isFolded(id, false) {
		m.foldOps(frame, ops)
		return
	}
	for _, op := range ops {
		m.addOp(frame, op)
	}
}

// noteOrigin says on an op what it came from, unless a box around it does.
func (m *model) noteOrigin(it *item) {
	l := m.lowered.byHeir[it.op]
	if it.from = l; l == nil || it.parent.lowering() == l || isGlue(it.node) {
		return
	}
	note := "from "
	if len(l.Into) == 1 || l.Main == it.node && len(it.node.Regions) > 0 {
		note = "was "
	}
	if it.subtitle != "" {
		it.subtitle += " · "
	}
	it.subtitle += note + display.Shorten(l.Op.Name(), subtitleLimit)
}

// standIn lets the op that a removed one became stand for it, unless it has a frame. It returns that op's item, or nil
// if the removed op needs a ghost.
func (m *model) standIn(node *ir.Node) *item {
	l := m.lowered.byOp[cmp.Or(m.wrapped(node), node).ID]
	if l == nil || m.itemOf[l.Main.ID] == nil {
		return nil
	}
	main := m.itemOf[l.Main.ID]
	if m.itemOf[l.Op.ID] == nil {
		m.itemOf[l.Op.ID] = main
		if main.variant == display.Part {
			main.noteWithin(l.Op.ID, display.Removed)
		}
	}
	return main
}
