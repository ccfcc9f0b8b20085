package ui

import (
	"slices"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// graph is the state of the Graph tab.
type graph struct {
	look   protocol.Look
	folded map[protocol.ID]bool
	reveal protocol.ID
	// still is set if the user prefers reduced motion.
	still bool

	// epoch counts the times that IDs have lost their meaning.
	epoch    int
	asked    string
	revision int
	waiting  bool
	picture  *display.Picture
	shown    protocol.At
	// anchor is the op that holds still when the next picture comes, and seek says that the view then goes to the selection.
	anchor protocol.ID
	seek   bool

	view    display.View
	minimap *display.Minimap
	// steering says that the pointer went down on the minimap.
	steering bool
	motion   *motion
	hover    display.Hit
	// overPort says that a drag from here would pick up a wire.
	overPort bool
	wire     *wire
	list     display.List
	// framed says that a frame has been asked for.
	framed bool
}

// motion is an animation from an earlier view, and if before is set, from an earlier picture.
type motion struct {
	before  *display.Picture
	from    display.View
	started float64
}

const motionMilliseconds = 280

var nothing = display.Hit{Box: -1, Edge: -1}

// forget drops what belongs to a document.
func (gr *graph) forget() {
	*gr = graph{epoch: gr.epoch + 1, look: gr.look, still: gr.still, view: gr.view, framed: gr.framed, hover: nothing}
}

func (a *App) drawing() protocol.Drawing {
	return protocol.Drawing{At: a.view.At, Look: a.graph.look, Folded: a.graph.folded, Reveal: a.graph.reveal,
		Chip: a.run.settings.Chip}
}

func (a *App) syncGraph() {
	gr := &a.graph
	if a.tab != graphTab || !a.reached() {
		return
	}
	if gr.picture == nil && gr.asked == "" {
		gr.reveal, gr.seek = a.view.Op, a.view.Op != 0
	}
	asked, revision := string(encode(a.drawing())), a.revision
	if asked == gr.asked && revision == gr.revision {
		return
	}
	gr.asked, gr.revision, gr.waiting = asked, revision, true
	epoch := gr.epoch
	exchange(a, protocol.Draw, a.drawing(), nil, func(r result[none]) {
		if epoch != gr.epoch {
			return
		}
		gr.waiting = gr.waiting && (asked != gr.asked || revision != gr.revision)
		if r.fault != nil {
			if !a.view.Ours { // the banner tells of that
				a.warn(r.fault.Message)
			}
		} else if picture, err := display.Decode(r.bytes); err != nil {
			a.warn(err.Error())
		} else {
			a.showPicture(picture)
		}
	})
}

func (a *App) showPicture(picture *display.Picture) {
	gr := &a.graph
	before, from := gr.picture, gr.view
	gr.picture, gr.hover, gr.wire, gr.minimap = picture, nothing, nil, nil
	if before == nil {
		gr.view = picture.Opening(from.Width, from.Height)
	} else {
		gr.view = picture.Follow(before, from, choose(gr.anchor != 0, gr.anchor, a.view.Op))
	}
	if gr.anchor == 0 && picture.Find(a.view.Op) < 0 {
		gr.view = overPicture(gr.view, picture)
		if before == nil || gr.shown != a.view.At {
			gr.view = atChanges(gr.view, picture)
		}
	}
	gr.shown = a.view.At
	if box := picture.Find(a.view.Op); box >= 0 && gr.seek {
		gr.view = gr.view.Reveal(picture.Boxes[box].Rect)
	}
	if before != nil && !gr.still {
		gr.motion = &motion{before: before, from: from}
	}
	gr.anchor, gr.seek = 0, gr.seek && gr.waiting
	a.repaint()
}

// inView says whether the top of a box, where its title is, is on the screen.
func inView(v display.View, box display.Rect) bool {
	r := v.ToScreen(box)
	return r.Y >= 0 && float64(r.Y)+display.HeaderHeight*v.Zoom <= v.Height && r.X+r.W > 0 && float64(r.X) < v.Width
}

// atChanges moves a view to the first change of a step, if it shows none.
func atChanges(v display.View, picture *display.Picture) display.View {
	changes := picture.Changes()
	if v.Width == 0 || len(changes) == 0 || slices.ContainsFunc(changes, func(box int) bool { return inView(v, picture.Boxes[box].Rect) }) {
		return v
	}
	return overPicture(v.Reveal(picture.Boxes[changes[0]].Rect), picture)
}

// overPicture moves a view as little as it takes to waste no room beside the picture.
func overPicture(v display.View, picture *display.Picture) display.View {
	margin := 24 / v.Zoom
	clamp := func(at, room, size float64) float64 {
		first, last := -margin, size+margin-room
		return max(min(first, last), min(at, max(first, last)))
	}
	v.X, v.Y = clamp(v.X, v.Width/v.Zoom, float64(picture.Width)), clamp(v.Y, v.Height/v.Zoom, float64(picture.Height))
	return v
}

func (a *App) repaint() {
	if !a.graph.framed {
		a.graph.framed = true
		tell(a, requestFrame, none{})
	}
}

func (a *App) paint(now float64) {
	gr := &a.graph
	gr.framed = false
	gr.list.Reset()
	if gr.picture == nil || gr.view.Width == 0 {
		a.browser.Paint(&gr.list)
		return
	}
	emphasis, t := display.Emphasis{Selected: a.view.Op, Hover: &gr.hover, Matches: a.search.matches}, 1.0
	if fault := a.step().Fault; fault != nil && a.view.Rewrite == 0 {
		emphasis.Fault = fault.Op
	}
	if m := gr.motion; m != nil {
		m.started = choose(m.started == 0, now, m.started)
		t = (now - m.started) / motionMilliseconds
	}
	switch m := gr.motion; {
	case t >= 1:
		gr.motion = nil
		gr.picture.Draw(&gr.list, gr.view, emphasis)
	case m.before != nil:
		gr.picture.DrawBetween(&gr.list, m.before, m.from, gr.view, t, emphasis)
	default:
		gr.picture.Draw(&gr.list, m.from.Toward(gr.view, t), emphasis)
	}
	gr.wire.draw(gr)
	if gr.minimap == nil {
		const margin = 16
		side := float32(min(140, gr.view.Height/4.5))
		gr.minimap = gr.picture.Minimap(display.Rect{X: float32(gr.view.Width) - side - margin, Y: float32(gr.view.Height) - side - margin, W: side, H: side}, a.search.matches)
	}
	gr.minimap.Draw(&gr.list, gr.view)
	a.browser.Paint(&gr.list)
	if gr.motion != nil {
		a.repaint()
	}
}

// glide moves the camera with an animation, and jump without.
func (a *App) glide(to display.View) {
	from := a.graph.view
	if a.jump(to); !a.graph.still && from != to {
		a.graph.motion = &motion{from: from}
	}
}

func (a *App) jump(to display.View) {
	a.graph.view, a.graph.motion = to, nil
	a.repaint()
}

func (a *App) zoomBy(factor float64) {
	if view := a.graph.view; a.graph.picture != nil {
		a.glide(view.ZoomAt(view.Width/2, view.Height/2, factor))
	}
}

func (a *App) fit() {
	if gr := &a.graph; gr.picture != nil {
		a.glide(gr.picture.Fit(gr.view.Width, gr.view.Height))
	}
}

// selectedBox returns the box of the selection, or -1.
func (a *App) selectedBox() int {
	if a.graph.picture == nil {
		return -1
	}
	return a.graph.picture.Find(a.view.Op)
}

func (a *App) focusSelection() {
	if box := a.selectedBox(); box >= 0 {
		a.glide(a.graph.view.Fit(a.graph.picture.Boxes[box].Rect))
	}
}

func (a *App) selectOp(op protocol.ID) {
	a.view.Op, a.inspected = op, inspectorState{}
	a.repaint()
}

// showOp selects an op and brings it into view, opening what hides it.
func (a *App) showOp(op protocol.ID) {
	a.selectOp(op)
	gr, box := &a.graph, a.selectedBox()
	if box >= 0 && a.tab == graphTab && !gr.waiting && (gr.picture.Boxes[box].Op == op || gr.picture.Boxes[box].Kind != display.Folded) {
		a.glide(gr.view.Reveal(gr.picture.Boxes[box].Rect))
	} else if op != 0 {
		gr.reveal, gr.seek, gr.asked = op, true, ""
	}
}

// goTo shows a moment, and the op of the place if it has one.
func (a *App) goTo(place protocol.Place) {
	moved := place.At != a.view.At
	if a.view.At, a.inspected.editing = place.At, ""; place.Op == 0 {
		return
	}
	a.graph.waiting = a.graph.waiting || moved && a.tab == graphTab && a.reached()
	a.showOp(place.Op)
}

func (a *App) showBox(box int) {
	if box >= 0 {
		a.selectOp(a.graph.picture.Boxes[box].Op)
		a.glide(a.graph.view.Reveal(a.graph.picture.Boxes[box].Rect))
	}
}

// walk follows an edge from the selection, or selects the first box.
func (a *App) walk(direction display.Direction) {
	if box := a.selectedBox(); box >= 0 {
		a.showBox(a.graph.picture.Neighbor(box, direction))
	} else if a.graph.picture != nil && len(a.graph.picture.Boxes) > 0 {
		a.showBox(0)
	}
}

// neighbor returns the item after (by 1) or before (by -1) one, going round; if that is absent, the first or the last.
func neighbor[T comparable](items []T, current T, by int) T {
	at := slices.Index(items, current)
	if at < 0 && by < 0 {
		at = 0
	}
	return items[(at+by+len(items))%len(items)]
}

// enter folds or opens a box, or goes from a call to its callee.
func (a *App) enter(index int) {
	if index < 0 {
		return
	}
	gr := &a.graph
	switch box := gr.picture.Boxes[index]; {
	case box.Kind == display.Open || box.Kind == display.Folded:
		if gr.folded == nil {
			gr.folded = map[protocol.ID]bool{}
		}
		gr.folded[box.Op], gr.anchor, gr.reveal = box.Kind == display.Open, box.Op, 0
	case box.Callee != 0:
		a.callers = append(a.callers, box.Op)
		a.showOp(box.Callee)
	}
}

// leaveCallee goes back to the call from which the user came.
func (a *App) leaveCallee() {
	if last := len(a.callers) - 1; last >= 0 {
		a.showOp(a.callers[last])
		a.callers = a.callers[:last]
	}
}
