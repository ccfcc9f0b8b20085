package graph

import (
	"slices"

	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	w "github.com/passlens/passlens/web/ui/widget"
)

// keepPartsInSight has the next step's overview leave open what the user looks at: the selection with its
// neighbours, or else the op in the middle of the canvas. Its parts may be other ones.
func (p *Panel) keepPartsInSight() {
	const mostNeighbours = 8
	if p.picture == nil || p.waiting {
		return
	}
	p.kept = nil
	if op := p.s.View().Op; p.s.HasOp() && p.picture.Draws(op) {
		neighbours := p.picture.NeighboursOf(op)
		p.kept = append(neighbours[:min(len(neighbours), mostNeighbours)], op)
	} else if op := p.picture.MiddleOp(p.view); op != 0 && !p.view.Shows(p.picture.Bounds()) {
		p.kept = []protocol.ID{op}
	}
}

// hasNoPlaceToHold says that a new overview has nothing in it that the camera was on.
func (p *Panel) hasNoPlaceToHold(before *display.Picture) bool {
	if !p.picture.IsOverview || p.anchor != 0 || p.refits {
		return p.refits
	}
	if p.picture.Draws(p.s.View().Op) || slices.ContainsFunc(p.kept, p.picture.Draws) {
		return false
	}
	return !before.IsOverview || p.view.Shows(before.Bounds())
}

// FoldAll goes back to the overview with which a program opens.
func (p *Panel) FoldAll() {
	p.s.Select(0)
	p.folded, p.reveal, p.kept, p.anchor, p.refits = nil, 0, nil, 0, true
	p.asked = ""
}

// overviewCard says what the boxes of an overview are for, and once one is open, leads back.
func (p *Panel) overviewCard() g.Node {
	switch {
	case !p.picture.IsOverview:
		return nil
	case len(p.folded)+len(p.kept) == 0 && p.reveal == 0:
		return w.Div("marks card", w.Span("muted", "An overview: double-click a part to open it"))
	}
	return w.Div("marks card", w.Div("actions", w.Small("Back to the overview", p.FoldAll)))
}

// holdOpen makes it the user's choice that the scopes which are open stay so, also those that only a selection opened.
func (p *Panel) holdOpen() {
	if p.folded == nil {
		p.folded = map[protocol.ID]bool{}
	}
	for i := range p.picture.Boxes {
		box := &p.picture.Boxes[i]
		if box.Kind == display.Open && (box.IsScope() || p.picture.IsOverview) {
			p.folded[box.Op] = false
		}
	}
}
