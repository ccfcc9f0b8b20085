package graph

import (
	"math"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
)

// minWireZoom is the zoom from which edges can be dragged, and wireReach how near the pointer must be, in pixels.
const minWireZoom, wireReach = 0.5, 8

func (p *Panel) canWire() bool { return p.view.Zoom >= minWireZoom && p.s.CanBuild() && !p.rebuilt }

// hasOutlet says whether an edge can be dragged out of a box.
func (p *Panel) hasOutlet(index int) bool {
	if index < 0 || !p.canWire() {
		return false
	}
	box := &p.picture.Boxes[index]
	return box.Gives && box.Mark&display.Removed == 0 && box.Kind != display.Line && box.Variant != display.Hole
}

// newWireAt starts an edge at a hole, or at the dot under a box. In a program that is being built, all of an op is as
// good as its dot; elsewhere a drag there moves the picture.
func (p *Panel) newWireAt(event host.Event) *wire {
	index := p.hit(event).Box
	if index >= 0 && p.canWire() && p.picture.Boxes[index].Variant == display.Hole {
		return &wire{Wire: protocol.Wire{To: p.handleOf(index)}, port: p.picture.Boxes[index].Center(), source: -1}
	}
	above := p.picture.HitTest(p.view, event.X, event.Y-wireReach).Box
	for _, candidate := range []int{index, above} {
		if !p.hasOutlet(candidate) {
			continue
		}
		box := &p.picture.Boxes[candidate]
		outlet, pointer := box.Outlet(), p.view.ToPicture(event.X, event.Y)
		isNear := math.Hypot(float64(outlet.X-pointer.X), float64(outlet.Y-pointer.Y))*p.view.Zoom <= wireReach
		if isNear && box.Kind != display.Chip || candidate == index && box.Kind != display.Open && p.s.BuildsInPlace() {
			return &wire{Wire: protocol.Wire{From: p.handleOf(candidate)}, port: outlet, source: candidate}
		}
	}
	return nil
}

// dropWire connects the two ends. An edge from a producer that ends on no op asks for a new one.
func (p *Panel) dropWire(event host.Event) bool {
	dropped, index := p.wire, p.hit(event).Box
	p.wire = nil
	p.Repaint()
	if dropped == nil {
		return false
	}
	end := p.handleAt(event)
	if index >= 0 && p.picture.Boxes[index].Kind == display.Chip && dropped.source >= 0 {
		end = p.handleOf(int(p.picture.Boxes[index].Parent))
		if p.picture.Boxes[index].Variant == display.Hole {
			end = p.handleOf(index)
		} else {
			dropped.Operand = p.picture.OperandOfChip(index)
		}
	}
	isEmpty := end.Op == 0 || end.Value != 0 && !end.Argument || end.Op&display.ScopeBit != 0
	switch {
	case dropped.source >= 0 && isEmpty:
		p.pick(dropped.From, end)
		p.links.AddOp()
		return true
	case isEmpty || end == dropped.From || end == dropped.To:
		return false
	case dropped.source >= 0:
		dropped.To = end
	default:
		dropped.From = end
	}
	dropped.Step = p.s.View().Step
	p.links.Connect(dropped.Wire, event.X, event.Y)
	return true
}

// drawWires paints what the pointer is dragging, and the dots from which it could.
func (p *Panel) drawWires() {
	if p.band != nil {
		p.list.Band(display.Between(p.band[0], p.band[1]))
	}
	if p.wire != nil && p.wire.moved {
		p.list.Wire(p.view, p.wire.port, p.wire.x, p.wire.y, p.wire.source >= 0)
		return
	}
	for _, index := range []int{p.outlet, p.hover.Box, p.selectedBox()} {
		if p.motion == nil && p.hasOutlet(index) && p.picture.Boxes[index].Kind != display.Chip {
			p.list.Outlet(p.view, p.picture.Boxes[index].Outlet())
		}
	}
}
