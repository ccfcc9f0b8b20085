package scene

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/layout"
	"github.com/passlens/passlens/web/scene/display"
)

// Sizes at zoom 1.
const (
	opHeight, argumentHeight, chipHeight = 38, 22, 15
	lineHeight, widestPort               = 18, 120
	minOpWidth, portWidth, padding       = 84, 14, 18
	minPartWidth                         = 180
)

type arranger struct {
	*Builder
	layouts map[uint64]*layout.Result
}

// arrange gives an item its size, and its children their places.
func (a *arranger) arrange(it *item) {
	if !it.isOpen() {
		it.measure()
		return
	}
	if it.listsOps {
		it.stack()
		return
	}
	if it.isFed() {
		it.makeRoomForFeeds()
	}
	in := it.interior()
	graph := layout.Graph{Nodes: make([]layout.Node, len(it.children), len(it.children)+len(in.gates)), Edges: make([]layout.Edge, len(in.spans))}
	for i, child := range it.children {
		a.arrange(child)
		width, height := max(child.width, child.room, child.labelWidth), child.height+child.labelHeight()
		child.index, graph.Nodes[i] = i, layout.Node{Width: width, Height: height, Rank: child.rank}
		if child.kind == display.Argument && child.rank > 0 {
			graph.Nodes[i].Pin = layout.Top
		}
		if place, known := a.places[child.itemKey]; known {
			graph.Nodes[i].Before = &place
		}
		if child.node != nil && child.node.Def.Has(ir.Terminator) && child.outputs == 0 && !child.ghost {
			graph.Nodes[i].Pin = layout.Bottom
		}
	}
	for _, g := range in.gates {
		graph.Nodes = append(graph.Nodes, layout.Node{Pin: g.pin})
	}
	for i, s := range in.spans {
		e := &graph.Edges[i]
		e.From, e.FromPort = it.resolve(s.from, (*item).outputPort)
		e.To, e.ToPort = it.resolve(s.to, (*item).inputPort)
	}
	in.layout = a.layOut(it, graph)
	it.enclose(graph)
}

// enclose gives an item the size that its layout needs, and its children their places.
func (it *item) enclose(graph layout.Graph) {
	in := it.inner
	heading := float64(display.TitleWidth(it.title)*1.12+display.NoteWidth(it.subtitle)) + 60
	_, inputs := it.inputRooms()
	it.width = max(in.layout.Width+2*padding, heading, inputs+portWidth, float64(it.outputs+1)*portWidth)
	it.width = 2 * math.Ceil(it.width/2)
	in.origin = layout.Point{X: math.Round((it.width - in.layout.Width) / 2), Y: display.HeaderHeight + 8}
	isAtTop := func(child *item) bool { return in.layout.Places[child.index].Row == 0 }
	if len(in.gates) > 0 && !slices.ContainsFunc(it.children, isAtTop) {
		in.origin.Y = display.HeaderHeight - 4 // the first gap is padding enough
	}
	in.origin.Y += it.raised()
	it.height = in.origin.Y + in.layout.Height + padding
	for i, child := range it.children {
		at := in.layout.Places[i]
		child.place = layout.Point{X: in.origin.X + at.X + (graph.Nodes[i].Width-child.width)/2, Y: in.origin.Y + at.Y}
	}
	if it.isFed() {
		it.placeFeeds()
	} else if len(it.chips) > 0 {
		it.spaceInputs()
	}
}

// resolve returns the layout node and the port of a terminal of one of the item's spans.
func (it *item) resolve(t terminal, port func(*item, int) float64) (int, float64) {
	switch {
	case t.item == nil:
		return len(it.children) + t.port, 0
	case t.isGate:
		in := t.item.inner
		return t.item.index, in.origin.X + in.layout.Places[len(t.item.children)+t.port].X - t.item.width/2
	}
	return t.item.index, port(t.item, t.port)
}

func (a *arranger) layOut(it *item, graph layout.Graph) *layout.Result {
	if len(graph.Edges) == 0 && (it.node != nil && it.node.Def.Has(ir.SymbolTable) || len(graph.Nodes) > 12 && it.feeds == nil) {
		return layout.Pack(graph.Nodes)
	}
	key := fingerprint(it, graph)
	result := a.recent[key]
	if result == nil {
		result = a.older[key]
	}
	if result == nil {
		result = layout.Arrange(graph)
	}
	a.layouts[key] = result
	return result
}

func fingerprint(it *item, graph layout.Graph) uint64 {
	hash := uint64(len(graph.Nodes))
	mix := func(a, b uint64) {
		for _, word := range [...]uint64{a, b} {
			hash = (hash ^ word) * 0x9e3779b97f4a7c15
			hash ^= hash >> 29
		}
	}
	for _, child := range it.children {
		mix(uint64(child.op), uint64(child.value))
	}
	for _, node := range graph.Nodes {
		mix(math.Float64bits(node.Width)+uint64(node.Pin), uint64(node.Rank)+math.Float64bits(node.Height))
	}
	for _, e := range graph.Edges {
		mix(uint64(e.From), uint64(e.To))
		mix(math.Float64bits(e.FromPort), math.Float64bits(e.ToPort))
	}
	return hash
}

func (it *item) measure() {
	if it.variant == display.Part || it.hides != nil {
		it.subtitle += it.within.String()
	}
	text := float64(max(display.TitleWidth(it.title), display.NoteWidth(it.subtitle)))
	if it.kind == display.Argument {
		it.width, it.height = 2*math.Ceil(text/2)+20, argumentHeight
		return
	}
	if it.kind == display.Folded {
		text += 20
	}
	it.width, it.height = max(text+20, minOpWidth, float64(max(it.inputs, it.outputs)+1)*portWidth), opHeight+it.raised()
	if it.variant == display.Part {
		it.width = max(it.width, minPartWidth)
	}
	if it.outputs > 1 && it.labelWidth > 0 {
		it.width = max(it.width, float64(it.outputs)*min(it.labelWidth+6, widestPort)+portWidth)
	}
	if len(it.chips) > 0 {
		it.spaceInputs()
	}
	it.width = 2 * math.Ceil(it.width/2)
}

// stack puts the lines of a listed block under each other.
func (it *item) stack() {
	const margin, branchRoom = 4, 64
	text := display.LineWidth(it.title)
	for _, line := range it.children {
		text = max(text, display.LineWidth(line.title))
	}
	it.width = 2 * math.Ceil(max(float64(text)+2*margin+24, float64(it.outputs)*branchRoom)/2)
	it.height = display.HeaderHeight
	for _, line := range it.children {
		line.place = layout.Point{X: margin, Y: it.height}
		line.width, line.height = it.width-2*margin, lineHeight
		it.height += lineHeight + 1
	}
	it.height += margin
}
