package scene

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

// In an overview, an op with more than manyPorts operands or results has one port for them all. In any picture that
// has a limit, so has one with more than tooManyPorts.
const manyPorts, tooManyPorts = 32, 1000

func (m *model) areMany(ports int) bool {
	return ports > manyPorts && m.isOverview || ports > tooManyPorts && m.MostOps > 0
}

// bundleKey names the one wire that stands for all from a port to an item that takes many.
type bundleKey struct {
	from, to *item
	port     int
	isBranch bool
}

// bundle adds a wire, or counts it in the one that is there.
func (m *model) bundle(w wire, bundles map[bundleKey]int) {
	key := bundleKey{w.item, w.to, w.port, w.kind == display.Branch || w.kind == display.Back}
	if at, exists := bundles[key]; exists {
		m.wires[at].bundled += 1 + w.bundled
		return
	}
	bundles[key] = len(m.wires)
	m.wires = append(m.wires, w)
}

// dropImpliedOrder leaves out the control edges between two parts that data joins as well.
func (m *model) dropImpliedOrder(bundles map[bundleKey]int) {
	m.wires = slices.DeleteFunc(m.wires, func(w wire) bool {
		_, hasData := bundles[bundleKey{from: w.item, to: w.to}]
		return hasData && w.kind == display.Control && w.item.variant == display.Part
	})
}

// labelBundles lets a wire from a shared port say something only if no other leaves there.
func (m *model) labelBundles() {
	leaving := map[*item]int{}
	for _, w := range m.wires {
		if w.item.givesMany && w.kind != display.Control && !w.unseen {
			leaving[w.item]++
		}
	}
	for i := range m.wires {
		switch w := &m.wires[i]; {
		case leaving[w.item] > 1:
			w.label, w.isMute = "", true
		case w.bundled > 0 && w.kind != display.Control && w.item.givesMany:
			w.label = counted(w.bundled+1, "edge")
		}
	}
}

// nearSource returns where a use takes its value from. For an op in view, a constant or an argument that lies in a
// folded part gets a box of its own nearby.
func (m *model) nearSource(u use, copies map[ir.ID]*source) *source {
	from := &m.sources[u.value]
	isCopied := from.constant != nil && from.port != controlPort || from.item != nil && from.item.arguments != nil
	if !isCopied || u.kind != operandUse || u.user.takesMany || u.user == m.root {
		return from
	}
	if copies[u.value] != nil {
		return copies[u.value]
	}
	var near *item
	if arguments := from.item.arguments; arguments != nil {
		i := slices.IndexFunc(arguments.block.Args, func(argument ir.Definition) bool { return argument.ID == u.value })
		near = m.addArgument(u.user.parent, *arguments, i)
	} else {
		near = u.user.parent.add(&item{itemKey: itemKey{op: from.constant.ID}, node: from.constant, outputs: 1})
		near.title, near.subtitle = m.captions(from.constant)
		near.variant, near.mark = cmp.Or(variantOf(from.constant, near.subtitle), display.Constant), m.marks[near.op]
	}
	copies[u.value] = &source{item: near, typ: from.typ}
	return copies[u.value]
}
