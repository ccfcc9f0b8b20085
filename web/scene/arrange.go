package scene

import (
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/layout"
	"github.com/passlens/passlens/web/scene/display"
)

// Sizes at zoom 1.
const (
	opHeight, argumentHeight, chipHeight = 38, 22, 15
	minOpWidth, portWidth, padding       = 84, 14, 18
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
	in := it.interior()
	graph := layout.Graph{Nodes: make([]layout.Node, len(it.children), len(it.children)+len(in.gates)), Edges: make([]layout.Edge, len(in.spans))}
	for i, child := range it.children {
		a.arrange(child)
		child.index, graph.Nodes[i] = i, layout.Node{Width: child.width, Height: child.height}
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
	heading := float64(display.TitleWidth(it.title)*1.08+display.NoteWidth(it.subtitle)) + 56
	it.width = math.Ceil(max(in.layout.Width+2*padding, heading, float64(max(it.inputs, it.outputs)+1)*portWidth))
	in.origin = layout.Point{X: math.Round((it.width - in.layout.Width) / 2), Y: display.HeaderHeight + 8}
	if len(in.gates) > 0 && in.layout.Places[len(it.children)].Y == 0 {
		in.origin.Y = display.HeaderHeight - 4 // the first gap is padding enough
	}
	it.height = in.origin.Y + in.layout.Height + padding
	for i, child := range it.children {
		child.place = layout.Point{X: in.origin.X + in.layout.Places[i].X, Y: in.origin.Y + in.layout.Places[i].Y}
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
	if len(graph.Edges) == 0 && (it.node != nil && it.node.Def.Has(ir.SymbolTable) || len(graph.Nodes) > 12) {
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
		mix(math.Float64bits(node.Width)+uint64(node.Pin), math.Float64bits(node.Height))
	}
	for _, e := range graph.Edges {
		mix(uint64(e.From), uint64(e.To))
		mix(math.Float64bits(e.FromPort), math.Float64bits(e.ToPort))
	}
	return hash
}

func (it *item) measure() {
	text := float64(max(display.TitleWidth(it.title), display.NoteWidth(it.subtitle)))
	if it.kind == display.Argument {
		it.width, it.height = 2*math.Ceil(text/2)+20, argumentHeight
		return
	}
	if it.kind == display.Folded {
		text += 20
	}
	it.width, it.height = max(text+20, minOpWidth, float64(max(it.inputs, it.outputs)+1)*portWidth), opHeight
	if len(it.chips) > 0 {
		it.height += chipHeight + 2
		it.spaceInputs()
	}
	it.width = 2 * math.Ceil(it.width/2)
}

// spaceInputs gives each chip the room that its text needs, and shares the rest evenly.
func (it *item) spaceInputs() {
	it.ports = make([]float64, it.inputs)
	total := 0.0
	for _, c := range it.chips {
		it.ports[c.port] = c.width() + 2 - portWidth
	}
	for i := range it.ports {
		it.ports[i] += portWidth
		total += it.ports[i]
	}
	it.width = max(it.width, total+2*controlInset)
	spare := (it.width - total - 2*controlInset) / float64(it.inputs)
	left := controlInset - it.width/2
	for i, room := range it.ports {
		it.ports[i], left = math.Round(left+(room+spare)/2), left+room+spare
	}
}

func (c chip) width() float64 { return math.Ceil(float64(display.NoteWidth(c.text))) + 10 }

// controlInset is how far the control port lies from an item's right corner, unless it is the only port.
const controlInset = 7

func (it *item) inputPort(port int) float64 {
	if it.ports != nil && port != controlPort {
		return it.ports[port]
	}
	return evenPort(it.width, port, it.inputs)
}

func (it *item) outputPort(port int) float64 {
	if it.kind != display.Open || port == controlPort || len(it.children) == 0 {
		return evenPort(it.width, port, it.outputs)
	}
	// Results leave under the operands of the terminator that gives them.
	for i := len(it.children) - 1; i >= 0; i-- {
		if last := it.children[i]; !last.ghost {
			if last.inputs != it.outputs {
				break
			}
			return last.place.X + last.width/2 + last.inputPort(port) - it.width/2
		}
	}
	return evenPort(it.width, port, it.outputs)
}

func evenPort(width float64, port, count int) float64 {
	switch {
	case count == 0:
		return 0
	case port == controlPort:
		return width/2 - controlInset
	}
	return math.Round((float64(port) - float64(count-1)/2) * min((width-portWidth)/float64(count), 120))
}
