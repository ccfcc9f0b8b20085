package graph

import (
	"cmp"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
)

// motion is an animation from an earlier view, and if before is set, from an earlier picture.
type motion struct {
	before  *display.Picture
	from    display.View
	started float64
}

const motionMilliseconds = 280

// Repaint asks the browser for a frame.
func (p *Panel) Repaint() {
	if !p.framed {
		p.framed = true
		session.Tell(p.s, host.RequestFrame, protocol.None{})
	}
}

// Settle ends the animation and the drag, which may be what a fault came from.
func (p *Panel) Settle() { p.motion, p.wire, p.band = nil, nil, nil }

func (p *Panel) paint(now float64) {
	p.framed = false
	p.list.Reset()
	if p.picture == nil || p.view.Width == 0 {
		p.s.Paint(&p.list)
		return
	}
	p.drawPicture(now)
	p.drawWires()
	p.drawMinimap()
	p.s.Paint(&p.list)
	if p.motion != nil {
		p.Repaint()
	}
}

func (p *Panel) drawPicture(now float64) {
	place := p.s.View()
	emphasis := display.Emphasis{Selected: place.Op, Paused: p.links.PausedAt(), Hover: &p.hover, Matches: p.matches}
	for _, handle := range p.picks {
		emphasis.Selected = 0
		emphasis.Picked = append(emphasis.Picked, p.boxOf(handle))
	}
	if len(p.picks) == 1 && !p.picks[0].Argument {
		emphasis.Selected = place.Op
	}
	emphasis.Remarked = p.remarked
	emphasis.Kin = p.s.Marked()
	emphasis.Overlay = p.overlay
	if fault := p.s.Step().Fault; fault != nil && place.Rewrite == 0 {
		emphasis.Fault = fault.Op
	}
	m, progress := p.motion, 1.0
	if m != nil {
		m.started = cmp.Or(m.started, now)
		progress = (now - m.started) / motionMilliseconds
	}
	switch {
	case progress >= 1:
		p.motion = nil
		p.picture.Draw(&p.list, p.view, emphasis)
	case m.before != nil:
		p.picture.DrawBetween(&p.list, m.before, m.from, p.view, progress, emphasis)
	default:
		p.picture.Draw(&p.list, m.from.Toward(p.view, progress), emphasis)
	}
}

func (p *Panel) drawMinimap() {
	var selection display.Rect
	if box := p.selectedBox(); box >= 0 {
		selection = p.picture.Boxes[box].Rect
		if p.picture.Boxes[box].Kind == display.Open {
			selection.H = display.HeaderHeight // the rest is other ops
		}
	}
	room := minimapRoom(p.view, selection)
	if p.minimap == nil || room != p.mapRoom && !p.steering {
		p.minimap, p.mapRoom = p.picture.Minimap(room, p.matches), room
	}
	p.minimap.Draw(&p.list, p.view)
}

// minimapRoom is the canvas's bottom right corner, or the bottom left if the selection lies there.
func minimapRoom(view display.View, selection display.Rect) display.Rect {
	const margin = 16
	side := float32(min(140, view.Height/4.5))
	room := display.Rect{X: float32(view.Width) - side - margin, Y: float32(view.Height) - side - margin}
	room.W, room.H = side, side
	if selection.W > 0 && near(room, view.ToScreen(selection)) {
		room.X = margin
	}
	return room
}

// near counts the minimap's frame, and the ring around a selection, as parts of them.
func near(a, b display.Rect) bool {
	const gap = 8
	across := a.X < b.X+b.W+gap && b.X < a.X+a.W+gap
	down := a.Y < b.Y+b.H+gap && b.Y < a.Y+a.H+gap
	return across && down
}
