package graph

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
)

// wire is an operand's edge that the user is dragging to another producer.
type wire struct {
	port    display.Point
	operand int
	x, y    float64
}

// wireAt picks up an edge of the selected op where it arrives.
func (p *Panel) wireAt(event host.Event) *wire {
	const reach, minZoom = 8, 0.6
	box, op := p.selectedBox(), p.s.Inspect()
	if box < 0 || p.view.Zoom < minZoom || !op.Fresh || !p.s.CanEdit(op.Value) {
		return nil
	}
	pointer := p.view.ToPicture(event.X, event.Y)
	fromTop := math.Abs(float64(pointer.Y - p.picture.Boxes[box].Y))
	if fromTop*p.view.Zoom > 4*reach {
		return nil
	}
	var nearest *wire
	shortest := reach / p.view.Zoom
	// The edges of one value arrive in the order of its uses. Its first uses may be chips, so they count from the end.
	unclaimed := slices.Clone(op.Value.Operands)
	for _, edge := range slices.Backward(p.picture.Edges) {
		if int(edge.To) != box || edge.End == edge.Start || edge.Value == 0 {
			continue
		}
		operand := claimLast(unclaimed, edge.Value)
		port := p.picture.Points[edge.End-1]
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

// dropWire gives the operand the argument, or the first result of the op, under the pointer.
func (p *Panel) dropWire(hit display.Hit) bool {
	dropped, user := p.wire, p.s.Inspect().Value
	p.wire = nil
	p.Repaint()
	if dropped == nil || hit.Box < 0 || hit.Op == user.Op {
		return false
	}
	rewire := func(value protocol.ID) {
		p.links.EditOp(user, project.Edit{Kind: project.SetOperand, Index: dropped.operand, Value: value})
	}
	if box := &p.picture.Boxes[hit.Box]; box.Kind == display.Argument {
		rewire(box.Value)
	} else {
		session.Ask(p.s, protocol.FirstResult, protocol.Place{At: p.s.View().At, Op: hit.Op}, rewire)
	}
	return true
}
