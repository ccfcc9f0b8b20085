// Package graph is the Graph tab: the picture of a moment, the camera over it, and what the pointer and the keys do
// to them.
package graph

import (
	"cmp"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are what the graph needs of other panels.
type Links struct {
	// Chip is the one that the colours of time and memory are for.
	Chip func() string
	// HasValues says whether the last run has values for the edges in view.
	HasValues func() bool
	// PausedAt returns the op before which the run in view has stopped, or 0.
	PausedAt func() protocol.ID
	// Connect takes a dragged edge, and OpenMenu a right click, with the pixel. AddOp opens the palette.
	Connect  func(wire protocol.Wire, x, y float64)
	OpenMenu func(x, y float64)
	AddOp    func()
}

// Panel is the graph.
type Panel struct {
	s     *session.Session
	links Links
	look  protocol.Look
	// still is set if the user prefers reduced motion.
	still bool
	view  display.View
	list  display.List
	// framed says that a frame has been asked for.
	framed bool
	// epoch counts the times that IDs have lost their meaning.
	epoch   int
	matches []protocol.ID
	overlay *display.Overlay
	// remarked are the ops that the step has findings on.
	remarked []protocol.ID
	// callers are the calls from which the user has gone to their callees.
	callers []protocol.ID
	// changeSought is 1 or -1 while the next or the previous changed op is still to be selected.
	changeSought int
	drawn
}

// drawn is the state that rests on the IDs of ops.
type drawn struct {
	folded map[protocol.ID]bool
	reveal protocol.ID
	// kept are the ops in sight whose parts an overview is to leave open in the next step.
	kept []protocol.ID
	// refits says that the next picture is to be seen whole.
	refits bool

	asked    string
	revision int
	waiting  bool
	picture  *display.Picture
	shown    protocol.At
	// shownRevision is that of the plan which the picture is of.
	shownRevision int
	// anchor is the op that holds still when the next picture comes.
	anchor protocol.ID
	// left is the op that was selected when the user last went elsewhere, and marked counts the kin last painted.
	left   protocol.ID
	marked int
	// seek says that the view then goes to the selection.
	seek bool
	// pin is set while the picture is that of files which have been replaced.
	pin *pin

	minimap *display.Minimap
	mapRoom display.Rect
	// steering says that the pointer went down on the minimap.
	steering bool
	motion   *motion
	hover    display.Hit
	// overPort says that a drag from here would pick up a wire.
	overPort bool
	wire     *wire
	// outlet is the box from which that wire would leave, or -1.
	outlet int
	picking
	// rows are those of the outline, once it has needed them.
	rows []int
}

var nothing = display.Hit{Box: -1, Edge: -1}

// New returns an empty graph.
func New(s *session.Session, links Links) *Panel {
	p := &Panel{s: s, links: links}
	s.Watch(p.hear)
	return p
}

func (p *Panel) hear(event session.Event) {
	switch event {
	case session.Switched:
		p.callers, p.changeSought = nil, 0
	case session.Renumbered:
		p.epoch++
		p.drawn = drawn{hover: nothing, outlet: -1}
	case session.Reloaded:
		p.carryOver()
	case session.Restarted:
		p.waiting = false
	case session.Simulated:
		p.asked = ""
	case session.Moved:
		p.left, p.picks = p.s.View().Op, nil
		p.keepSelectionInSight()
		p.keepPartsInSight()
	case session.Built:
		p.afterEdit(p.s.LastBuilt())
	case session.Selected:
		p.picks, p.argumentSought = nil, 0
		p.Repaint()
	case session.SoughtElsewhere:
		p.waiting = p.waiting || p.inFront() && p.s.Reached()
		p.seekSelection()
	case session.Sought:
		p.seekSelection()
	}
}

func (p *Panel) inFront() bool { return p.s.Tab() == session.GraphTab }

// Visible says whether there is a picture on the screen.
func (p *Panel) Visible() bool { return p.picture != nil && p.inFront() }

// SVG is the picture of a graph that is visible.
func (p *Panel) SVG(dark bool) string { return p.picture.SVG(dark) }

// ReduceMotion switches animations off or on.
func (p *Panel) ReduceMotion(reduce bool) { p.still = reduce }

// Highlight marks the ops that a search has found.
func (p *Panel) Highlight(matches []protocol.ID) {
	p.matches, p.minimap = matches, nil
	p.Repaint()
}

// SetOverlay draws an analysis over the graph, or with nil none.
func (p *Panel) SetOverlay(overlay *display.Overlay) {
	if overlay != p.overlay {
		p.overlay = overlay
		p.Repaint()
	}
}

// Sync asks for the picture of the moment in view, unless it has done so.
func (p *Panel) Sync() {
	p.syncPicture()
	p.syncNextChange()
	p.syncRemarks()
	p.syncArgument()
	if marked := len(p.s.Marked()); marked != p.marked {
		p.marked = marked
		p.Repaint()
	}
}

func (p *Panel) syncPicture() {
	if !p.inFront() || !p.s.Reached() {
		return
	}
	view := p.s.View()
	if p.picture == nil && p.asked == "" {
		p.reveal, p.seek = view.Op, view.Op != 0
	}
	drawing := protocol.Drawing{At: view.At, Look: p.look, Folded: p.folded, Reveal: p.reveal, Keep: p.kept}
	drawing.Chip = p.links.Chip()
	asked, revision, epoch := string(host.Encode(drawing)), p.s.Revision(), p.epoch
	if asked == p.asked && revision == p.revision {
		return
	}
	p.asked, p.revision, p.waiting = asked, revision, true
	session.Exchange(p.s, protocol.Draw, drawing, nil, func(r session.Outcome) {
		if epoch != p.epoch {
			return
		}
		p.waiting = p.waiting && (asked != p.asked || revision != p.revision)
		p.receive(r)
	})
}

func (p *Panel) receive(r session.Outcome) {
	if r.Fault != nil {
		if !p.s.View().Ours { // the banner tells of that
			p.s.Warn(r.Fault.Message)
		}
		return
	}
	picture, err := display.Decode(r.Bytes)
	if err != nil {
		p.s.Warn(err.Error())
		return
	}
	p.show(picture)
}

func (p *Panel) show(picture *display.Picture) {
	if p.pin != nil {
		p.showReloaded(picture)
		return
	}
	before, from, place := p.picture, p.view, p.s.View()
	p.picture, p.hover = picture, nothing
	p.wire, p.minimap, p.rows, p.outlet = nil, nil, nil, -1
	if before == nil || p.hasNoPlaceToHold(before) {
		p.view = picture.Opening(from.Width, from.Height)
	} else {
		// What an op became takes its place on the screen.
		still := w.Choose(before.Find(place.Op) >= 0 || place.Op == 0, place.Op, p.left)
		p.view = picture.Follow(before, from, cmp.Or(p.anchor, still))
	}
	selected := picture.Find(place.Op)
	isSeenWhole := picture.IsOverview && p.view.Shows(picture.Bounds())
	if p.anchor == 0 && selected < 0 && !isSeenWhole {
		p.view = overPicture(p.view, picture)
		if before == nil || p.shown != place.At {
			p.view = atChanges(p.view, picture)
		}
	}
	isEdited := before != nil && p.shown == place.At && p.shownRevision != p.revision
	if whole, fits := p.whileBuilding(from); isEdited && fits {
		p.view = whole
	} else if selected >= 0 && p.seek {
		p.view = picture.Approach(p.view, selected)
	} else if opened := picture.Find(p.anchor); opened >= 0 && picture.IsOverview {
		p.view = overPicture(picture.Enter(p.view, opened), picture)
	}
	if before != nil && !p.still {
		p.motion = &motion{before: before, from: from}
	}
	p.shown, p.shownRevision, p.anchor, p.refits = place.At, p.revision, 0, false
	p.seek, p.rebuilt = p.seek && p.waiting, p.rebuilt && (p.waiting || !p.s.Reached())
	p.Repaint()
}
