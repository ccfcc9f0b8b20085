package ui

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// gesture acts on an event of the canvas, and says whether a panel may have changed.
func (a *App) gesture(event Event) bool {
	gr := &a.graph
	switch {
	case event.Type == "frame":
		a.paint(event.X)
	case event.Type == "resize":
		a.resize(event)
	case gr.picture == nil:
	case a.steer(event):
	default:
		return a.graphGesture(event)
	}
	return false
}

// steer takes the events from a press on the minimap to its release.
func (a *App) steer(event Event) bool {
	gr := &a.graph
	if gr.minimap == nil {
		return false
	}
	point, onMap := gr.minimap.At(event.X, event.Y)
	switch event.Type {
	case "press":
		gr.steering = onMap
	case "drag", "click", "release", "open":
	default:
		return false
	}
	if gr.steering {
		a.jump(gr.view.CenterOn(point))
	}
	return gr.steering
}

func (a *App) resize(event Event) {
	gr := &a.graph
	if event.X == 0 || event.Y == 0 {
		return // it is hidden
	}
	if gr.minimap = nil; gr.view.Width == 0 && gr.picture != nil {
		gr.view = gr.picture.Opening(event.X, event.Y)
	} else {
		box := a.selectedBox()
		seen := box >= 0 && inView(gr.view, gr.picture.Boxes[box].Rect)
		gr.view.Width, gr.view.Height = event.X, event.Y
		if seen && cutOff(gr.view, gr.picture.Boxes[box].Rect) {
			gr.view = gr.view.Reveal(gr.picture.Boxes[box].Rect) // a panel has grown over the selection
		}
		if gr.picture != nil {
			gr.view = overPicture(gr.view, gr.picture)
		}
	}
	gr.motion = nil
	a.paint(0) // at once, or a frame would show the old picture stretched
}

// cutOff says whether a box has lost its title to the canvas's edge, or its bottom though it would fit.
func cutOff(v display.View, box display.Rect) bool {
	r := v.ToScreen(box)
	return !inView(v, box) || float64(r.H) < v.Height/2 && float64(r.Y+r.H) > v.Height
}

func (a *App) graphGesture(event Event) bool {
	gr := &a.graph
	hit := func() display.Hit { return gr.picture.HitTest(gr.view, event.X, event.Y) }
	switch event.Type {
	case "press":
		gr.wire = a.wireAt(event)
	case "drag", "pan":
		if gr.wire != nil && event.Type == "drag" {
			gr.wire.x, gr.wire.y, gr.hover = event.X, event.Y, hit()
			a.repaint()
		} else {
			a.jump(gr.view.Pan(event.DX, event.DY))
		}
	case "zoom":
		a.jump(gr.view.ZoomAt(event.X, event.Y, event.Factor))
	case "hover", "leave":
		pointer, was, value := gr.pointer(), gr.hover, a.hoveredValue()
		if gr.hover = nothing; event.Type == "hover" {
			gr.hover, gr.overPort = hit(), a.wireAt(event) != nil
		}
		if gr.hover != was {
			a.repaint()
		}
		return gr.pointer() != pointer || a.hoveredValue() != value
	case "release":
		return a.dropWire(hit())
	case "click":
		gr.wire, a.menu = nil, ""
		a.clickGraph(hit())
		return true
	case "open":
		if under := hit(); !under.Toggle {
			a.enter(under.Box)
		}
		return true
	}
	return false
}

func (a *App) clickGraph(hit display.Hit) {
	switch gr := &a.graph; {
	case hit.Toggle:
		a.enter(hit.Box)
	case hit.Edge >= 0:
		a.showBox(gr.picture.FarEnd(gr.view, hit.Edge))
	default:
		a.selectOp(hit.Op)
	}
}

// pointer names the cursor for the styles.
func (gr *graph) pointer() string {
	switch {
	case gr.picture == nil:
	case gr.overPort:
		return "port"
	case gr.hover.Toggle || gr.hover.Edge >= 0 || gr.hover.Box >= 0 && gr.picture.Boxes[gr.hover.Box].Kind != display.Open:
		return "link"
	}
	return "ground"
}

// wire is an operand's edge that the user is dragging to another producer.
type wire struct {
	port    display.Point
	operand int
	x, y    float64
}

// wireAt picks up an edge of the selected op where it arrives.
func (a *App) wireAt(event Event) *wire {
	const reach, minZoom = 8, 0.6
	gr, box := &a.graph, a.selectedBox()
	op := fetch(a, protocol.Inspect, a.view)
	if box < 0 || gr.view.Zoom < minZoom || !op.fresh || !a.canEdit(op.value) {
		return nil
	}
	pointer := gr.view.ToPicture(event.X, event.Y)
	if r := gr.picture.Boxes[box].Rect; math.Abs(float64(pointer.Y-r.Y))*gr.view.Zoom > 4*reach {
		return nil
	}
	var nearest *wire
	shortest := reach / gr.view.Zoom
	// The edges of one value arrive in the order of its uses. Its first uses may be chips, so they count from the end.
	unclaimed := slices.Clone(op.value.Operands)
	for _, edge := range slices.Backward(gr.picture.Edges) {
		if int(edge.To) != box || edge.End == edge.Start {
			continue
		}
		operand := claimLast(unclaimed, edge.Value)
		port := gr.picture.Points[edge.End-1]
		distance := math.Hypot(float64(port.X-pointer.X), float64(port.Y-pointer.Y))
		if operand >= 0 && distance <= shortest {
			nearest, shortest = &wire{port, operand, event.X, event.Y}, distance
		}
	}
	return nearest
}

// claimLast returns the index of the last operand that is a value, or -1, and strikes it out.
func claimLast(operands []protocol.Value, value protocol.ID) int {
	for i, operand := range slices.Backward(operands) {
		if operand.ID == value {
			operands[i].ID = 0
			return i
		}
	}
	return -1
}

func (w *wire) draw(gr *graph) {
	if w != nil {
		gr.list.Wire(gr.view, w.port, w.x, w.y)
	}
}

// dropWire gives the operand the argument, or the first result of the op, under the pointer.
func (a *App) dropWire(hit display.Hit) bool {
	w, user := a.graph.wire, fetch(a, protocol.Inspect, a.view).value
	a.graph.wire = nil
	a.repaint()
	if w == nil || hit.Box < 0 || hit.Op == user.Op {
		return false
	}
	rewire := func(value protocol.ID) {
		a.editOp(user, project.Edit{Kind: project.SetOperand, Index: w.operand, Value: value})
	}
	if box := a.graph.picture.Boxes[hit.Box]; box.Kind == display.Argument {
		rewire(box.Value)
	} else {
		ask(a, protocol.FirstResult, protocol.Place{At: a.view.At, Op: hit.Op}, rewire)
	}
	return true
}
