// Package stage is what surrounds the graph and the text: the bar above, the first screen, and the banner below.
package stage

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are the parts that other panels lend to the stage.
type Links struct {
	Breadcrumbs, GraphMenu, TextMenu func() g.Node
	DraftBanner, RunsBanner, Legend  func() g.Node
	Pager                            func() g.Node
	// Floating is all that lies over a document's graph or text.
	Floating     func() g.Node
	ReduceButton func(step int) g.Node
	Visit        func(session.Origin)
	ChooseRun    func()
}

// Panel is the stage.
type Panel struct {
	s     *session.Session
	links Links
	lists w.Lists
}

// New returns the stage.
func New(s *session.Session, links Links) *Panel {
	p := &Panel{s: s, links: links}
	s.Watch(func(event session.Event) {
		if event == session.Selected || event == session.Opened {
			p.lists = w.Lists{}
		}
	})
	return p
}

// Bar has the tabs, the breadcrumbs and the menus of the view.
func (p *Panel) Bar() g.Node {
	tab := func(label string, tab session.Tab) g.Node {
		return w.Tab(label, p.s.Tab() == tab, func() { p.s.ShowTab(tab) })
	}
	compared := "Compare"
	if against := p.s.View().Against; against > 0 {
		compared = "Against step " + strconv.Itoa(against-1)
	} else if p.s.Comparing() {
		compared = w.Choose(p.s.View().Other > 0, "Against run A", "Within run B")
	}
	return g.Group{
		w.Div("segments", w.Role("tablist", "View"),
			tab("Graph", session.GraphTab), tab("Text", session.TextTab), tab("Diff", session.DiffTab)),
		h.Nav(h.Class("crumbs"), h.Aria("label", "Breadcrumbs"), p.links.Breadcrumbs()),
		p.s.Menu("compare", compared, p.compareMenu),
		p.s.Menu("view", "View", w.Choose(p.s.Tab() == session.GraphTab, p.links.GraphMenu, p.links.TextMenu)),
	}
}

func (p *Panel) compareWith(against int) {
	p.s.ShowAcross(false)
	p.s.Compare(against)
	p.s.SetMenu("")
}

// stepChoices lists the steps that are worth comparing with.
func (p *Panel) stepChoices() (choices []w.Choice) {
	timeline := p.s.Timeline()
	for i := range timeline.Ready {
		if p.s.Notable(i) {
			name := strconv.Itoa(i) + "  " + timeline.Steps[i].Name
			choices = append(choices, w.Choice{Name: name, Take: w.By(p.compareWith, i+1)})
		}
	}
	return choices
}

func (p *Panel) compareMenu() g.Node {
	const mostSteps = 100
	item := func(label string, against int) g.Node {
		isChosen := p.s.View().Against == against && p.s.View().Other == 0
		return w.CheckItem(label, isChosen, w.By(p.compareWith, against))
	}
	across := w.Item("Compare with another run…", "", p.links.ChooseRun)
	if p.s.Comparing() {
		across = w.CheckItem("Show the difference from run A", p.s.View().Other > 0, func() {
			p.s.ShowAcross(true)
			p.s.SetMenu("")
		})
	}
	items := g.Group{across, h.Hr(), h.H3(g.Text("Show the changes since")), item("The step before", 0)}
	timeline := p.s.Timeline()
	if len(p.stepChoices()) > mostSteps {
		choose := func() { p.s.OpenChooser("Show the changes since", "Search by number or name", p.stepChoices) }
		return append(items, item("The input", 1), w.Item("Another step…", "", choose))
	}
	for i := range timeline.Ready {
		if p.s.Notable(i) {
			items = append(items, item(strconv.Itoa(i)+"  "+timeline.Steps[i].Name, i+1))
		}
	}
	return items
}

func (p *Panel) empty() bool { return p.s.Shown() == 0 && p.s.InputFault() == nil }

// Overlay floats over the graph or the text.
func (p *Panel) Overlay() g.Node {
	if !p.empty() {
		return p.links.Floating()
	}
	if p.s.Activity() != "" {
		return w.Div("splash", w.Hint(p.s.Doing()))
	}
	example := w.Plain("Open an example", func() { p.links.Visit(session.FirstOrigin) })
	return w.Div("splash",
		h.P(g.Text("Drop a .mlir file, a compiler's log or a dump folder here.")),
		w.Div("actions",
			w.Button("button primary", func() { p.s.Pick("file") }, g.Text("Open files…")),
			g.If(!p.s.Mode.Standalone, example)))
}

// Status lies below the graph or the text, where it covers nothing and its height does not move the picture.
func (p *Panel) Status() g.Node {
	if p.empty() {
		return nil
	}
	return g.Group{p.banner(), p.links.Legend(), p.links.Pager()}
}
