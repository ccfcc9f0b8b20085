package scene

import (
	"cmp"
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/layout"
	"github.com/passlens/passlens/web/scene/display"
)

// labelRoom is that of the label of a branch or of an edge of memory.
const labelRoom = 120

// emitter writes arranged items and wires into a picture.
type emitter struct {
	*model
	picture *display.Picture
	places  map[itemKey]layout.Place
	texts   map[string]display.Text
	types   map[*ir.Type]display.Text
	details detailer
	roles   map[*ir.OpDef]string
	colors  []string // by box
	// hiddenColors counts the ops of each colour that the parts of an overview hide.
	hiddenColors map[string]int
}

func (m *model) emit() (*display.Picture, map[itemKey]layout.Place) {
	boxes, points := 0, 0
	m.root.walk(func(it *item) { boxes += 1 + len(it.chips) })
	for _, w := range m.wires {
		for _, l := range w.legs {
			points += len(l.in.inner.layout.Courses[l.span]) + 1
		}
	}
	picture := &display.Picture{Width: float32(m.root.width), Height: float32(m.root.height), Texts: []string{""},
		Boxes: make([]display.Box, 0, boxes), Edges: make([]display.Edge, 0, len(m.wires)), Points: make([]display.Point, 0, points)}
	e := &emitter{model: m, picture: picture, places: make(map[itemKey]layout.Place, boxes), colors: make([]string, 0, boxes),
		roles: map[*ir.OpDef]string{}, hiddenColors: map[string]int{},
		texts: map[string]display.Text{"": 0}, types: map[*ir.Type]display.Text{nil: 0},
		details: detailer{survey: m.Survey, values: map[ir.NamedAttr]string{}}}
	e.addItem(m.root, -1, "")
	labelled := make([]bool, len(m.sources))
	for i := range m.wires {
		w := &m.wires[i]
		if w.unseen {
			continue
		}
		label := w.kind == display.Data && !labelled[w.value]
		e.addWire(w, label)
		labelled[w.value] = labelled[w.value] || label
	}
	e.addAliases()
	e.addLegend()
	picture.HasBlocks, picture.IsOverview = m.hasBlocks, m.isOverview
	return picture, e.places
}

func (e *emitter) text(text string) display.Text {
	index, known := e.texts[text]
	if !known {
		index = display.Text(len(e.picture.Texts))
		e.texts[text], e.picture.Texts = index, append(e.picture.Texts, text)
	}
	return index
}

func rect(x, y, width, height float64) display.Rect {
	return display.Rect{X: float32(x), Y: float32(y), W: float32(width), H: float32(height)}
}

// addItem also makes the item's place absolute.
func (e *emitter) addItem(it *item, parent int32, inherited string) {
	if it.parent != nil {
		it.place.X, it.place.Y = it.place.X+it.parent.place.X, it.place.Y+it.parent.place.Y
	}
	// Items of one row have one Y, and it tells the rows of different regions apart as well.
	e.places[it.itemKey] = layout.Place{Point: it.place, Row: int(it.place.Y + it.raised())}
	raised := it.raised()
	color, passedOn := e.colorOf(it.node, inherited)
	if e.ColorBy == ColorBySharding {
		color = e.shardingClass(it)
	}
	if it.hides != nil {
		color = cmp.Or(color, e.colorOfHidden(it, passedOn))
	}
	e.addBox(it, display.Box{Rect: rect(it.place.X, it.place.Y+raised, it.width, it.height-raised), Parent: parent,
		Kind: it.kind, Variant: it.variant, Title: e.text(it.title), Subtitle: e.text(it.subtitle)}, color)
	for _, c := range it.chips {
		x := it.place.X + it.width/2 + it.ports[c.port] - c.width()/2
		e.addBox(c.constant, display.Box{Rect: rect(x, it.place.Y, c.width(), chipHeight), Parent: it.box, Kind: display.Chip, Title: e.text(c.text)}, "")
	}
	for _, child := range it.children {
		e.addItem(child, it.box, passedOn)
	}
}

func (e *emitter) addBox(it *item, box display.Box, color string) {
	index := int32(len(e.picture.Boxes))
	box.Op, box.Value, box.Mark = uint32(cmp.Or(it.owner, it.op)), uint32(it.value), it.mark
	box.Gives = it.outputs > 0 && it.variant != display.Part && (it.node == nil || len(it.node.Successors) == 0)
	if it.variant == display.Hole {
		box.Variant = display.Hole
	}
	if it.node != nil && box.Kind != display.Chip && box.Kind != display.Line {
		box.Detail = e.text(e.details.describe(it.node, e.ownText(it.node)))
	}
	if it.node != nil && e.functions[callee(it.node)] != nil {
		box.Callee = uint32(e.functions[callee(it.node)].ID)
	}
	if box.Kind != display.Chip || it.dropped {
		it.box, it.hasBox = index, true
	}
	if it.hides != nil || it.variant == display.Part {
		box.Change = uint32(it.within.first)
	}
	e.picture.Boxes, e.colors = append(e.picture.Boxes, box), append(e.colors, color)
}

// addAliases leads from the ops that have no box to those that stand for them.
func (e *emitter) addAliases() {
	for op, it := range e.itemOf {
		if it != nil && it.hasBox && it.op != ir.ID(op) {
			e.picture.AddAlias(uint32(op), it.box)
		}
	}
}

func (e *emitter) addWire(w *wire, labelled bool) {
	points := e.picture.Points
	start := len(points)
	for _, l := range w.legs {
		in := l.in.inner
		for _, p := range in.layout.Courses[l.span] {
			next := display.Point{X: float32(l.in.place.X + in.origin.X + p.X), Y: float32(l.in.place.Y + in.origin.Y + p.Y)}
			if n := len(points); n >= start+2 && points[n-1].X == next.X && points[n-2].X == next.X &&
				(points[n-2].Y <= points[n-1].Y) == (points[n-1].Y <= next.Y) {
				points = points[:n-1]
			}
			points = append(points, next)
		}
	}
	points[start].Y -= float32(w.item.labelHeight())
	// The layout ends an edge at the top of the chips; it goes on between them to the op.
	if last, top := points[len(points)-1], e.picture.Boxes[w.to.box].Y; last.Y < top {
		points = append(points, display.Point{X: last.X, Y: top})
	}
	label, known := e.types[w.typ]
	if !known {
		label = e.text(e.typeLabel(w.typ))
		e.types[w.typ] = label
	}
	if labelled && e.Shardings {
		label = e.text(e.typeLabel(w.typ) + "\n" + e.shardingLabel(w.value, w.typ))
	}
	room := max(w.item.width+16, w.item.labelWidth)
	if w.item.outputs > 1 {
		room = math.Abs(w.item.outputPort(1)-w.item.outputPort(0)) - 6
	}
	if w.label != "" {
		label, labelled, room = e.text(w.label), true, labelRoom
	}
	value := w.value
	if w.bundled > 0 && w.item.givesMany {
		value = 0
	}
	labelled = labelled && !w.isMute
	e.picture.Points = points
	e.picture.Edges = append(e.picture.Edges, display.Edge{From: w.item.box, To: w.to.box, Start: uint32(start), End: uint32(len(points)),
		Value: uint32(value), Label: label, Kind: w.kind, Labelled: labelled && room > 24, LabelRoom: uint16(min(max(room, 0), 400))})
}
