package graph

import (
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// selectedBox returns the box of the selection, or -1.
func (p *Panel) selectedBox() int {
	if p.picture == nil {
		return -1
	}
	if last := len(p.picks) - 1; last >= 0 && p.picks[last].Argument {
		return p.boxOf(p.picks[last])
	}
	return p.picture.Find(p.s.View().Op)
}

// seekSelection glides to the selection, or asks for a picture in which nothing hides it.
func (p *Panel) seekSelection() {
	op, index := p.s.View().Op, p.selectedBox()
	if index >= 0 && p.inFront() && !p.waiting {
		box := &p.picture.Boxes[index]
		if box.Op == op || box.Kind != display.Folded {
			p.glide(p.view.Reveal(box.Rect))
			return
		}
	}
	if op != 0 {
		p.reveal, p.kept, p.seek, p.asked = op, nil, true, ""
	}
}

// keepSelectionInSight opens what a step puts around an op that was in plain view, as a fusion.
func (p *Panel) keepSelectionInSight() {
	if index := p.selectedBox(); index >= 0 && p.s.HasOp() && p.picture.Boxes[index].Op == p.s.View().Op {
		p.reveal = p.s.View().Op
	}
}

func (p *Panel) showBox(box int) {
	if box >= 0 {
		p.s.Select(p.picture.Boxes[box].Op)
		if p.picture.Boxes[box].Kind == display.Argument {
			p.pick(p.handleOf(box))
		}
		p.glide(p.view.Reveal(p.picture.Boxes[box].Rect))
	}
}

// Keys are those of the canvas.
func (p *Panel) Keys() w.Keys {
	return w.Keys{
		"ArrowUp":          func() { p.walk(display.Up) },
		"ArrowDown":        func() { p.walk(display.Down) },
		"ArrowLeft":        func() { p.walk(display.Left) },
		"ArrowRight":       func() { p.walk(display.Right) },
		"Shift+ArrowUp":    w.By(p.extend, display.Up),
		"Shift+ArrowDown":  w.By(p.extend, display.Down),
		"Shift+ArrowLeft":  w.By(p.extend, display.Left),
		"Shift+ArrowRight": w.By(p.extend, display.Right),
		"Ctrl+a":           p.pickAll,
		"Enter":            p.enterSelection,
	}
}

// walk follows an edge from the selection, or selects the first box.
func (p *Panel) walk(direction display.Direction) {
	if box := p.selectedBox(); box >= 0 {
		p.showBox(p.picture.Neighbor(box, direction))
	} else if p.picture != nil && len(p.picture.Boxes) > 0 {
		p.showBox(0)
	}
}

func (p *Panel) enterSelection() { p.enter(p.selectedBox()) }

// enter folds or opens a box, or goes from a call to its callee.
func (p *Panel) enter(index int) {
	if index < 0 {
		return
	}
	box := &p.picture.Boxes[index]
	switch {
	case foldable(box):
		p.holdOpen()
		p.folded[box.Op] = box.Kind == display.Open
		p.anchor, p.reveal, p.kept = box.Op, 0, nil
	case box.Callee != 0:
		p.callers = append(p.callers, box.Op)
		p.s.ShowOp(box.Callee)
	}
}

func foldable(box *display.Box) bool { return box.Kind == display.Open || box.Kind == display.Folded }

// LeaveCallee goes back to the call from which the user came.
func (p *Panel) LeaveCallee() {
	if last := len(p.callers) - 1; last >= 0 {
		p.s.ShowOp(p.callers[last])
		p.callers = p.callers[:last]
	}
}

// NextChange selects the changed op after (by 1) or before (by -1) the selection, once the step's changes are known.
func (p *Panel) NextChange(by int) { p.changeSought = by }

func (p *Panel) syncNextChange() {
	by := p.changeSought
	switch {
	case by == 0:
	case !p.inFront():
		p.nextChangeInText(by)
	case !p.waiting:
		p.changeSought = 0
		p.nextChangeInPicture(by)
	}
}

func (p *Panel) nextChangeInText(by int) {
	place := p.s.View()
	changed := session.Fetch(p.s, protocol.ListChanged, place.At)
	if !changed.Fresh {
		return
	}
	p.changeSought = 0
	if len(changed.Value) > 0 {
		p.s.ShowOp(w.Neighbor(changed.Value, place.Op, by))
	}
}

func (p *Panel) nextChangeInPicture(by int) {
	if p.picture == nil {
		return
	}
	changes := p.picture.Changes()
	if len(changes) == 0 {
		return
	}
	next := w.Neighbor(changes, p.selectedBox(), by)
	if box := &p.picture.Boxes[next]; box.Change != 0 && box.Kind == display.Folded {
		p.s.ShowOp(box.Change)
	} else {
		p.showBox(next)
	}
}
