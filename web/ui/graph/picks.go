package graph

import (
	"slices"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
	w "github.com/passlens/passlens/web/ui/widget"
)

// picking is the part of the selection that the session's one op does not hold: further ops, and arguments or blocks.
type picking struct {
	// picks end with the selected op, or are empty.
	picks []protocol.Handle
	// band is the box that is being dragged around some ops, in pixels.
	band *[2]display.Point
	// argumentSought counts from 1 to the argument of the selected op that is to be picked once it is known.
	argumentSought int
	// rebuilt says that the picture is from before an edit.
	rebuilt bool
}

// Picked returns the selected boxes in the order of their selection.
func (p *Panel) Picked() protocol.Picked {
	picked := protocol.Picked{Step: p.s.View().Step, Handles: p.picks}
	if len(p.picks) == 0 && p.s.HasOp() {
		picked.Handles = []protocol.Handle{{Op: p.s.View().Op}}
	}
	return picked
}

func (p *Panel) pick(handles ...protocol.Handle) {
	isNoOp := func(h protocol.Handle) bool { return h.Op == 0 || h.Op&display.ScopeBit != 0 }
	handles = slices.DeleteFunc(handles, isNoOp)
	if len(handles) == 0 {
		p.s.Select(0)
		return
	}
	p.s.Select(handles[len(handles)-1].Op)
	p.picks = handles
}

func (p *Panel) handleOf(index int) protocol.Handle {
	box := &p.picture.Boxes[index]
	return protocol.Handle{Op: box.Op, Value: box.Value, Argument: box.Kind == display.Argument}
}

// handleAt tells the title of an open op from its body. A hole stands for the op that it is on.
func (p *Panel) handleAt(event host.Event) protocol.Handle {
	index := p.hit(event).Box
	if index < 0 {
		return protocol.Handle{}
	}
	box, handle := &p.picture.Boxes[index], p.handleOf(index)
	if box.Variant == display.Hole && box.Kind == display.Chip {
		return p.handleOf(int(box.Parent))
	}
	if box.Kind == display.Open && p.view.ToPicture(event.X, event.Y).Y > box.Y+display.HeaderHeight {
		handle.Value = protocol.Body
	}
	return handle
}

// toggle adds a box to the selection, or takes it out.
func (p *Panel) toggle(handle protocol.Handle) {
	isAround := func(h protocol.Handle) bool { return h.Value != 0 && !h.Argument }
	if handle.Op == 0 || isAround(handle) {
		return
	}
	picks := slices.DeleteFunc(slices.Clone(p.Picked().Handles), isAround)
	if at := slices.Index(picks, handle); at >= 0 {
		p.pick(slices.Delete(picks, at, at+1)...)
	} else {
		p.pick(append(picks, handle)...)
	}
}

// extend adds the box that an arrow key leads to.
func (p *Panel) extend(direction display.Direction) {
	picks, from := p.Picked().Handles, p.selectedBox()
	if from < 0 {
		return
	}
	if to := p.picture.Neighbor(from, direction); to >= 0 {
		handle := p.handleOf(to)
		p.showBox(to)
		others := slices.DeleteFunc(slices.Clone(picks), func(h protocol.Handle) bool { return h == handle })
		p.pick(append(others, handle)...)
	}
}

func (p *Panel) isLivingOp(index int) bool {
	box := &p.picture.Boxes[index]
	return box.Parent >= 0 && box.Value == 0 && box.Kind != display.Chip && box.Kind != display.Block &&
		box.Mark&display.Removed == 0
}

// pickAll selects the ops beside the selected one, or those in it if its body is selected.
func (p *Panel) pickAll() {
	selected := p.selectedBox()
	if p.picture == nil {
		return
	}
	holder := int32(0)
	if selected >= 0 {
		holder = p.picture.Boxes[selected].Parent
		if kind := p.picture.Boxes[selected].Kind; kind == display.Open || kind == display.Block {
			holder = int32(selected)
		}
	}
	var picks []protocol.Handle
	for i := range p.picture.Boxes {
		if p.picture.Boxes[i].Parent == holder && p.isLivingOp(i) {
			picks = append(picks, p.handleOf(i))
		}
	}
	p.pick(picks...)
}

