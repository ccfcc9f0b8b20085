package ui

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

type dockTab string

const (
	changesTab   dockTab = "Attribute changes"
	problemsTab  dockTab = "Problems"
	simulatorTab dockTab = "Simulator"
)

// dock is the panel under the graph.
type dock struct {
	tab  dockTab
	shut bool
	// group is the name and mark of the group of changes whose ops are listed.
	group string
}

func (a *App) openDock(tab dockTab) { a.dock.tab, a.dock.shut = tab, false }

func (a *App) dockPanel() g.Node {
	detail, problems := fetch(a, protocol.Describe, a.view.At).value, a.problems()
	tab := func(tab dockTab, count int, class string) g.Node {
		return a.tabButton(string(tab), a.dock.tab == tab && !a.dock.shut, func() { a.openDock(tab) }, g.If(count > 0, span("badge "+class, number(count))))
	}
	changes := 0
	for _, group := range detail.AttrGroups {
		changes += group.Count
	}
	var content g.Node
	switch {
	case a.dock.shut:
	case a.dock.tab == changesTab:
		content = a.attrChanges(detail)
	case a.dock.tab == problemsTab:
		content = div("scroll padded", problems, g.If(len(problems) == 0, hint("The input parses, and every step leaves valid IR.")))
	default:
		content = a.simulator()
	}
	return g.Group{
		div("panel-head", div("tabs", h.Role("tablist"), h.Aria("label", "Details"), tab(changesTab, changes, ""), tab(problemsTab, len(problems), "removed"), tab(simulatorTab, 0, "")),
			a.iconButton(choose(a.dock.shut, "up", "down"), choose(a.dock.shut, "Show the details", "Hide the details"), func() { a.dock.shut = !a.dock.shut })),
		content,
	}
}

func (a *App) attrChanges(detail protocol.StepDetail) g.Node {
	groups := detail.AttrGroups
	if len(groups) == 0 {
		return div("scroll padded", hint(choose(a.view.At == protocol.At{}, "Step to a pass to see which attributes it adds, removes and changes.", "This step changes no attribute of an op that was there before it.")))
	}
	id := func(group protocol.Group) string { return group.Name + " " + string(group.Mark) }
	chosen := groups[max(0, slices.IndexFunc(groups, func(group protocol.Group) bool { return id(group) == a.dock.group }))]
	prepositions := map[protocol.Mark]string{protocol.Added: " to ", protocol.Removed: " from ", protocol.Changed: " on "}
	return div("master-detail",
		div("scroll", key(a.view.At), g.Map(groups, func(group protocol.Group) g.Node {
			return a.button("line", func() { a.dock.group = id(group) }, current(id(group) == id(chosen)), sign(group.Mark),
				h.Span(h.Class("clip"), span("attr", group.Name), g.Text(" "+string(group.Mark)+prepositions[group.Mark]+plural(group.Count, "op"))))
		})),
		div("scroll", key(id(chosen)), g.Map(chosen.Members, func(member protocol.Member) g.Node {
			return a.button("line member", func() { a.showOp(member.Op) }, current(member.Op == a.view.Op),
				h.Span(h.Class("mono clip"), g.Text(member.Name+" "), span("muted", member.Note)),
				oldAndNew(protocol.Attr{Mark: chosen.Mark, Old: member.Old, Value: member.New}))
		}), g.If(chosen.Count > len(chosen.Members), hint("and "+number(chosen.Count-len(chosen.Members))+" more"))))
}

func current(is bool) g.Node { return g.If(is, h.Aria("current", "true")) }

func (a *App) problems() (rows g.Group) {
	if a.inputFault != nil {
		rows = append(rows, div("problem-row", problem(a.inputFault), a.button("button small", func() { a.view.At, a.tab = protocol.At{}, textTab }, g.Text("Show"))))
	}
	for i, step := range a.timeline.Steps {
		if step.Fault != nil {
			rows = append(rows, div("problem-row", problem(&protocol.Fault{Message: step.Name + ": " + step.Fault.Message}),
				a.button("button small", func() { a.goTo(protocol.Place{At: protocol.At{Step: i}, Op: step.Fault.Op}) }, g.Text("Show")),
				g.If(step.Entry >= 0 && step.Entry < len(a.plan.Entries) && a.plan.Entries[step.Entry].Pass != "",
					a.button("button small", func() { a.reduce(i) }, h.Title("Shrink the IR while the pass still fails in this way"), g.Text("Reduce")))))
		}
	}
	return rows
}
