package graph

import (
	"cmp"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
)

// Handle acts on an event of the canvas, and says whether a panel may have changed.
func (p *Panel) Handle(event host.Event) bool {
	switch {
	case event.Type == "frame":
		p.paint(event.X)
	case event.Type == "resize":
		p.resize(event.X, event.Y)
	case p.picture == nil:
	case p.steer(event):
	default:
		return p.gesture(event)
	}
	return false
}

// steer takes the events from a press on the minimap to its release.
func (p *Panel) steer(event host.Event) bool {
	if p.minimap == nil {
		return false
	}
	point, onMap := p.minimap.At(event.X, event.Y)
	switch event.Type {
	case "press":
		p.steering = onMap
	case "drag", "click", "release", "open":
	case "hover", "leave":
		p.steering = p.steering && onMap // the map holds still for as long as the pointer is on it
		return false
	default:
		return false
	}
	if p.steering {
		p.jump(p.view.CenterOn(point))
	}
	return p.steering
}

func (p *Panel) gesture(event host.Event) bool {
	switch event.Type {
	case "press":
		p.press(event)
	case "drag", "pan":
		p.drag(event)
	case "zoom":
		p.jump(p.view.ZoomAt(event.X, event.Y, event.Factor))
	case "hover", "leave":
		return p.moveOver(event)
	case "release":
		if p.band != nil {
			p.dropBand()
			return true
		}
		return p.dropWire(event)
	case "click":
		p.click(event)
		return true
	case "menu":
		p.openMenu(event)
		return true
	case "open":
		if hit := p.hit(event); !hit.Toggle {
			p.enter(hit.Box)
		}
		return true
	}
	return false
}

func (p *Panel) hit(event host.Event) display.Hit { return p.picture.HitTest(p.view, event.X, event.Y) }

func (p *Panel) press(event host.Event) {
	p.wire, p.band = nil, nil
	if at := (display.Point{X: float32(event.X), Y: float32(event.Y)}); event.Shift {
		p.band = &[2]display.Point{at, at}
	} else {
		p.wire = cmp.Or(p.wireAt(event), p.newWireAt(event))
	}
}

func (p *Panel) drag(event host.Event) {
	if p.band != nil && event.Type == "drag" {
		p.band[1] = display.Point{X: float32(event.X), Y: float32(event.Y)}
		p.Repaint()
		return
	}
	if p.wire == nil || event.Type != "drag" {
		p.jump(p.view.Pan(event.DX, event.DY))
		return
	}
	p.wire.x, p.wire.y, p.wire.moved = event.X, event.Y, true
	p.hover = p.hit(event)
	p.Repaint()
}

func (p *Panel) moveOver(event host.Event) bool {
	pointer, was, value := p.Pointer(), p.hover, p.HoveredValue()
	outlet := p.outlet
	p.hover, p.outlet = nothing, -1
	if event.Type == "hover" {
		p.hover = p.hit(event)
		ready := cmp.Or(p.wireAt(event), p.newWireAt(event))
		if p.overPort = ready != nil; p.overPort {
			p.outlet = ready.source
		}
	}
	if p.hover != was || p.outlet != outlet {
		p.Repaint()
	}
	return p.Pointer() != pointer || p.HoveredValue() != value
}

func (p *Panel) click(event host.Event) {
	hit := p.hit(event)
	p.wire, p.band = nil, nil
	p.s.SetMenu("")
	switch {
	case event.Shift:
		p.toggle(p.handleAt(event))
	case hit.Toggle:
		p.enter(hit.Box)
	case hit.Edge >= 0:
		p.showBox(p.picture.FarEnd(p.view, hit.Edge))
	case hit.Op&display.ScopeBit != 0:
		p.s.Select(hit.Op)
	default:
		p.pick(p.handleAt(event))
	}
}

// Pointer names the cursor for the styles.
func (p *Panel) Pointer() string {
	switch {
	case p.picture == nil:
	case p.overPort:
		return "port"
	case p.hover.Toggle, p.hover.Edge >= 0, p.hover.Box >= 0 && p.picture.Boxes[p.hover.Box].Kind != display.Open:
		return "link"
	}
	return "ground"
}

// HoveredValue is that of the edge or the argument under the pointer, once there has been a run.
func (p *Panel) HoveredValue() protocol.ID {
	switch {
	case !p.Visible() || !p.links.HasValues():
	case p.hover.Edge >= 0:
		return p.picture.Edges[p.hover.Edge].Value
	case p.hover.Box >= 0 && p.picture.Boxes[p.hover.Box].Kind == display.Argument:
		return p.picture.Boxes[p.hover.Box].Value
	}
	return 0
}
