package graph

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	w "github.com/passlens/passlens/web/ui/widget"
)

// ColorBy colours the ops by an attribute, or as [protocol.Look] says.
func (p *Panel) ColorBy(by string) { p.look.ColorBy = by }

// ToggleOnlyChanges hides or shows the ops that are far from any change.
func (p *Panel) ToggleOnlyChanges() { p.look.OnlyChanges = !p.look.OnlyChanges }

// ToggleProgramOrder puts each op below the one before it, or lets the edges alone decide.
func (p *Panel) ToggleProgramOrder() { p.look.ProgramOrder = !p.look.ProgramOrder }

// ToggleControlFlow shows the blocks of a function as lists of ops, or as graphs.
func (p *Panel) ToggleControlFlow() { p.look.ControlFlow = !p.look.ControlFlow }

// SetControlFlow is ToggleControlFlow for a lesson.
func (p *Panel) SetControlFlow(on bool) { p.look.ControlFlow = on }

// ToggleShardings writes each value's sharding on its edge, or only its type.
func (p *Panel) ToggleShardings() { p.look.Shardings = !p.look.Shardings }

// ToggleScopes groups the ops by the scopes in their names, or not.
func (p *Panel) ToggleScopes() { p.look.Scopes = !p.look.Scopes }

// Menu has the choices of how the graph is drawn.
func (p *Panel) Menu() g.Node {
	look := &p.look
	flag := func(label string, value *bool, checkedIf bool) g.Node {
		return w.CheckItem(label, *value == checkedIf, func() { *value = !*value })
	}
	color := func(label, by string) g.Node {
		return w.CheckItem(label, look.ColorBy == by, func() { look.ColorBy = by })
	}
	byAttribute := func(fields map[string]string) {
		look.ColorBy = fields["attribute"]
		p.s.SetMenu("")
	}
	return g.Group{
		flag("Only changes and their neighbours", &look.OnlyChanges, true),
		flag("In program order (S)", &look.ProgramOrder, true),
		flag("Large graphs as an overview", &look.Whole, false),
		flag("As a control-flow graph (V)", &look.ControlFlow, true),
		h.Hr(),
		flag("Removed ops as ghosts", &look.HideGhosts, false),
		flag("Control edges", &look.HideControl, false),
		flag("Memory edges", &look.HideMemory, false),
		flag("Shardings on the edges (H)", &look.Shardings, true),
		flag("Constants as chips", &look.SeparateConstants, false),
		flag("An island and its op as one node", &look.SeparateIslands, false),
		flag("Group by name scope", &look.Scopes, true),
		h.Hr(),
		h.H3(g.Text("Colour by")),
		color("Kind of op", ""),
		color("Nothing", "none"),
		color("Dialect", "dialect"),
		color("Device", "device"),
		color("Cluster", "cluster"),
		color("Sharding", protocol.BySharding),
		color("Estimated time", protocol.ByTime),
		color("Estimated memory", protocol.ByMemory),
		color("Quantization error against float", protocol.ByError),
		w.Form("menu-form", byAttribute,
			w.Field("attribute", "Attribute to colour by", "", h.Placeholder("An attribute's name"))),
	}
}

// Tools float over the canvas.
func (p *Panel) Tools() g.Node {
	if !p.Visible() {
		return nil
	}
	return w.Div("zoom card", w.Role("toolbar", "Zoom"),
		w.Tool("plus", "Zoom in (+)", p.ZoomIn),
		w.Tool("minus", "Zoom out (-)", p.ZoomOut),
		w.Tool("fit", "Fit the whole graph (0)", p.Fit),
		w.Tool("focus", "Focus on the selection (F)", p.FocusSelection, w.DisabledIf(p.s.View().Op == 0)))
}

// Legend explains the colours and counts the marks.
func (p *Panel) Legend() g.Node {
	if !p.Visible() {
		return nil
	}
	marks := w.EachCount(p.s.Detail().Value.Counts, func(mark protocol.Mark, n int) g.Node {
		return h.Span(w.Sign(mark), g.Text(w.Number(n)+" "+string(mark)))
	})
	return w.Div("legends", p.colors(), p.views(), p.overviewCard(),
		g.If(len(marks) > 0, w.Div("marks card", marks,
			w.Tool("up", "Previous change (P)", w.By(p.NextChange, -1)),
			w.Tool("down", "Next change (N)", w.By(p.NextChange, 1)))))
}

// views offers the control-flow graph where there is one, and tells of the program order while that is on.
func (p *Panel) views() g.Node {
	flow := w.Small(w.Choose(p.look.ControlFlow, "Show data flow", "Show control flow"), p.ToggleControlFlow, h.Title("V"))
	order := w.Small("Leave program order", p.ToggleProgramOrder, h.Title("S"))
	return g.If(p.picture.HasBlocks || p.look.ProgramOrder,
		w.Div("marks card", w.Div("actions", g.If(p.picture.HasBlocks, flow), g.If(p.look.ProgramOrder, order))))
}

func (p *Panel) colors() g.Node {
	by := p.look.ColorBy
	if by == "" || by == "none" {
		return nil
	}
	var swatches g.Group
	for i, entry := range p.picture.Legend {
		dot := g.El("circle", g.Attr("cx", "8"), g.Attr("cy", "8"), g.Attr("r", "5"),
			g.Attr("stroke", "none"), g.Attr("fill", display.Swatch(i)))
		swatches = append(swatches, w.Div("swatch", g.El("svg", h.Class("icon"), dot),
			w.Span("clip", p.picture.Texts[entry.Label]), w.Span("muted", w.Number(int(entry.Count)))))
	}
	return w.Div("legend card", w.Role("group", "Legend"),
		w.Div("swatch", h.Strong(g.Text(by)), w.Tool("close", "Stop colouring", func() { p.ColorBy("") })),
		swatches,
		g.If(len(swatches) > 0 && by == protocol.BySharding, w.Hint("No colour: not stated")),
		g.If(len(swatches) == 0, w.Hint("No op of this step has one.")))
}

type crumb struct {
	name string
	show func()
}

// Breadcrumbs lead from the module to the selection, in any tab.
func (p *Panel) Breadcrumbs() g.Node {
	nodes := g.Group{g.If(len(p.callers) > 0, w.Tool("back", "Back to the call (Backspace)", p.LeaveCallee))}
	crumbs := p.crumbs()
	// The outermost module goes without saying, and so do the dialects on the way.
	if len(crumbs) > 1 {
		crumbs = crumbs[1:]
	}
	for i, c := range crumbs {
		label := c.name
		_, short, dotted := strings.Cut(label, ".")
		if dotted && i < len(crumbs)-1 && label[0] != '@' && label[0] != '%' {
			label = short
		}
		nodes = append(nodes, w.Button("crumb", c.show, h.Title(c.name), g.Text(label)))
	}
	return nodes
}

func (p *Panel) crumbs() (crumbs []crumb) {
	if box := p.selectedBox(); box >= 0 && p.inFront() {
		for _, outer := range p.picture.Breadcrumbs(box) {
			title := p.picture.Texts[p.picture.Boxes[outer].Title]
			crumbs = append(crumbs, crumb{title, w.By(p.showBox, outer)})
		}
		return crumbs
	}
	op := p.s.Inspect().Value
	if op.Op == 0 {
		return nil
	}
	for _, ref := range append(slices.Clip(op.Parents), op.Ref) {
		name := w.Choose(strings.HasPrefix(ref.Note, "@"), ref.Note, ref.Name)
		crumbs = append(crumbs, crumb{name, func() { p.s.ShowOp(ref.Op) }})
	}
	return crumbs
}
