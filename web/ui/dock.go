package ui

import (
	"slices"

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
	// group is the name and mark of the group of changes whose ops are listed.
	group string
}

func (a *App) openDock(tab dockTab) { a.dock.tab, a.dock.shut = tab, false }

func (a *App) dockPanel() g.Node {
	detail, problems := fetch(a, protocol.Describe, a.view.At).value, a.problems()
	tab := func(tab dockTab, count int) g.Node {
		return a.tabButton(choose(tab == changesTab && a.view.At == protocol.At{}, "Ops", string(tab)), a.dock.tab == tab && !a.dock.shut, func() { a.openDock(tab) }, g.If(count > 0, span("badge removed", number(count))))
	}
	var content g.Node
	switch {
	case a.dock.shut:
	case a.dock.tab == changesTab:
		content = a.changes(detail)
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

func groupID(group protocol.Group) string { return group.Name + " " + string(group.Mark) }

// changes lists the groups of a step's changes, and beside them the ops of one.
func (a *App) changes(detail protocol.StepDetail) g.Node {
	valued := slices.Concat(detail.AttrGroups, detail.TypeGroups)
	slices.SortStableFunc(valued, func(a, b protocol.Group) int { return b.Count - a.Count })
	groups := slices.Concat(valued, detail.OpGroups)
	if len(groups) == 0 {
		return div("scroll padded", g.If(a.reached(), hint("This step changes nothing.")))
	}
	chosen := max(0, slices.IndexFunc(groups, func(group protocol.Group) bool { return groupID(group) == a.dock.group }))
	prepositions := map[protocol.Mark]string{protocol.Added: " to ", protocol.Removed: " from ", protocol.Changed: " on "}
	rows := make(g.Group, len(groups))
	for i, group := range groups {
		label := g.Group{span("mono clip", group.Name), span("muted", number(group.Count)+" "+string(group.Mark))}
		if i < len(valued) {
			label = g.Group{h.Span(h.Class("clip"), span("attr", group.Name), g.Text(" "+string(group.Mark)+prepositions[group.Mark]+plural(group.Count, "op")))}
		}
		rows[i] = a.button("line", func() { a.dock.group = groupID(group) }, current(i == chosen), g.If(i == chosen, h.Data("reveal", groupID(group))), g.If(group.Mark != "", sign(group.Mark)), label)
	}
	group := groups[chosen]
	return div("master-detail", div("scroll", key(a.view.At), rows),
		div("scroll", key(groupID(group)), g.Map(group.Members, func(member protocol.Member) g.Node {
			return a.button("line member", func() { a.showOp(member.Op) }, current(member.Op == a.view.Op),
				h.Span(h.Class("mono clip"), g.Text(member.Name+" "), span("muted", member.Note)),
				g.If(member.Old+member.New != "", oldAndNew(protocol.Attr{Mark: choose(chosen < len(valued), group.Mark, ""), Old: member.Old, Value: member.New})))
		}), g.If(group.Count > len(group.Members), hint("and "+number(group.Count-len(group.Members))+" more"))))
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
