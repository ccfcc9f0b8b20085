package ui

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

type dockTab string

const (
	changesTab   dockTab = "Changes"
	problemsTab  dockTab = "Problems"
	simulatorTab dockTab = "Simulator"
)

// dock is the panel under the graph.
type dock struct {
	tab  dockTab
	shut bool
	// members says which ops are listed beside the groups of changes.
	members protocol.MemberPage
}

func (a *App) openDock(tab dockTab) { a.dock.tab, a.dock.shut = tab, false }

func (a *App) dockPanel() g.Node {
	problems := a.problems()
	tab := func(tab dockTab, count int) g.Node {
		return a.tabButton(choose(tab == changesTab && a.view.At == protocol.At{}, "Ops", string(tab)), a.dock.tab == tab && !a.dock.shut, func() { a.openDock(tab) }, g.If(count > 0, span("badge removed", number(count))))
	}
	var content g.Node
	switch {
	case a.dock.shut:
	case a.dock.tab == changesTab:
		content = a.changes()
	case a.dock.tab == problemsTab:
		content = div("scroll padded", problems, g.If(len(problems) == 0, hint("The input parses, and every step leaves valid IR.")))
	default:
		content = a.simulator()
	}
	return g.Group{
		div("panel-head", div("tabs", h.Role("tablist"), h.Aria("label", "Details"),
			tab(changesTab, 0), tab(problemsTab, len(problems)), tab(simulatorTab, 0)),
			a.iconButton(choose(a.dock.shut, "up", "down"), choose(a.dock.shut, "Show the details", "Hide the details"), func() { a.dock.shut = !a.dock.shut })),
		content,
	}
}

func current(is bool) g.Node { return g.If(is, h.Aria("current", "true")) }

func (a *App) problems() (rows g.Group) {
	if a.inputFault != nil {
		rows = append(rows, div("problem-row", problem(a.inputFault), a.button("button small", func() { a.view.At, a.tab = protocol.At{}, textTab }, g.Text("Show"))))
	}
	for i, step := range a.timeline.Steps {
		if step.Unplaced != nil {
			show := func() { a.goTo(protocol.Place{At: protocol.At{Step: i}, Op: step.Unplaced.Op}) }
			rows = append(rows, div("problem-row", unplacedProblem(step), a.button("button small", show, g.Text("Show"))))
		}
		for _, stranger := range step.Strangers {
			show := func() { a.goTo(protocol.Place{At: protocol.At{Step: i}, Op: stranger.Op}) }
			note := hint(step.Name + ": " + stranger.Message)
			rows = append(rows, div("problem-row", note, a.button("button small", show, g.Text("Show"))))
		}
		if step.Fault != nil {
			rows = append(rows, div("problem-row", problem(&protocol.Fault{Message: step.Name + ": " + step.Fault.Message}),
				a.button("button small", func() { a.goTo(protocol.Place{At: protocol.At{Step: i}, Op: step.Fault.Op}) }, g.Text("Show")),
				a.reduceButton(i)))
		}
	}
	return rows
}

// reduceButton is for a step that has failed; it shows if that is one of our passes.
func (a *App) reduceButton(step int) g.Node {
	at := a.timeline.Steps[step].Entry
	return g.If(at >= 0 && at < len(a.plan.Entries) && a.plan.Entries[at].Pass != "",
		a.button("button small", func() { a.reduce(step) }, h.Title("Shrink the IR while the pass still fails in this way"), g.Text("Reduce")))
}
