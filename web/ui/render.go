package ui

import (
	"maps"
	"strconv"

	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

func (a *App) render() {
	a.s.Attempt("the lesson", a.lesson.Sync)
	a.s.Sync()
	a.s.Attempt("the sources", a.source.Sync)
	a.s.Attempt("the problems", a.problems.Sync)
	a.s.Attempt("the script", a.script.Sync)
	a.s.Attempt("the analysis", a.analysis.Sync)
	a.graph.SetOverlay(a.analysis.Overlay())
	a.s.Attempt("the graph", a.graph.Sync)
	a.s.Attempt("the text", a.text.Sync)
	a.s.Attempt("the selection", a.inspector.Sync)
	a.editor.Sync()

	a.fill("bar", a.bar.Render)
	a.fill("lesson", a.lesson.Render)
	a.fill("outline", a.graph.Outline)
	a.fill("passes", w.Choose(a.s.Comparing(), a.runs.Render, a.passes.Render))
	a.fill("watches", a.runs.Watches)
	a.fill("stage-bar", a.stage.Bar)
	a.fill("overlay", a.stage.Overlay)
	a.fill("status", a.stage.Status)
	a.fill("script-head", a.script.Head)
	a.fill("script-foot", a.script.Foot)
	a.fill("inspector", a.inspector.Render)
	a.fill("dock", a.dock.Render)
	a.fill("notice", a.s.Notice)
	a.fill("dialog", a.s.Dialog)

	a.syncFlags()
	a.s.Attempt("the address", a.syncAddress)
}

// fill renders the content of an element of index.html.
func (a *App) fill(id string, content func() g.Node) {
	var sheet *w.Sheet
	failure := a.s.Contain("this panel", func() { sheet = w.Draw(id, content()) })
	if failure != "" {
		apology := w.Div("padded", w.Alert(failure))
		if id == "dialog" {
			apology = a.s.Modal("Internal error", apology)
		}
		sheet = w.Draw(id, apology)
	}
	last := a.sheets[id]
	a.sheets[id] = sheet
	if last == nil || last.String() != sheet.String() {
		session.Tell(a.s, host.Patch, host.PanelHTML{ID: id, HTML: sheet.String()})
	}
}

func (a *App) syncFlags() {
	flags := map[string]string{
		"theme":     a.bar.Theme(),
		"tab":       string(a.s.Tab()),
		"dock":      a.dock.Size(),
		"tour":      a.tour.Target(),
		"embedded":  strconv.FormatBool(a.s.Mode.Embedded),
		"comparing": strconv.FormatBool(a.s.Comparing()),
		"script":    strconv.FormatBool(a.script.IsOpen()),
		"busy":      strconv.FormatBool(a.s.Busy()),
		"pointer":   a.graph.Pointer(),
	}
	if !maps.Equal(flags, a.flags) {
		a.flags = flags
		session.Tell(a.s, host.SetFlags, flags)
	}
}
