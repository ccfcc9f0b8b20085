package display

import "iter"

// Emphasis is what the page wants to stand out. It needs no new layout.
type Emphasis struct {
	// Selected and Fault are op IDs, or 0. The selection's producers and users are highlighted with it.
	Selected, Fault uint32
	// Picked are the boxes that are selected besides, or in place of, that of Selected.
	Picked []int
	// Paused is the op before which a run has paused, or 0.
	Paused uint32
	// Hover is what HitTest found under the pointer, or nil.
	Hover *Hit
	// Matches are the IDs of the ops that a search found.
	Matches []uint32
	// Remarked are the IDs of the ops that have a diagnostic or a remark.
	Remarked []uint32
	// Kin are the IDs of the ops that the op which the user follows became, or came from.
	Kin []uint32
	// Overlay may be nil.
	Overlay *Overlay
}

// The zooms at which more is shown.
const (
	shapeZoom  = 0.12 // outlines, and not dust
	nameZoom   = 0.22 // ops' names and chips' values
	titleZoom  = 0.36 // regions' titles, badges and arrows
	noteZoom   = 0.68 // dialects, subtitles, types and ports
	detailZoom = 1.5  // attributes
)

// frame is one drawing of a picture.
type frame struct {
	*Picture
	list *List
	view View
	zoom float32
	// shift is how far a box is drawn from its place, in pixels, and how much larger. It is nil outside an animation.
	shift func(box int) Rect
	near  *nearby
	// names are the places of the regions' labels in a far view.
	names []Rect
	// chipsEnd is how far to the right the chips of the box chipsOf have come.
	chipsOf  int32
	chipsEnd float32
}

// Draw adds what the view shows to the list, with more detail the closer the view is.
func (p *Picture) Draw(list *List, view View, emphasis Emphasis) {
	(&frame{Picture: p, list: list, view: view, zoom: float32(view.Zoom)}).draw(view.visible(), emphasis)
}

// DrawBetween draws a moment of the animation from an earlier picture and view to this one; t runs from 0 to 1.
func (p *Picture) DrawBetween(list *List, before *Picture, beforeView, view View, t float64, emphasis Emphasis) {
	left := float32(1 - t*t*(3-2*t))
	shifts := map[int]Rect{-1: {}}
	f := &frame{Picture: p, list: list, view: view, zoom: float32(view.Zoom)}
	f.shift = func(i int) Rect {
		shift, known := shifts[i]
		if known {
			return shift
		}
		box := &p.Boxes[i]
		if was := before.Find(box.Op); was >= 0 && p.Find(box.Op) == i && box.Kind != Chip {
			from, to := beforeView.ToScreen(before.Boxes[was].Rect), view.ToScreen(box.Rect)
			shift = Rect{X: (from.X - to.X) * left, Y: (from.Y - to.Y) * left}
			if before.Boxes[was].Op == box.Op {
				shift.W, shift.H = (from.W-to.W)*left, (from.H-to.H)*left
			}
		} else {
			parent := f.shift(int(box.Parent))
			shift = Rect{X: parent.X, Y: parent.Y}
		}
		shifts[i] = shift
		return shift
	}
	if view.Zoom < shapeZoom {
		f.shift = nil // too many boxes to move, and too small to follow
	}
	f.draw(view.visible().grown(left*float32(view.Height/view.Zoom)/2), emphasis)
}

// boxes yields those to draw in an area.
func (f *frame) boxes(area Rect) iter.Seq2[int, *Box] {
	return func(yield func(int, *Box) bool) {
		for _, i := range f.near.boxes {
			if box := &f.Boxes[i]; box.meets(area) && !yield(int(i), box) {
				return
			}
		}
	}
}

func (f *frame) draw(area Rect, emphasis Emphasis) {
	area = area.grown(12)
	f.near = f.nearby(area, f.zoom)
	f.drawRegions(area)
	f.drawEdges(area)
	if emphasis.Overlay == nil || emphasis.Overlay.Values == nil {
		f.highlightEdges(emphasis)
	}
	if emphasis.Overlay != nil {
		f.drawOverlayEdges(area, emphasis.Overlay)
	}
	f.drawLabels(area)
	f.drawBoxes(area)
	f.drawEmphasis(area, emphasis)
	f.flushCaptions()
	if emphasis.Overlay != nil {
		f.drawOverlay(area, emphasis.Overlay)
	}
}

