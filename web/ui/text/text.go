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
	// around is an op of the excerpt that a large program shows, unless the user has asked for its whole text.
	around  protocol.ID
	whole   bool
	excerpt *protocol.Excerpt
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
		switch event {
		case session.TextDropped:
			p.editor = editor{}
		case session.Opened:
			p.around, p.whole, p.excerpt = 0, false, nil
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
	request := protocol.PrintRequest{At: place.At, Diff: p.s.Tab() == session.DiffTab, Whole: p.whole}
	if request.At != p.shown.Request.At || request.Diff != p.shown.Request.Diff || p.shown == (host.TextView{}) {
		p.around = place.Op
	}
	request.Around = p.around
	p.show(host.TextView{
		Request:  request,
		Editable: p.s.Tab() == session.TextTab && place.Rewrite == 0 && !p.s.ShowsDump(),
		Wrap:     p.wrap,
	})
	if kin := p.s.Marked(); !slices.Equal(kin, p.kin) {
		p.kin = kin
		session.Tell(p.s, host.MarkKin, kin)
	}
	if p.selected != place.Op {
		p.selected = place.Op
		session.Ask(p.s, host.SelectText, place.Op, func(isShown bool) {
			if !isShown && p.excerpt != nil && p.s.HasOp() {
				p.around = p.s.View().Op
			}
		})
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
	view.Request.Whole = view.Request.Whole || view.Keep || p.s.ShowsDraft()
	session.Ask(p.s, host.ShowText, view, func(shown *host.ShownText) {
		if shown != nil {
			p.outdated, p.excerpt = shown.Outdated, shown.Excerpt
		}
	})
}

// Pager leads through the excerpts of a large program.
func (p *Panel) Pager() g.Node {
	x := p.excerpt
	if x == nil || p.s.Tab() == session.GraphTab || x.Pages == 1 && p.s.Tab() == session.DiffTab {
		return nil
	}
	turn := func(label string, to protocol.ID) g.Node {
		return w.Small(label, func() { p.around = to }, w.DisabledIf(to == 0))
	}
	whole := w.Choose(p.s.Tab() == session.TextTab && !p.s.ShowsDump(), "Show all, to edit it", "Show all")
	return w.Div("marks card", w.Role("group", "Parts of the text"),
		h.Span(g.Text("Part "+w.Number(x.Page)+" of "+w.Number(x.Pages))),
		w.Div("actions", turn("Earlier", x.Earlier), turn("Later", x.Later),
			g.If(x.Fits, w.Small(whole, func() { p.whole = true }))))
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
