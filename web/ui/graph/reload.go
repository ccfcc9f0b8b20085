package graph

import (
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// pin is an op of reloaded files, and the place in the old picture that it is to have in the new one.
type pin struct {
	op protocol.ID
	at display.Rect
}

// carryOver keeps the folds and the camera while the document's files are replaced. The old picture stays until then.
func (p *Panel) carryOver() {
	p.epoch++
	p.asked, p.anchor, p.callers = "", 0, nil
	p.reveal = p.s.Partner(p.reveal)
	p.kept = nil
	if p.picture != nil && p.picture.IsOverview {
		p.kept = []protocol.ID{p.s.Partner(p.picture.MiddleOp(p.view))}
	}
	folded := map[protocol.ID]bool{}
	for op, isFolded := range p.folded {
		if op&display.ScopeBit == 0 {
			op = p.s.Partner(op)
		}
		folded[op] = isFolded
	}
	delete(folded, 0)
	p.folded = folded
	switch {
	case p.pin != nil:
		p.pin.op = p.s.Partner(p.pin.op) // no picture has come since the last reload
	case p.picture != nil:
		p.pin = p.choosePin()
	}
}

// choosePin takes the selection if that is on the screen, and otherwise the op nearest to the middle.
func (p *Panel) choosePin() *pin {
	best, nearest := &pin{}, 0.0
	for _, box := range p.picture.Boxes {
		partner := p.s.Partner(box.Op)
		isSelected := box.Op == p.s.View().Op
		isLeaf := box.Kind == display.Plain || box.Kind == display.Folded
		if partner == 0 || !inView(p.view, box.Rect) || !isLeaf && !isSelected {
			continue
		}
		if isSelected {
			return &pin{partner, box.Rect}
		}
		middle := p.view.ToScreen(box.Rect).Center()
		dx, dy := float64(middle.X)-p.view.Width/2, float64(middle.Y)-p.view.Height/2
		if distance := dx*dx + dy*dy; best.op == 0 || distance < nearest {
			best, nearest = &pin{partner, box.Rect}, distance
		}
	}
	return best
}

// showReloaded shows the first picture of new files, whose IDs say nothing about the old one.
func (p *Panel) showReloaded(picture *display.Picture) {
	if box := picture.Find(p.pin.op); box >= 0 && p.pin.op != 0 {
		p.view.X += float64(picture.Boxes[box].X - p.pin.at.X)
		p.view.Y += float64(picture.Boxes[box].Y - p.pin.at.Y)
	} else {
		p.view = overPicture(p.view, picture)
	}
	p.picture, p.hover, p.shown, p.pin = picture, nothing, p.s.View().At, nil
	p.wire, p.minimap, p.rows, p.motion, p.outlet = nil, nil, nil, nil, -1
	p.Repaint()
}
