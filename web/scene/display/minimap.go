package display

// Minimap is a small map of a picture. A long, thin picture is squeezed along its length, so that the map still
// shows its shape.
type Minimap struct {
	// Frame is the map's place on the canvas.
	Frame          Rect
	scaleX, scaleY float32
	still          List
	hidden         bool
}

// Minimap returns a map that fits into room, at its bottom right, with the ops that a search found marked. Make one when
// these, the picture or the canvas change.
func (p *Picture) Minimap(room Rect, matches []uint32) *Minimap {
	scale := min(room.W/p.Width, room.H/p.Height)
	width, height := max(p.Width*scale, room.W/3), max(p.Height*scale, room.H/3)
	frame := Rect{room.X + room.W - width, room.Y + room.H - height, width, height}
	m := &Minimap{Frame: frame, scaleX: width / p.Width, scaleY: height / p.Height}
	m.still.rect(minimapStyle, m.Frame.grown(4), 6)
	room = Rect{W: width, H: height}
	plain, marked, found := newCoverage(room, 3), newCoverage(room, 3), newCoverage(room, 3)
	for i := range p.Boxes {
		box := &p.Boxes[i]
		r, spot := m.shrink(box.Rect), Point{box.X * m.scaleX, box.Y * m.scaleY}
		if box.Kind == Open || box.Kind == Block {
			r.H = 1
		} else if box.Kind != Chip && plain.claim(spot) {
			m.still.rect(dustStyle, r, 0)
		}
		if box.Mark != 0 && marked.claim(spot) {
			m.still.rect(badgeStyles+box.Mark.first(), r.grown(0.5), 0)
		}
	}
	m.still.flush(minimapStyle, dustStyle)
	m.still.flushRange(badgeStyles, markCount)
	for _, i := range p.boxesOf(matches, &p.indexed().matches) {
		if box := &p.Boxes[i]; found.claim(Point{box.X * m.scaleX, box.Y * m.scaleY}) {
			m.still.rect(matchStyle, m.shrink(Rect{box.X, box.Y, box.W, min(box.H, HeaderHeight)}).grown(0.5), 0)
		}
	}
	m.still.flush(matchStyle)
	return m
}

func (m *Minimap) shrink(r Rect) Rect {
	return Rect{m.Frame.X + r.X*m.scaleX, m.Frame.Y + r.Y*m.scaleY, max(r.W*m.scaleX, 1.5), max(r.H*m.scaleY, 1.5)}
}

// Draw adds the map to a list, with a window for the view, unless that shows everything.
func (m *Minimap) Draw(list *List, view View) {
	seen := m.shrink(view.visible()).grown(0.5)
	if m.hidden = seen.holds(m.Frame); m.hidden {
		return
	}
	list.Codes = append(list.Codes, m.still.Codes...)
	window, frame := seen.grown(0.5), m.Frame.grown(3)
	left, top := min(max(window.X, frame.X), frame.X+frame.W-3), min(max(window.Y, frame.Y), frame.Y+frame.H-3)
	right, bottom := min(window.X+window.W, frame.X+frame.W), min(window.Y+window.H, frame.Y+frame.H)
	list.rect(windowStyle, Rect{left, top, max(right-left, 3), max(bottom-top, 3)}, 2)
	list.flush(windowStyle)
}

// At returns the point of the picture that a pixel of the canvas shows, and whether the pixel is on the map.
func (m *Minimap) At(x, y float64) (Point, bool) {
	pixel := Point{float32(x), float32(y)}
	return Point{(pixel.X - m.Frame.X) / m.scaleX, (pixel.Y - m.Frame.Y) / m.scaleY}, !m.hidden && pixel.in(m.Frame.grown(4))
}
