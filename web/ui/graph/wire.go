package graph

import (
	"math"
	"slices"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
)

// wire is an edge that the user is dragging: from a producer, or to one from an operand.
type wire struct {
	protocol.Wire
	// port is the end that holds still, and source the producer's box if it is there, or else -1.
	port   display.Point
	source int
	x, y   float64
	moved  bool
}

// wireAt picks up an edge of the selected op where it arrives.
func (p *Panel) wireAt(event host.Event) *wire {
	box, op := p.selectedBox(), p.s.Inspect()
	if box < 0 || !p.canWire() || !op.Fresh || !p.s.CanEdit(op.Value) {
		return nil
	}
	pointer := p.view.ToPicture(event.X, event.Y)
	fromTop := math.Abs(float64(pointer.Y - p.picture.Boxes[box].Y))
	if fromTop*p.view.Zoom > 4*wireReach {
		return nil
	}
	var nearest *wire
	shortest := wireReach / p.view.Zoom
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
			to := protocol.Wire{To: protocol.Handle{Op: op.Value.Op}, Operand: operand + 1}
			nearest, shortest = &wire{Wire: to, port: port, source: -1}, distance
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
