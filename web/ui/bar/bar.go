// Package bar is the top bar, with its menus and the choice of theme.
package bar

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are what the bar needs of the rest of the page.
type Links struct {
	Search, WayOut func() g.Node
	// Items lists commands by name.
	Items func(names ...string) g.Node
	Visit func(session.Origin)
	// Lesson names the open one.
	Lesson                                       func() string
	OpenPipeline, Share, OpenSheet, Run, Repaint func()
}

// Panel is the bar.
type Panel struct {
	s     *session.Session
	links Links
	dark  bool
}

// New returns the bar.
func New(s *session.Session, links Links) *Panel { return &Panel{s: s, links: links} }

// Dark says which theme the page has.
func (p *Panel) Dark() bool { return p.dark }

// Theme names it.
func (p *Panel) Theme() string { return w.Choose(p.dark, "dark", "light") }

// SetDark is for the theme that the browser asks for.
func (p *Panel) SetDark(dark bool) {
	p.dark = dark
	session.Tell(p.s, host.SetStyles, display.Styles(dark))
	p.links.Repaint()
}

// ToggleTheme is for the user's choice, which is kept.
func (p *Panel) ToggleTheme() {
	p.SetDark(!p.dark)
	session.Tell(p.s, host.Keep, host.Setting{Name: "theme", Value: p.Theme()})
}

// Render shows the bar.
func (p *Panel) Render() g.Node {
	brand := h.H1(h.Class("brand"), g.Text("Passlens"))
	name := w.Span("document clip", p.s.Document().Name)
	if p.s.Mode.Embedded {
		return g.Group{brand, name, p.links.Search(), p.links.WayOut()}
	}
	hosted := !p.s.Mode.Standalone
	return g.Group{
		brand,
		p.s.Menu("file", "File", p.fileMenu),
		g.If(hosted, p.s.Menu("examples", "Examples", p.examplesMenu)),
		w.Button("button quiet", p.links.OpenPipeline, g.Text("Pipeline")),
		g.If(hosted, p.s.Menu("learn", "Learn", p.learnMenu)),
		name,
		p.links.Search(),
		w.Tool("undo", "Undo (Ctrl+Z)", p.s.Undo, w.DisabledIf(!p.s.CanUndo())),
		w.Tool("redo", "Redo (Ctrl+Shift+Z)", p.s.Redo, w.DisabledIf(!p.s.CanRedo())),
		w.Span("divider", ""),
		g.If(hosted, w.Button("button quiet", p.links.Share, g.Text("Share"))),
		p.s.Menu("export", "Export", p.exportMenu),
		w.Tool(w.Choose(p.dark, "sun", "moon"), w.Choose(p.dark, "Light theme", "Dark theme"), p.ToggleTheme),
		w.Tool("help", "Keys and commands (?)", p.links.OpenSheet),
		w.Button("button primary", p.links.Run, h.Title("Run this step on the simulator (R)"),
			w.DisabledIf(p.s.Shown() == 0), w.Icon("play"), g.Text("Run")),
	}
}

func (p *Panel) fileMenu() g.Node {
	return g.Group{
		p.links.Items("New program", "Open files…", "Open a folder…", "Recent work…"),
		g.If(p.s.Document().HasEnds, p.links.Items("Choose feeds and fetches…")),
		h.Hr(),
		p.links.Items("Write a pass", "Compare with another run…"),
		g.If(p.s.Comparing(), p.links.Items("Swap the two runs", "Close the comparison")),
		h.Hr(),
		p.links.Items("Add source files…", "Add a folder of sources…"),
		h.Hr(),
		p.links.Items("Save project"),
	}
}

func (p *Panel) exportMenu() g.Node {
	return p.links.Items(
		"Export this step as MLIR or HLO",
		"Export this step as GraphDef",
		"Export the graph as SVG",
		"Export the graph as PNG",
		"Export the project as one HTML file")
}

func (p *Panel) examplesMenu() g.Node {
	var items g.Group
	for _, entry := range p.s.Examples() {
		origin := session.Example(entry.Name)
		items = append(items, p.siteItem(entry, origin, p.s.Origin() == origin))
	}
	return append(items, h.Hr(), w.Item("The example of a pass…", "", p.openPassExamples))
}

func (p *Panel) learnMenu() g.Node {
	items := g.Group{p.links.Items("Take the tour", "Sheet of keys"), h.Hr(), h.H3(g.Text("Lessons"))}
	for i, entry := range p.s.Lessons() {
		entry.Title = strconv.Itoa(i+1) + ". " + entry.Title
		items = append(items, p.siteItem(entry, session.Lesson(entry.Name), p.links.Lesson() == entry.Name))
	}
	return append(items, h.Hr(), w.Item("Open a lesson from a file…", "", func() { p.s.Pick("file") }))
}

// siteItem opens an example or a lesson.
func (p *Panel) siteItem(entry protocol.Example, origin session.Origin, isOpen bool) g.Node {
	return w.Button("item two-line", func() { p.links.Visit(origin) }, w.Current(isOpen),
		w.Span("label", entry.Title), w.Span("muted", entry.Summary))
}

func (p *Panel) openPassExamples() {
	p.s.OpenChooser("The example of a pass", "Search passes", func() (choices []w.Choice) {
		for _, pass := range p.s.Catalog().Passes {
			visit := func() { p.links.Visit(session.Example(pass.Name)) }
			choices = append(choices, w.Choice{Name: pass.Name, Summary: pass.Summary, Take: visit})
		}
		return choices
	})
}