// onScreen returns the pixels of a box, cut a little outside the canvas, since painters are slow on huge outlines.
func (f *frame) onScreen(i int) Rect {
	r := f.view.ToScreen(f.Boxes[i].Rect)
	if f.shift != nil {
		shift := f.shift(i)
		r = Rect{r.X + shift.X, r.Y + shift.Y, r.W + shift.W, r.H + shift.H}
	}
	const slack = 4000
	x, y := max(r.X, -slack), max(r.Y, -slack)
	return Rect{x, y, max(min(r.X+r.W, float32(f.view.Width)+slack)-x, 0), max(min(r.Y+r.H, float32(f.view.Height)+slack)-y, 0)}
}

func (f *frame) radius(box *Box) float32 {
	if box.Kind == Argument || box.Kind == Chip {
		return box.H / 2 * f.zoom
	}
	if box.Kind == Line {
		return 3 * f.zoom
	}
	return 7 * f.zoom
}

func (f *frame) highlightEdges(emphasis Emphasis) {
	if selected := int32(f.Find(emphasis.Selected)); selected >= 0 {
		visible, bounds := f.view.visible(), f.indexed().edgeBounds
		for _, i := range f.edgesAt(selected) {
			e, style, other := &f.Edges[i], userStyle, f.Edges[i].To
			if e.To == selected {
				style, other = producerStyle, e.From
			}
			if bounds[i].meets(visible) {
				f.drawCourse(style, e)
				f.outline(style, int(other), 1.5)
			}
		}
	}
	if hover := emphasis.Hover; hover != nil && hover.Edge >= 0 && hover.Edge < len(f.Edges) {
		f.drawCourse(selectionStyle, &f.Edges[hover.Edge])
	}
	f.list.flush(producerStyle, userStyle, selectionStyle)
}

// pointAt puts an arrow beside a box, as a debugger does beside a line.
func (f *frame) pointAt(box int) {
	const size, gap = 7, 5
	r := f.onScreen(box)
	tip := Point{r.X - gap, r.Y + min(r.H, HeaderHeight*f.zoom)/2}
	f.list.triangle(pausedStyle, Point{tip.X - 2*size, tip.Y - size}, tip, Point{tip.X - 2*size, tip.Y + size})
}

func (f *frame) outline(style styleID, box int, by float32) {
	if f.Boxes[box].Kind == Line {
		by = 0 // The next line is too close.
	}
	f.list.rect(style, f.onScreen(box).grown(by), f.radius(&f.Boxes[box])+by)
}

// tint marks many boxes; of an open one, only the title bar.
func (f *frame) tint(style styleID, boxes []int, area Rect) {
	seen := newCoverage(area, max(f.near.grain, grainPixels/f.zoom))
	for _, box := range boxes {
		switch b := &f.Boxes[box]; {
		case !b.meets(area):
		case b.Kind == Open:
			r := f.onScreen(box)
			f.list.rect(style, Rect{r.X, r.Y, r.W, HeaderHeight * f.zoom}.grown(2), f.radius(b))
		case f.zoom >= shapeZoom || seen.claim(b.Center()):
			f.outline(style, box, 3)
		}
	}
}

func (f *frame) drawEmphasis(area Rect, emphasis Emphasis) {
	ring := func(style styleID, box int, by float32) {
		if box >= 0 && box < len(f.Boxes) && f.Boxes[box].meets(area) {
			f.outline(style, box, by)
		}
	}
	x := f.indexed()
	f.tint(kinStyle, f.boxesOf(emphasis.Kin, &x.kin), area)
	f.tint(matchStyle, f.boxesOf(emphasis.Matches, &x.matches), area)
	if emphasis.Hover != nil {
		ring(hoverStyle, emphasis.Hover.Box, 1)
	}
	if paused := f.Find(emphasis.Paused); paused >= 0 {
		f.pointAt(paused)
	}
	ring(faultStyle, f.Find(emphasis.Fault), 5)
	ring(selectionStyle, f.Find(emphasis.Selected), 2)
	for _, box := range emphasis.Picked {
		ring(selectionStyle, box, 2)
	}
	f.list.flush(kinStyle, matchStyle, hoverStyle, pausedStyle, faultStyle, selectionStyle)
	f.drawRemarks(area, emphasis.Remarked)
}
