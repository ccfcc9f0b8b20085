// Package ui is the page: its state, what each action does to it, and the panels that show it. After every event it
// renders all panels and has the browser patch those that differ.
package ui

import (
	"maps"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

type tab string

const (
	graphTab tab = "graph"
	textTab  tab = "text"
	diffTab  tab = "diff"
)

func tabNamed(name string) tab {
	return choose(name == string(textTab) || name == string(diffTab), tab(name), graphTab)
}

// App is the state of the page.
type App struct {
	browser Browser
	session
	// generation counts the documents and engines so far.
	generation int
	// unanswered counts the requests that are under way.
	unanswered int
	// queries holds a *query for each method that panels fetch.
	queries           map[string]any
	catalog           protocol.Catalog
	examples, lessons []protocol.Example

	// standalone says that the page is an exported HTML file, and embedded that it is a view inside another page.
	standalone, embedded bool

	tab     tab
	dark    bool
	graph   graph
	text    text
	dock    dock
	outline outline
	lesson  lessonState
	// tour is the stop that the tour is at, counted from 1. newcomer says that the address named nothing to open.
	tour     int
	newcomer bool
	// menu is the name of the open menu, and dialog renders the open dialog.
	menu    string
	dialog  func() g.Node
	notice  notice
	chooser chooser
	// pickers counts the times that the picker of passes was opened.
	pickers    int
	breakpoint protocol.Breakpoint
	// lastFailure is the last internal error that was told of.
	lastFailure string

	panels    map[string]*panel
	rendering *panel
	flags     map[string]string
	address   address
	// oldAddress says that the address that was last opened numbers ops as version 1 did.
	oldAddress bool
	// tryingIn is the generation of the engine that is trying an edit, or 0.
	tryingIn int
	// spent says that the last click did what must not be done twice.
	spent bool
}

// panel is an element of index.html as it was last rendered.
type panel struct {
	id, html string
	handlers []func(Event)
}

type notice struct {
	text    string
	warning bool
}

// New returns the page. It shows nothing until it gets an "address" event.
func New(browser Browser) *App {
	a := &App{browser: browser, tab: graphTab, queries: map[string]any{}, panels: map[string]*panel{}, dock: dock{tab: changesTab}}
	a.text.wrap = true
	return a
}

// Handle acts on an event, and says whether it had a meaning.
func (a *App) Handle(event Event) bool {
	used := true
	if !a.attempt(choose(event.Type == "frame", "drawing", "an action"), func() { used = a.act(event) }) {
		a.graph.motion, a.graph.wire = nil, nil
		a.render()
	}
	return used
}

func (a *App) act(event Event) bool {
	switch event.Type {
	case "handler":
		if event.Repeat && a.spent {
			return true
		}
		a.spent = false
		id, number, _ := strings.Cut(event.Handler, ":")
		index, err := strconv.Atoi(number)
		if p := a.panels[id]; p != nil && err == nil && index < len(p.handlers) {
			p.handlers[index](event)
		}
	case "key":
		if !a.pressKey(event.Handler, event.Value) {
			return false
		}
	case "address":
		a.navigate(event.Value)
	case "standalone":
		a.standalone = true
	case "lesson":
		a.openLessonFile(event.Value)
	case "files":
		a.tour = 0
		a.openOffered(origin{}, nil, nil)
	case "data":
		a.loadArgument()
	case "crash":
		a.recoverFromCrash()
	case "warning":
		a.warn(event.Value)
	case "theme":
		a.setTheme(event.Value == "dark")
	case "motion":
		a.graph.still = event.Value == "reduce"
	case "typing":
		a.beginTyping()
	case "typed":
		a.typed(event.Value, event.Fields["printed"])
	case "applyText":
		a.applyText()
	case "textSelection":
		a.selectOp(event.Op)
	default:
		if !a.gesture(event) {
			return true // only the canvas has changed
		}
	}
	a.render()
	return true
}

func (a *App) render() {
	a.attempt("the lesson", a.syncLesson)
	a.attempt("the rewrite", a.syncRewrite)
	a.attempt("the graph", a.syncGraph)
	a.attempt("the changes", a.syncNextChange)
	a.attempt("the drafts", a.syncOldDrafts)
	a.attempt("the text", a.syncText)
	a.attempt("the selection", a.followSelection)
	a.renderPanel("bar", a.bar)
	a.renderPanel("lesson", a.lessonPanel)
	a.renderPanel("outline", a.outlinePanel)
	a.renderPanel("passes", a.passList)
	a.renderPanel("stage-bar", a.stageBar)
	a.renderPanel("overlay", a.overlay)
	a.renderPanel("status", a.statusPanel)
	a.renderPanel("inspector", a.inspector)
	a.renderPanel("dock", a.dockPanel)
	a.renderPanel("notice", a.noticePanel)
	a.renderPanel("dialog", func() g.Node { return g.Iff(a.dialog != nil, a.dialog) })
	flags := map[string]string{"theme": a.theme(), "tab": string(a.tab), "dock": choose(a.dock.shut, "shut", choose(a.dock.tab == simulatorTab, "tall", "open")),
		"tour": a.tourPanel(), "embedded": strconv.FormatBool(a.embedded), "busy": strconv.FormatBool(a.busy()), "pointer": a.graph.pointer()}
	if !maps.Equal(flags, a.flags) {
		a.flags = flags
		tell(a, setFlags, flags)
	}
	a.attempt("the address", a.syncAddress)
}

func (a *App) renderPanel(id string, content func() g.Node) {
	if a.panels[id] == nil {
		a.panels[id] = &panel{id: id, html: "not yet rendered"}
	}
	a.rendering = a.panels[id]
	a.rendering.handlers = nil
	var html strings.Builder
	failure := a.contain("this panel", func() { _ = g.Group{content()}.Render(&html) }) // a Builder does not fail
	if failure != "" {
		html.Reset()
		apology := div("padded", problem(&protocol.Fault{Message: failure}))
		if id == "dialog" {
			apology = a.modal("Internal error", apology)
		}
		_ = apology.Render(&html)
	}
	if html.String() != a.rendering.html {
		a.rendering.html = html.String()
		tell(a, patch, panelHTML{id, html.String()})
	}
}

// on returns the attribute that ties an element's event to a handler.
func (a *App) on(event string, handler func(Event)) g.Node {
	p := a.rendering
	p.handlers = append(p.handlers, handler)
	return g.Attr("data-"+event, p.id+":"+strconv.Itoa(len(p.handlers)-1))
}

// click also closes the open menu.
func (a *App) click(action func()) g.Node {
	return a.on("click", func(Event) {
		a.menu = ""
		action()
	})
}

// once marks an action that takes something away. The rest of a double click then does nothing, whatever has come to lie
// under the pointer.
func (a *App) once(action func()) func() {
	return func() {
		a.spent = true
		action()
	}
}

func (a *App) warn(text string)   { a.notice = notice{text, true} }
func (a *App) inform(text string) { a.notice = notice{text, false} }

func (a *App) theme() string { return choose(a.dark, "dark", "light") }

func (a *App) setTheme(dark bool) {
	a.dark = dark
	tell(a, setStyles, display.Styles(dark))
	a.repaint()
}

func (a *App) toggleTheme() {
	a.setTheme(!a.dark)
	tell(a, keep, setting{"theme", a.theme()})
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
