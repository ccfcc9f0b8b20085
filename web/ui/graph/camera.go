package graph

import (
	"slices"

	"github.com/passlens/passlens/web/scene/display"
)

const zoomStep = 1.5

// glide moves the camera with an animation, and jump without.
func (p *Panel) glide(to display.View) {
	from := p.view
	p.jump(to)
	if !p.still && from != to {
		p.motion = &motion{from: from}
	}
}

func (p *Panel) jump(to display.View) {
	p.view, p.motion = to, nil
	p.Repaint()
}

// ZoomIn keeps the middle of the view.
func (p *Panel) ZoomIn() { p.zoomBy(zoomStep) }

// ZoomOut keeps the middle of the view.
func (p *Panel) ZoomOut() { p.zoomBy(1 / zoomStep) }

func (p *Panel) zoomBy(factor float64) {
	if p.picture != nil {
		p.glide(p.view.ZoomAt(p.view.Width/2, p.view.Height/2, factor))
	}
}

// Fit shows the whole graph.
func (p *Panel) Fit() {
	if p.picture != nil {
		p.glide(p.picture.Fit(p.view.Width, p.view.Height))
	}
}

// FocusSelection fills the view with the selection.
func (p *Panel) FocusSelection() {
	if box := p.selectedBox(); box >= 0 {
		p.glide(p.view.Fit(p.picture.Boxes[box].Rect))
	}
}

func (p *Panel) resize(width, height float64) {
	if width == 0 || height == 0 {
		return // it is hidden
	}
	switch {
	case p.picture == nil:
		p.view.Width, p.view.Height = width, height
	case p.view.Width == 0, p.view.Shows(p.picture.Bounds()) && p.view == p.picture.Opening(p.view.Width, p.view.Height):
		p.view = p.picture.Opening(width, height)
	default:
		p.view = overPicture(p.resized(width, height), p.picture)
		if whole, fits := p.whileBuilding(p.view); fits {
			p.view = whole
		}
	}
	p.minimap, p.motion = nil, nil
	p.paint(0) // at once, or a frame would show the old picture stretched
}

// whileBuilding returns the view of all of a program that is being built, so that it stays in sight as it grows. It is
// false if that would be hard to read, or if the user has zoomed in.
func (p *Panel) whileBuilding(from display.View) (display.View, bool) {
	const readable = 0.68
	whole := p.picture.Fit(from.Width, from.Height)
	return whole, p.s.BuildsInPlace() && whole.Zoom >= readable && from.Zoom <= 1
}

// resized keeps the selection in view when a panel grows over it.
func (p *Panel) resized(width, height float64) display.View {
	view := p.view
	view.Width, view.Height = width, height
	box := p.selectedBox()
	if box < 0 {
		return view
	}
	selection := p.picture.Boxes[box].Rect
	if inView(p.view, selection) && cutOff(view, selection) {
		return view.Reveal(selection)
	}
	return view
}

// inView says whether the top of a box, where its title is, is on the screen.
func inView(v display.View, box display.Rect) bool {
	r := v.ToScreen(box)
	titleEnd := float64(r.Y) + display.HeaderHeight*v.Zoom
	return r.Y >= 0 && titleEnd <= v.Height && r.X+r.W > 0 && float64(r.X) < v.Width
}

// cutOff says whether a box has lost its title to the canvas's edge, or its bottom though it would fit.
func cutOff(v display.View, box display.Rect) bool {
	r := v.ToScreen(box)
	return !inView(v, box) || float64(r.H) < v.Height/2 && float64(r.Y+r.H) > v.Height
}

// atChanges moves a view to the first change of a step, if it shows none.
func atChanges(v display.View, picture *display.Picture) display.View {
	changes := picture.Changes()
	seen := func(box int) bool { return inView(v, picture.Boxes[box].Rect) }
	if v.Width == 0 || len(changes) == 0 || slices.ContainsFunc(changes, seen) {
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
	v.X = clamp(v.X, v.Width/v.Zoom, float64(picture.Width))
	v.Y = clamp(v.Y, v.Height/v.Zoom, float64(picture.Height))
	return v
}
