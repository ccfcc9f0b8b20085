package ui

import (
	"path"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

// maxLink is the length of the longest share link. Browsers take more, but chats and trackers cut it off.
const maxLink = 32_000

func (a *App) bar() g.Node {
	brand := h.H1(h.Class("brand"), g.Text("Passlens"))
	if a.embedded {
		return g.Group{brand, span("document clip", a.document.Name), a.searchBox(), a.wayOut()}
	}
	return g.Group{
		brand,
		a.menuButton("file", g.Text("File"), a.menuOf("New program", "Open files…", "Open a folder…", "Recent work…", "", "Save project")),
		g.If(!a.standalone, a.menuButton("examples", g.Text("Examples"), a.examplesMenu)),
		a.button("button quiet", a.openPipeline, g.Text("Pipeline")),
		g.If(!a.standalone, a.menuButton("learn", g.Text("Learn"), a.learnMenu)),
		span("document clip", a.document.Name),
		a.searchBox(),
		a.iconButton("undo", "Undo (Ctrl+Z)", func() { a.travel(&a.undo, &a.redo) }, disabledIf(len(a.undo) == 0)),
		a.iconButton("redo", "Redo (Ctrl+Shift+Z)", func() { a.travel(&a.redo, &a.undo) }, disabledIf(len(a.redo) == 0)),
		span("divider", ""),
		g.If(!a.standalone, a.button("button quiet", a.share, g.Text("Share"))),
		a.menuButton("export", g.Text("Export"), a.menuOf("Export this step as MLIR", "Export the graph as SVG", "Export the graph as PNG", "Export the project as one HTML file")),
		a.iconButton(choose(a.dark, "sun", "moon"), choose(a.dark, "Light theme", "Dark theme"), a.toggleTheme),
		a.iconButton("help", "Keys and commands (?)", a.openKeySheet),
		a.button("button primary", a.simulate, h.Title("Run this step on the simulator (R)"), disabledIf(a.lastReady == 0), icon("play"), g.Text("Run")),
	}
}

// wayOut leads from an embedded view to the whole page. The view's address lacks what the user has done to it.
func (a *App) wayOut() g.Node {
	if len(a.undo) > 0 {
		return a.button("button", a.openInFull, g.Text("Open in Passlens"))
	}
	return fullPageLink("#" + strings.Replace(a.address.Fragment, "&embed=1", "", 1))
}

func fullPageLink(link string) g.Node {
	return h.A(h.Class("button"), h.Href(link), h.Target("_blank"), g.Text("Open in Passlens"))
}

func (a *App) openInFull() {
	const longestAddress = 1_000_000 // Firefox takes no more
	a.withLink(longestAddress, func(link string) {
		if link == "" {
			a.dialog = func() g.Node { return a.shareDialog("") }
			return
		}
		if a.tab != graphTab {
			link += "&tab=" + string(a.tab)
		}
		ask(a, openTab, link, func(opened bool) {
			if !opened {
				a.dialog = func() g.Node { return a.modal("Your work is ready", div("actions", fullPageLink(link))) }
			}
		})
	})
}

// menuOf lists commands by name; an empty name is a rule.
func (a *App) menuOf(names ...string) func() g.Node {
	return func() g.Node {
		commands := a.commands()
		return g.Map(names, func(name string) g.Node {
			if name == "" {
				return h.Hr()
			}
			at := slices.IndexFunc(commands, func(c command) bool { return c.name == name })
			return g.Iff(at >= 0, func() g.Node { return a.item(name, commands[at].shownKey(), commands[at].run) })
		})
	}
}

func (a *App) examplesMenu() g.Node {
	return g.Group{g.Map(a.examples, func(example protocol.Example) g.Node {
		return a.siteItem(example, exampleKey, a.origin == origin{exampleKey, example.Name})
	}), h.Hr(), a.item("The example of a pass…", "", a.openPassExamples)}
}

// siteItem opens an example or a lesson.
func (a *App) siteItem(entry protocol.Example, key string, isOpen bool) g.Node {
	return a.button("item two-line", func() { a.visit(origin{key, entry.Name}) }, current(isOpen), span("label", entry.Title), span("muted", entry.Summary))
}

func (a *App) fileName(suffix string) string {
	name := strings.TrimSuffix(path.Base(a.document.Name), ".gz")
	return strings.TrimSuffix(name, path.Ext(name)) + suffix
}

func (a *App) stepFileName(extension string) string {
	return a.fileName("." + strconv.Itoa(a.view.Step) + extension)
}

// saveReply hands the bytes of the engine's reply to the user as a file.
func saveReply[Request any](a *App, method protocol.Method[Request, none], request Request, how protocol.Method[string, none], name string) {
	exchange(a, method, request, nil, orWarn(a, func(r result[none]) { exchange(a, how, name, r.bytes, orWarn(a, func(result[none]) {})) }))
}

func (a *App) saveProject() { saveReply(a, protocol.Save, a.view, download, a.fileName(".passlens")) }

func (a *App) exportPage() {
	saveReply(a, protocol.Save, a.view, downloadHTML, a.fileName(".html"))
}

// noteOldExport says so if what is exported is not of the text as it stands.
func (a *App) noteOldExport() {
	if a.inputFault != nil {
		a.warn("The input has a parse error, so this export is of the last text that parsed.")
	}
}

func (a *App) exportText() {
	a.noteOldExport()
	saveReply(a, protocol.Export, a.view.At, download, a.stepFileName(".mlir"))
}

func (a *App) exportPicture(how protocol.Method[string, none], extension string) {
	if a.graph.picture == nil || a.tab != graphTab {
		a.warn("Show the graph first; it is exported as you have folded and coloured it.")
		return
	}
	a.noteOldExport()
	exchange(a, how, a.stepFileName(extension), []byte(a.graph.picture.SVG(a.dark)), orWarn(a, func(result[none]) {}))
}

// withLink calls then with a link that holds the project, or with "" if that would be longer than the limit.
func (a *App) withLink(limit int, then func(link string)) {
	exchange(a, protocol.Save, a.view, nil, orWarn(a, func(project result[none]) {
		exchange(a, makeLink, limit, project.bytes, orWarn(a, func(link result[string]) { then(link.value) }))
	}))
}

func (a *App) share() {
	a.withLink(maxLink, func(link string) { a.dialog = func() g.Node { return a.shareDialog(link) } })
}

func (a *App) shareDialog(link string) g.Node {
	save := a.button(choose(link == "", "button primary", "button"), func() { a.closeDialog(); a.saveProject() }, g.Text("Save project"))
	if link == "" {
		return a.modal("Share", hint("This work is too large for a link. The project file holds the same: input, pipeline, edits, step and selection."), div("actions", save))
	}
	frame := `<iframe src="` + link + `&amp;embed=1" title="Passlens" width="100%" height="560"></iframe>`
	return a.modal("Share", hint("The link itself holds the input, the pipeline, your edits, the step and the selection. Nothing is uploaded."),
		field("link", "Link", link, h.ReadOnly()), div("actions", a.copyButton("Copy link", link), save),
		hint("To show this view inside another page:"), field("frame", "HTML that embeds the view", frame, h.ReadOnly()))
}

func (a *App) copyButton(label, text string) g.Node {
	return a.button("button primary", func() {
		a.closeDialog()
		ask(a, copyText, text, func(none) { a.inform("Copied.") })
	}, h.AutoFocus(), g.Text(label))
}
