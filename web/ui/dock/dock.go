// Package dock is the row of tabs under the stage.
package dock

import (
	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Tab names one of the dock's panels.
type Tab string

// The tabs.
const (
	Changes     Tab = "Changes"
	Problems    Tab = "Problems"
	Simulator   Tab = "Simulator"
	Analyses    Tab = "Analyses"
	Source      Tab = "Source"
	Collectives Tab = "Collectives"
)

// Links are the panels in the dock.
type Links struct {
	Content      map[Tab]func() g.Node
	ProblemCount func() int
}

// Panel is the dock.
type Panel struct {
	s     *session.Session
	links Links
	tab   Tab
	shut  bool
}

// New returns a dock that is open at the changes.
func New(s *session.Session, links Links) *Panel { return &Panel{s: s, links: links, tab: Changes} }

// Open shows a tab.
func (p *Panel) Open(tab Tab) { p.tab, p.shut = tab, false }

// Shows says whether a tab is in view.
func (p *Panel) Shows(tab Tab) bool { return p.tab == tab && !p.shut }

// Size names the dock's height for the styles.
func (p *Panel) Size() string {
	switch {
	case p.shut:
		return "shut"
	case p.tab == Simulator || p.tab == Source || p.tab == Collectives:
		return "tall"
	}
	return "open"
}

// Render shows the tabs, and the content of one.
func (p *Panel) Render() g.Node {
	tab := func(tab Tab, label string, count int) g.Node {
		badge := g.If(count > 0, w.Span("badge removed", w.Number(count)))
		return w.Tab(label, p.Shows(tab), func() { p.Open(tab) }, badge)
	}
	tabs := w.Div("tabs", w.Role("tablist", "Details"),
		tab(Changes, w.Choose(p.s.View().At == protocol.At{}, "Ops", "Changes"), 0),
		tab(Problems, "Problems", p.links.ProblemCount()),
		tab(Analyses, "Analyses", 0),
		tab(Source, "Source", 0),
		tab(Collectives, "Collectives", 0),
		tab(Simulator, "Simulator", 0))
	toggle := func() { p.shut = !p.shut }
	if p.shut {
		return w.Div("panel-head", tabs, w.Tool("up", "Show the details", toggle))
	}
	return g.Group{w.Div("panel-head", tabs, w.Tool("down", "Hide the details", toggle)), p.links.Content[p.tab]()}
}
