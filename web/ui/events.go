package ui

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/web/ui/host"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Handle acts on an event, and says whether it had a meaning.
func (a *App) Handle(event host.Event) bool {
	used := true
	part := w.Choose(event.Type == "frame", "drawing", "an action")
	if !a.s.Attempt(part, func() { used = a.act(event) }) {
		a.graph.Settle()
		a.render()
	}
	return used
}

func (a *App) act(event host.Event) bool {
	switch event.Type {
	case "handler":
		a.runHandler(event)
	case "key":
		if !a.pressKey(event.Handler, event.Value) {
			return false
		}
	case "address":
		a.navigate(event.Value)
	case "standalone":
		a.s.Mode.Standalone = true
		a.nameCommands()
	case "lesson":
		a.lesson.OpenFile(event.Value)
	case "files":
		a.tour.End()
		a.source.Offered(strings.Split(event.Value, "\n"), a.s.OpenBrought)
	case "other":
		a.s.CompareWithPicked()
	case "watching":
		a.s.Watching(event.Value, event.Fields["server"], event.Fields["broken"] != "")
	case "rewritten":
		a.s.Rewritten(event.Value, event.Fields["when"], event.Fields["same"] != "", event.Fields["inPlace"] != "")
	case "sources":
		a.source.Picked(strings.Split(event.Value, "\n"))
	case "scrolled":
		scrolled := w.Choose(event.Handler == "source", a.source.Scrolled, a.passes.Scrolled)
		scrolled(w.Window{Top: int(event.Y), Height: int(event.DY)})
	case "data":
		a.simulator.LoadPicked()
	case "arguments":
		a.simulator.LoadDropped()
	case "crash":
		a.s.Recover()
	case "warning":
		a.s.Warn(event.Value)
	case "notice":
		a.s.Inform(event.Value)
	case "progress":
		a.s.SetShare(event.X)
	case "theme":
		a.bar.SetDark(event.Value == "dark")
	case "motion":
		a.graph.ReduceMotion(event.Value == "reduce")
	case "typing":
		a.s.BeginTyping()
	case "typed":
		a.s.Typed(event.Value, event.Fields["printed"])
	case "scriptTyping":
		a.s.Secure()
	case "scriptTyped":
		a.script.Typed(event.Handler, event.Value)
	case "scriptFile":
		a.script.Dropped(event.Handler, event.Value)
	case "pasted":
		a.editor.Pasted(event.Value)
	case "clipboard":
		a.editor.DoubtClipboard()
	case "applyText":
		a.text.Apply()
	case "textSelection":
		a.s.Select(event.Op)
	default:
		if !a.graph.Handle(event) {
			return true // only the canvas has changed
		}
	}
	a.render()
	return true
}

func (a *App) runHandler(event host.Event) {
	id, number, _ := strings.Cut(event.Handler, ":")
	index, err := strconv.Atoi(number)
	sheet := a.sheets[id]
	if !a.s.Admits(event) || sheet == nil || err != nil || index >= len(sheet.Handlers) {
		return
	}
	handler := sheet.Handlers[index]
	if handler.ClosesMenu {
		a.s.SetMenu("")
	}
	handler.Run(event)
}

// keysWhileTyping are the commands that a field does not take for itself.
var keysWhileTyping = []string{"Ctrl+k", "Ctrl+o", "Ctrl+s"}

// pressKey acts on a key in a zone of the page, and says whether it has a meaning there.
func (a *App) pressKey(zone, key string) bool {
	if key == "Escape" && zone != "dialog" {
		return a.escape(zone)
	}
	action := a.zoneKeys(zone)[key]
	typing := zone == "field" || zone == "search" || zone == "menu"
	taken := a.s.HasDialog() || typing && !slices.Contains(keysWhileTyping, key)
	if action == nil && !taken {
		action = a.commands.Keys()[key]
	}
	if action == nil {
		return false
	}
	action()
	return true
}

func (a *App) zoneKeys(zone string) w.Keys {
	switch zone {
	case "passes":
		return a.passes.Keys()
	case "runs":
		return a.runs.Keys()
	case "chart":
		return a.passes.ChartKeys()
	case "source":
		return a.source.Keys()
	case "graph":
		keys := a.graph.Keys()
		maps.Copy(keys, a.editor.Keys())
		return keys
	case "outline":
		return a.graph.OutlineKeys()
	case "timeline":
		return a.simulator.Keys()
	case "search":
		return a.search.Keys()
	case "chooser":
		return a.s.ChooserKeys()
	}
	return nil
}

// escape closes the topmost thing.
func (a *App) escape(zone string) bool {
	switch {
	case a.s.HasDialog():
		return false
	case zone == "search":
		a.search.Leave()
	case a.s.OpenMenu() != "":
		a.s.Focus("menu-" + a.s.OpenMenu())
		a.s.SetMenu("")
	case a.inspector.Editing():
		a.inspector.Cancel()
	case zone == "field":
		return false
	case a.s.HasNotice():
		a.s.Dismiss()
	default:
		a.s.Select(0)
	}
	return true
}