// dropBand selects the ops that the band has whole, or for one without a body touches.
func (p *Panel) dropBand() {
	band := display.Between(p.band[0], p.band[1])
	p.band = nil
	var picks []protocol.Handle
	for i := range p.picture.Boxes {
		box := &p.picture.Boxes[i]
		if p.isLivingOp(i) && band.Catches(p.view.ToScreen(box.Rect), box.Kind == display.Open) {
			picks = append(picks, p.handleOf(i))
		}
	}
	p.pick(picks...)
}

// boxOf returns the box of a handle, or -1.
func (p *Panel) boxOf(handle protocol.Handle) int {
	if handle.Value == 0 || handle.Value == protocol.Body {
		return p.picture.Find(handle.Op)
	}
	return slices.IndexFunc(p.picture.Boxes, func(box display.Box) bool {
		return box.Op == handle.Op && box.Value == handle.Value
	})
}

// afterEdit selects what an edit has added. Where it has given the ops other IDs, the old picture takes those, so that
// each box moves to its own new place.
func (p *Panel) afterEdit(applied protocol.Applied) {
	p.picks, p.argumentSought, p.rebuilt = nil, applied.Argument, true
	if len(applied.Made) > 1 {
		for _, op := range applied.Made {
			p.picks = append(p.picks, protocol.Handle{Op: op})
		}
	}
	if applied.Input != "" && p.picture != nil {
		now := func(op protocol.ID) protocol.ID { return w.Choose(op&display.ScopeBit != 0, op, applied.Moved[op]) }
		folded := map[protocol.ID]bool{}
		for op, isFolded := range p.folded {
			folded[now(op)] = isFolded
		}
		p.picture, p.folded, p.reveal, p.motion = p.picture.Renumbered(now), folded, now(p.reveal), nil
	}
	if len(applied.Made) > 0 {
		p.reveal, p.seek = p.s.View().Op, true
	}
}

func (p *Panel) syncArgument() {
	if p.argumentSought == 0 || !p.s.Reached() || p.rebuilt {
		return
	}
	if op := p.s.Inspect(); op.Fresh {
		if at := p.argumentSought - 1; at < len(op.Value.Arguments) {
			p.picks = []protocol.Handle{{Op: op.Value.Op, Value: op.Value.Arguments[at].ID, Argument: true}}
		}
		p.argumentSought = 0
		p.Repaint()
	}
}

// openMenu selects what is under the pointer, unless that is among several selected ops.
func (p *Panel) openMenu(event host.Event) {
	if handle := p.handleAt(event); !slices.Contains(p.picks, handle) {
		p.pick(handle)
	}
	p.links.OpenMenu(event.X, event.Y)
}

// OpenMenu opens the context menu at the selection.
func (p *Panel) OpenMenu() {
	at := display.Point{X: float32(p.view.Width / 2), Y: float32(p.view.Height / 3)}
	if box := p.selectedBox(); box >= 0 {
		r := p.view.ToScreen(p.picture.Boxes[box].Rect)
		at = display.Point{X: r.X + min(r.W/2, 60), Y: r.Y + min(r.H, 40)}
	}
	p.links.OpenMenu(float64(at.X), float64(at.Y))
}

// Progress tells how far a program that is being built has come.
func (p *Panel) Progress() (boxes int, holes []protocol.ID, endsOpen bool) {
	if !p.Visible() {
		return 0, nil, false
	}
	for i := range p.picture.Boxes {
		box := &p.picture.Boxes[i]
		if box.Variant == display.Hole && box.Mark&display.Removed == 0 && box.Kind == display.Chip {
			holes = append(holes, p.picture.Boxes[box.Parent].Op)
		}
		if box.Gives {
			boxes++
		}
		endsOpen = endsOpen || box.Variant == display.EmptyReturn
	}
	return boxes, holes, endsOpen
}
