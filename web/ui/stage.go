package ui

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

func (a *App) stageBar() g.Node {
	tab := func(label string, tab tab) g.Node { return a.tabButton(label, a.tab == tab, func() { a.tab = tab }) }
	return g.Group{
		div("segments", h.Role("tablist"), h.Aria("label", "View"), tab("Graph", graphTab), tab("Text", textTab), tab("Diff", diffTab)),
		h.Nav(h.Class("crumbs"), h.Aria("label", "Breadcrumbs"), a.breadcrumbs()),
		a.menuButton("compare", g.Text(choose(a.view.Against > 0, "Against step "+strconv.Itoa(a.view.Against-1), "Compare")), a.compareMenu),
		a.menuButton("view", g.Text("View"), a.viewMenu),
	}
}

func (a *App) breadcrumbs() g.Node {
	var names []string
	var actions []func()
	if box := a.selectedBox(); box >= 0 && a.tab == graphTab {
		picture := a.graph.picture
		for _, outer := range picture.Breadcrumbs(box) {
			names, actions = append(names, picture.Texts[picture.Boxes[outer].Title]), append(actions, func() { a.showBox(outer) })
		}
	} else if op := a.inspectedOp(); op.Op != 0 {
		for _, ref := range append(slices.Clip(op.Parents), op.Ref) {
			names, actions = append(names, choose(strings.HasPrefix(ref.Note, "@"), ref.Note, ref.Name)), append(actions, func() { a.showOp(ref.Op) })
		}
	}
	crumbs := g.Group{g.If(len(a.callers) > 0, a.iconButton("back", "Back to the call (Backspace)", a.leaveCallee))}
	// The outermost module goes without saying, and so do the dialects on the way.
	for i := choose(len(names) > 1, 1, 0); i < len(names); i++ {
		label := names[i]
		if _, short, dotted := strings.Cut(label, "."); dotted && i < len(names)-1 && label[0] != '@' {
			label = short
		}
		crumbs = append(crumbs, a.button("crumb", actions[i], h.Title(names[i]), g.Text(label)))
	}
	return crumbs
}

// inspectedOp is the selected op as far as it is known.
func (a *App) inspectedOp() protocol.Op {
	if a.view.Op == 0 || a.view.Op&display.ScopeBit != 0 {
		return protocol.Op{}
	}
	return fetch(a, protocol.Inspect, a.view).value
}

func (a *App) compareMenu() g.Node {
	items := g.Group{h.H3(g.Text("Show the changes since")), a.checkItem("The step before", a.view.Against == 0, func() { a.view.Against, a.menu = 0, "" })}
	for i := range a.timeline.Ready {
		if a.notable(i) {
			items = append(items, a.checkItem(strconv.Itoa(i)+"  "+a.timeline.Steps[i].Name, a.view.Against == i+1, func() { a.view.Against, a.menu = i+1, "" }))
		}
	}
	return items
}

func (a *App) viewMenu() g.Node {
	look := &a.graph.look
	flag := func(label string, value *bool, checkedIf bool) g.Node {
		return a.checkItem(label, *value == checkedIf, func() { *value = !*value })
	}
	if a.tab != graphTab {
		return flag("Wrap long lines", &a.text.wrap, true)
	}
	color := func(label, by string) g.Node {
		return a.checkItem(label, look.ColorBy == by, func() { look.ColorBy = by })
	}
	return g.Group{
		flag("Only changes and their neighbours", &look.OnlyChanges, true), h.Hr(),
		flag("Removed ops as ghosts", &look.HideGhosts, false),
		flag("Control edges", &look.HideControl, false),
		flag("Constants as chips", &look.SeparateConstants, false),
		flag("An island and its op as one node", &look.SeparateIslands, false),
		flag("Group by name scope", &look.Scopes, true), h.Hr(),
		h.H3(g.Text("Colour by")), color("Kind of op", ""), color("Nothing", "none"), color("Dialect", "dialect"), color("Device", "device"), color("Cluster", "cluster"),
		color("Estimated time", protocol.ByTime), color("Estimated memory", protocol.ByMemory), color("Quantization error against float", protocol.ByError),
		a.form("menu-form", func(fields map[string]string) { look.ColorBy, a.menu = fields["attribute"], "" },
			field("attribute", "Attribute to colour by", "", h.Placeholder("An attribute's name"))),
	}
}

