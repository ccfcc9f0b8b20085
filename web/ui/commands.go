package ui

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/scene/display"
)

// command is an action that has a name, for the palette, and perhaps keys.
type command struct {
	name string
	// keys are separated by spaces; the first is the one shown.
	keys string
	run  func()
}

func (a *App) commands() (all []command) {
	for _, group := range a.commandGroups() {
		all = append(all, group.commands...)
	}
	return all
}

type commandGroup struct {
	title    string
	commands []command
}

func (a *App) commandGroups() []commandGroup {
	toggle := func(flag *bool) func() { return func() { *flag = !*flag } }
	stepping := []command{
		{"Next step", "] j", func() { a.stepBy(1) }},
		{"Previous step", "[ k", func() { a.stepBy(-1) }},
		{"First step", "Home", a.firstStep},
		{"Last step", "End", a.lastStep},
		{"Step into the pass", "i", a.stepInto},
		{"Step out of the pass", "o", a.stepOut},
		{"Run until…", "b", a.openBreakpoint},
	}
	viewing := []command{
		{"Next change", "n", func() { a.nextChange(1) }},
		{"Previous change", "p", func() { a.nextChange(-1) }},
		{"Show only changes", "c", toggle(&a.graph.look.OnlyChanges)},
		{"Search", "/", func() { tell(a, focus, "search") }},
		{"Show the graph", "g", func() { a.tab = graphTab }},
		{"Show the text", "t", func() { a.tab = textTab }},
		{"Show the text's diff", "d", func() { a.tab = diffTab }},
		{"Zoom in", "+ =", func() { a.zoomBy(zoomStep) }},
		{"Zoom out", "-", func() { a.zoomBy(1 / zoomStep) }},
		{"Fit the whole graph", "0", a.fit},
		{"Focus on the selection", "f", a.focusSelection},
		{"Back to the call", "Backspace", a.leaveCallee},
		{"Walk the outline", "l", func() { a.tab = graphTab; tell(a, focus, "outline-tree") }},
	}
	working := []command{
		{"Why not?", "w", a.toggleWhyNot},
		{"Add a pass…", "a", a.openPicker},
		{"Edit the pipeline…", "e", a.openPipeline},
		{"Run the simulator", "r", a.simulate},
		{"Check all steps on the simulator", "", a.checkSteps},
		{"Undo", "Ctrl+z", func() { a.travel(&a.undo, &a.redo) }},
		{"Redo", "Ctrl+Shift+z Ctrl+y", func() { a.travel(&a.redo, &a.undo) }},
	}
	general := []command{
		{"New program", "", a.newProgram},
		{"Open files…", "Ctrl+o", func() { tell(a, pick, "file") }},
		{"Open a folder…", "", func() { tell(a, pick, "folder") }},
		{"Recent work…", "", a.openRecent},
		{"Save project", "Ctrl+s", a.saveProject},
		{"Export this step as MLIR", "", a.exportText},
		{"Export the graph as SVG", "", func() { a.exportPicture(download, ".svg") }},
		{"Export the graph as PNG", "", func() { a.exportPicture(downloadPNG, ".png") }},
		{"Switch between light and dark", "", a.toggleTheme},
		{"Find a command…", "Ctrl+k", a.openCommands},
		{"Sheet of keys", "?", a.openKeySheet},
	}
	if !a.standalone {
		general = append(general, command{"Share a link…", "", a.share}, command{"Export the project as one HTML file", "", a.exportPage}, command{"Take the tour", "", a.startTour})
	}
	return []commandGroup{{"Stepping", stepping}, {"Debugging", working}, {"Viewing", viewing}, {"General", general}}
}

// localKeys are for the sheet of keys; zoneKeys and the editor act on them.
var localKeys = []commandGroup{
	{"In the graph", []command{{name: "Along the edges", keys: "↑ ↓"}, {name: "Along the row", keys: "← →"}, {name: "Fold, open, or go to the callee", keys: "Enter"},
		{name: "Delete the op", keys: "Delete"}, {name: "Deselect", keys: "Esc"}}},
	{"In the pass list", []command{{name: "Step", keys: "↑ ↓"}, {name: "Out of or into a pass", keys: "← →"}, {name: "Also unchanged steps", keys: "Shift+↓"}}},
	{"In a run's timeline", []command{{name: "Earlier or later", keys: "← →"}, {name: "Another core", keys: "↑ ↓"}}},
	{"In the text", []command{{name: "Apply the edit", keys: "Ctrl+Enter"}, {name: "Go to the definition", keys: "F12"}, {name: "Complete a name", keys: "Ctrl+Space"}, {name: "Find", keys: "Ctrl+f"},
		{name: "Leave the text", keys: "Esc"}}},
}

