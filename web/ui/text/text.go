// Package text is the Text and Diff tabs. The editor itself is web/browser/editor.ts.
package text

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Panel knows what the editor shows.
type Panel struct {
	s    *session.Session
	wrap bool
	// kin are the ops whose lines the editor tints.
	kin []protocol.ID
	editor
}

type editor struct {
	shown                host.TextView
	generation, revision int
	selected             protocol.ID
	// outdated says that the step has changed since its draft was begun.
	outdated bool
	// fault is why the draft was refused.
	fault *protocol.Fault
}

// New returns the panel of an empty editor.
func New(s *session.Session) *Panel {
	p := &Panel{s: s, wrap: true}
	s.Watch(func(event session.Event) {
		if event == session.TextDropped {
			p.editor = editor{}
		}
	})
	return p
}

// Sync gives the editor the text and the selection in view.
func (p *Panel) Sync() {
	unread := p.s.InputFault() != nil && p.s.Revision() == 0
	if p.s.Tab() == session.GraphTab || !p.s.Reached() && !unread {
		return
	}
	place := p.s.View()
	p.show(host.TextView{
		Request:  protocol.PrintRequest{At: place.At, Diff: p.s.Tab() == session.DiffTab},
		Editable: p.s.Tab() == session.TextTab && place.Rewrite == 0 && !p.s.ShowsDump(),
		Wrap:     p.wrap,
	})
	if kin := p.s.Marked(); !slices.Equal(kin, p.kin) {
		p.kin = kin
		session.Tell(p.s, host.MarkKin, kin)
	}
	if p.selected != place.Op {
		p.selected = place.Op
		session.Tell(p.s, host.SelectText, place.Op)
	}
}

func (p *Panel) show(view host.TextView) {
	generation, revision := p.s.Generation(), p.s.Revision()
	if view == p.shown && generation == p.generation && revision == p.revision {
		return
	}
	if view.Request != p.shown.Request || generation != p.generation {
		p.s.EndTyping()
		p.fault = nil
	}
	p.shown, p.generation, p.revision = view, generation, revision
	view.Keep = p.s.Typing()
	if p.s.ShowsDraft() {
		view.Draft = p.s.Draft()
	}
	session.Ask(p.s, host.ShowText, view, func(outdated bool) { p.outdated = outdated })
}

// Apply makes the edited text of a later step into a step of its own.
func (p *Panel) Apply() {
	if !p.s.ShowsDraft() {
		return
	}
	p.s.EditText(p.s.Draft().Text, func(fault *protocol.Fault) {
		p.fault = fault
		session.Tell(p.s, host.MarkText, fault)
	})
}

// Menu has the choices of how the text is shown.
func (p *Panel) Menu() g.Node {
	return w.CheckItem("Wrap long lines", p.wrap, func() { p.wrap = !p.wrap })
}

// DraftBanner offers to apply the draft in view.
func (p *Panel) DraftBanner() g.Node {
	message := "Your edit will be a step after this one."
	if p.outdated {
		message = "This step has changed since you typed this. Your edit will be a step after it."
	}
	return w.Div("banner card",
		w.Problem(p.fault),
		g.If(p.fault == nil, h.Span(g.Text(message))),
		w.Button("button small primary", p.Apply, h.Title("Ctrl+Enter"), g.Text("Apply")),
		w.Small("Discard", p.s.DiscardDraft))
}