// overlay floats over the graph or the text.
func (a *App) overlay() g.Node {
	if a.lastReady == 0 && a.inputFault == nil {
		return div("splash", g.If(a.activity != "", hint(a.activity+"…")), g.If(a.activity == "", g.Group{h.P(g.Text("Drop a .mlir file, a compiler's log or a dump folder here.")),
			div("actions", a.button("button primary", func() { tell(a, pick, "file") }, g.Text("Open files…")),
				g.If(!a.standalone, a.button("button", func() { a.visit(firstOrigin) }, g.Text("Open an example"))))}))
	}
	return g.Group{a.tourCard(), a.hoverCard(), g.Iff(a.tab == graphTab && a.graph.picture != nil, func() g.Node {
		return g.Group{div("zoom card", h.Role("toolbar"), h.Aria("label", "Zoom"),
			a.iconButton("plus", "Zoom in (+)", func() { a.zoomBy(zoomStep) }), a.iconButton("minus", "Zoom out (-)", func() { a.zoomBy(1 / zoomStep) }),
			a.iconButton("fit", "Fit the whole graph (0)", a.fit), a.iconButton("focus", "Focus on the selection (F)", a.focusSelection, disabledIf(a.view.Op == 0)))}
	})}
}

// statusPanel lies below the graph or the text, where it covers nothing and its height does not move the picture.
func (a *App) statusPanel() g.Node {
	if a.lastReady == 0 && a.inputFault == nil {
		return nil
	}
	return g.Group{a.banner(), g.Iff(a.tab == graphTab && a.graph.picture != nil, a.legend)}
}

const zoomStep = 1.5

func (a *App) banner() g.Node {
	detail := fetch(a, protocol.Describe, a.view.At).value
	switch rewrite := detail.Rewrite; {
	case a.inputFault != nil:
		return div("banner card", problem(a.inputFault), g.If(a.tab == graphTab && a.lastReady > 0, span("muted", "This is the last graph that parsed.")))
	case a.showsDraft():
		return a.draftBanner()
	case a.step().Unplaced != nil:
		return a.unplacedBanner()
	case rewrite != nil && a.view.Rewrite > 0:
		return div("banner card", span("badge", strconv.Itoa(rewrite.Number)+" of "+number(a.step().Rewrites)), h.Strong(g.Text(rewrite.Name)),
			g.If(len(rewrite.Matched) > 0,
				div("ends", span("muted", "matched"), a.someLinks("matched", 3, rewrite.Matched))),
			g.If(len(rewrite.Made) > 0, div("ends", span("muted", "made"), a.someLinks("made", 3, rewrite.Made))))
	case detail.Fault != nil:
		return div("banner card", problem(detail.Fault), g.If(detail.Fault.Op != 0, a.button("button small", func() { a.showOp(detail.Fault.Op) }, g.Text("Show"))),
			g.Iff(a.step().Fault != nil, func() g.Node { return a.reduceButton(a.view.Step) }))
	case a.view.Ours:
		if q := fetch(a, protocol.Describe, a.view.At); !q.fresh || q.fault != nil {
			return g.If(q.fresh, div("banner card", problem(q.fault)))
		}
		return div("banner card", g.Text(choose(detail.Counts == protocol.Counts{}, "Our pass gives the same IR as the dump.", "The marks lead from the result of our pass to the dump's.")))
	case a.view.Against > 0 && detail.Counts == protocol.Counts{}:
		return div("banner card", g.Text("This step and step "+strconv.Itoa(a.view.Against-1)+" have the same IR."))
	case a.view.Against-1 > a.view.Step:
		later := "step " + strconv.Itoa(a.view.Against-1)
		text := "The marks run backwards, from the later " + later + " to this one: + is an op that " +
			later + " no longer has, and − one that is still to come."
		return div("banner card", g.Text(text))
	}
	return nil
}

func (a *App) legend() g.Node {
	picture, c := a.graph.picture, fetch(a, protocol.Describe, a.view.At).value.Counts
	var entries g.Group
	for i, n := range []int{c.Added, c.Removed, c.Modified, c.Moved} {
		if mark := []protocol.Mark{protocol.Added, protocol.Removed, protocol.Changed, protocol.Moved}[i]; n > 0 {
			entries = append(entries, h.Span(sign(mark), g.Text(number(n)+" "+string(mark))))
		}
	}
	colors := make(g.Group, len(picture.Legend))
	for i, entry := range picture.Legend {
		colors[i] = div("swatch", g.El("svg", h.Class("icon"), g.El("circle", g.Attr("cx", "8"), g.Attr("cy", "8"), g.Attr("r", "5"), g.Attr("stroke", "none"), g.Attr("fill", display.Swatch(i)))),
			span("clip", picture.Texts[entry.Label]), span("muted", number(int(entry.Count))))
	}
	return div("legends",
		g.If(a.graph.look.ColorBy != "" && a.graph.look.ColorBy != "none", div("legend card", h.Role("group"), h.Aria("label", "Legend"),
			div("swatch", h.Strong(g.Text(a.graph.look.ColorBy)), a.iconButton("close", "Stop colouring", func() { a.graph.look.ColorBy = "" })), colors,
			g.If(len(colors) == 0, hint("No op of this step has one.")))),
		g.If(len(entries) > 0, div("marks card", entries,
			a.iconButton("up", "Previous change (P)", func() { a.nextChange(-1) }), a.iconButton("down", "Next change (N)", func() { a.nextChange(1) }))))
}