func (a *App) openKeySheet() {
	row := func(c command) g.Node {
		keys := strings.Fields(c.keys)
		if c.run != nil {
			keys = keys[:min(1, len(keys))]
		}
		return g.If(len(keys) > 0, h.Div(h.Dt(g.Text(c.name)), h.Dd(g.Map(keys, func(key string) g.Node { return h.Kbd(g.Text(command{keys: key}.shownKey())) }))))
	}
	a.dialog = func() g.Node {
		return a.modal("Keys", div("key-sheet", h.TabIndex("0"), h.Div(g.Map(append(a.commandGroups(), localKeys...), func(group commandGroup) g.Node {
			return h.Section(h.H3(g.Text(group.title)), h.Dl(g.Map(group.commands, row)))
		}))), div("actions", a.button("button", a.openCommands, h.AutoFocus(), g.Text("Find a command…"))))
	}
}

// shownKey spells a command's first key as menus do.
func (c command) shownKey() string {
	first, _, _ := strings.Cut(c.keys, " ")
	if at := strings.LastIndex(first[:max(0, len(first)-1)], "+") + 1; len(first)-at == 1 {
		return first[:at] + strings.ToUpper(first[at:])
	}
	return first
}

// pressKey acts on a key in a zone of the page, and says whether it has a meaning there.
func (a *App) pressKey(zone, key string) bool {
	if key == "Escape" && zone != "dialog" {
		return a.escape(zone)
	}
	if action := a.zoneKeys(zone)[key]; action != nil {
		action()
		return true
	}
	typing := zone == "field" || zone == "search" || zone == "menu"
	if a.dialog != nil || typing && !slices.Contains([]string{"Ctrl+k", "Ctrl+o", "Ctrl+s"}, key) {
		return false
	}
	for _, c := range a.commands() {
		if slices.Contains(strings.Fields(c.keys), key) {
			c.run()
			return true
		}
	}
	return false
}

func (a *App) zoneKeys(zone string) map[string]func() {
	walk := func(direction display.Direction) func() { return func() { a.walk(direction) } }
	by := func(move func(int), by int) func() { return func() { move(by) } }
	switch zone {
	case "passes":
		return map[string]func(){"ArrowDown": by(a.stepBy, 1), "ArrowUp": by(a.stepBy, -1), "ArrowRight": a.stepInto, "ArrowLeft": a.stepOut,
			"Shift+ArrowDown": by(a.stepEach, 1), "Shift+ArrowUp": by(a.stepEach, -1)}
	case "graph":
		return map[string]func(){"ArrowUp": walk(display.Up), "ArrowDown": walk(display.Down), "ArrowLeft": walk(display.Left), "ArrowRight": walk(display.Right),
			"Enter": func() { a.enter(a.selectedBox()) }, "Delete": a.deleteSelection}
	case "outline":
		return map[string]func(){"ArrowDown": by(a.moveInOutline, 1), "ArrowUp": by(a.moveInOutline, -1), "ArrowRight": by(a.foldInOutline, 1), "ArrowLeft": by(a.foldInOutline, -1),
			"Enter": func() { a.enter(a.selectedBox()) }}
	case "timeline":
		return map[string]func(){"ArrowRight": by(a.moveAlongLane, 1), "ArrowLeft": by(a.moveAlongLane, -1), "ArrowDown": by(a.moveAcrossLanes, 1), "ArrowUp": by(a.moveAcrossLanes, -1)}
	case "search":
		return map[string]func(){"Enter": by(a.nextMatch, 1), "ArrowDown": by(a.nextMatch, 1), "Shift+Enter": by(a.nextMatch, -1), "ArrowUp": by(a.nextMatch, -1)}
	case "chooser":
		return map[string]func(){"ArrowDown": by(a.chooser.move, 1), "ArrowUp": by(a.chooser.move, -1)}
	}
	return nil
}

// stepEach also stops at the steps that changed nothing.
func (a *App) stepEach(by int) { a.showStep(max(0, min(a.view.Step+by, a.timeline.Ready-1))) }

func (a *App) deleteSelection() {
	if op := a.inspectedOp(); a.canEdit(op) && op.Op == a.view.Op {
		a.editAtOnce(op, project.Edit{Kind: project.DeleteOp})()
	}
}

// escape closes the topmost thing.
func (a *App) escape(zone string) bool {
	switch {
	case a.dialog != nil:
		return false
	case zone == "search":
		a.search, a.menu = searchState{cleared: a.search.cleared + 1}, ""
		tell(a, focus, "graph")
	case a.menu != "":
		tell(a, focus, "menu-"+a.menu)
		a.menu = ""
	case a.inspected.editing != "":
		a.inspected.editing = ""
	case zone == "field":
		return false
	case a.notice.text != "":
		a.notice = notice{}
	default:
		a.selectOp(0)
	}
	return true
}
