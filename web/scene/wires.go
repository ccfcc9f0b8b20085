package scene

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/layout"
	"github.com/passlens/passlens/web/scene/display"
)

// maxChips is the most constants that sit on one op; further ones get edges.
const maxChips = 6

// connect turns the uses into wires and chips, and gives each its port.
func (m *model) connect() {
	type pair struct {
		user  *item
		value ir.ID
	}
	seen, copies, bundles := map[pair]bool{}, map[ir.ID]*source{}, map[bundleKey]int{}
	var constants []*item
	for _, u := range m.uses {
		from := m.nearSource(u, copies)
		if !m.needsWire(u, from) || u.kind == hiddenUse && !u.user.takesMany && seen[pair{u.user, u.value}] {
			continue
		}
		if u.kind == hiddenUse && !u.user.takesMany {
			seen[pair{u.user, u.value}] = true
		}
		w := m.wireOf(u, from)
		if w.kind == display.Data && m.isChip(w.item, w.to) {
			w.to.chips = append(w.to.chips, chip{w.item, w.toPort, m.chipText(w.item.node)})
			constants = append(constants, w.item)
			continue
		}
		if w.item.ghost || w.to.ghost {
			w.kind = display.Ghost
		}
		if w.to.takesMany || u.kind == successorUse && w.item.givesMany {
			m.bundle(w, bundles)
		} else {
			m.wires = append(m.wires, w)
		}
	}
	m.dropImpliedOrder(bundles)
	// A constant needs no box of its own unless a wire leaves it.
	for _, constant := range constants {
		constant.dropped = true
	}
	for _, w := range m.wires {
		w.item.dropped = false
	}
	m.sweepDropped()
}

func (m *model) needsWire(u use, from *source) bool {
	switch {
	case from.item == nil, from.port == controlPort && m.HideControl:
		return false
	case u.kind == hiddenUse:
		return from.item != u.user && (from.constant == nil || !u.user.takesMany)
	case u.kind == successorUse:
		return from.item != u.user || !u.user.takesMany
	}
	return u.kind != formerUse || from.item.ghost
}

// wireOf takes the ports that a use needs.
func (m *model) wireOf(u use, from *source) wire {
	if u.kind == successorUse {
		return m.branchWire(u, from.item)
	}
	if from.port == unassignedPort {
		from.port = from.item.outputs
		from.item.outputs++
	}
	w := wire{source: *from, to: u.user, toPort: u.user.inputs, value: u.value, bundled: int(u.more)}
	switch {
	case from.port == controlPort:
		w.toPort, w.kind = controlPort, display.Control
	case u.user.takesMany:
		w.toPort, u.user.inputs = 0, 1
	case u.kind == formerUse && int(u.port) < u.user.inputs && !m.isChip(from.item, u.user):
		w.toPort = int(u.port)
	default:
		u.user.inputs++
	}
	if from.item.givesMany && from.port == 0 {
		from.item.outputs = 1
	}
	return w
}

func (m *model) branchWire(u use, block *item) wire {
	w := wire{source: source{item: u.user, port: u.user.outputs}, to: block, toPort: middlePort, value: u.value}
	if u.user.givesMany {
		w.port, w.kind, u.user.outputs = 0, display.Branch, 1
		return w
	}
	u.user.outputs++
	w.kind, w.label = display.Branch, SuccessorLabel(u.branch, int(u.port))
	if m.backEdges[[2]ir.ID{u.branch.ID, u.value}] {
		w.kind, w.label = display.Back, strings.TrimPrefix(w.label+", back", ", ")
	}
	return w
}

func (m *model) isChip(from, user *item) bool {
	if user.takesMany {
		return false
	}
	if from.variant == display.Hole && from.kind == display.Plain && user != m.root {
		return true
	}
	return !m.SplitConstants && from.kind == display.Plain && from.outputs == 1 && len(from.node.Operands) == 0 &&
		isConstant(from.node) && user != m.root && len(user.chips) < maxChips
}

// interior is the graph inside an open item, less its children.
type interior struct {
	// gates are the points on the border at which values come in and go out. They follow the children as nodes.
	gates  []gate
	gateOf map[gate]int
	spans  []span
	layout *layout.Result
	origin layout.Point // of the layout, in the item
}

type gate struct {
	value, orders ir.ID
	pin           layout.Pin
}

// gate is shared by the wires of one value, or of one port for many.
func (w *wire) gate(pin layout.Pin) gate {
	if w.item.givesMany && w.port == 0 {
		return gate{orders: w.item.op, value: w.item.op, pin: pin}
	}
	return gate{w.value, w.orders, pin}
}

// terminal is an end of a span: a child's port, a gate of an open child, or, if item is nil, a gate of the interior itself.
type terminal struct {
	item   *item
	port   int
	isGate bool
}

type span struct{ from, to terminal }

// leg names a span.
type leg struct {
	in   *item
	span int
}

func (it *item) interior() *interior {
	if it.inner == nil {
		it.inner = &interior{gateOf: map[gate]int{}}
	}
	return it.inner
}

func (in *interior) gate(g gate) int {
	index, exists := in.gateOf[g]
	if !exists {
		index = len(in.gates)
		in.gateOf[g], in.gates = index, append(in.gates, g)
	}
	return index
}

func (it *item) addSpan(from, to terminal) leg {
	in := it.interior()
	in.spans = append(in.spans, span{from, to})
	return leg{it, len(in.spans) - 1}
}

// lift cuts each wire into legs: out of the items that hold only its source, across the one that holds both ends, and
// into those that hold only its target.
func (m *model) lift() {
	m.wires = slices.DeleteFunc(m.wires, func(w wire) bool { return w.item == m.root || w.to == m.root })
	legs := make([]leg, 0, len(m.wires))
	var descent []leg
	for i := range m.wires {
		w, start := &m.wires[i], len(legs)
		from, to := terminal{item: w.item, port: w.port}, terminal{item: w.to, port: w.toPort}
		for descent = descent[:0]; from.item.parent != to.item.parent; {
			if holder := from.item.parent; from.item.depth >= to.item.depth {
				exit := holder.interior().gate(w.gate(layout.Bottom))
				legs, from = append(legs, holder.addSpan(from, terminal{port: exit})), terminal{holder, exit, true}
			} else {
				holder = to.item.parent
				entry := holder.interior().gate(w.gate(layout.Top))
				descent, to = append(descent, holder.addSpan(terminal{port: entry}, to)), terminal{holder, entry, true}
			}
		}
		slices.Reverse(descent)
		legs = append(append(legs, from.item.parent.addSpan(from, to)), descent...)
		w.legs = legs[start:]
	}
}
