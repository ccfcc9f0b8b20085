package ui

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// inspectorState lasts as long as the selection.
type inspectorState struct {
	// editing names the row that shows a form, and refusal is why the engine did not take it.
	editing string
	refusal *protocol.Fault
	// unfolded names the lists that are shown whole.
	unfolded map[string]bool
}

func (a *App) inspector() g.Node {
	if a.view.Op == 0 || a.view.Op&display.ScopeBit != 0 {
		return div("scroll", key(0), a.stepSummary())
	}
	q := fetch(a, protocol.Inspect, a.view)
	op := q.value
	if op.Op == 0 && q.fresh {
		return div("scroll", key(a.view.Op), div("inspector-head", div("title", h.H2(g.Text("Not in this step")), a.deselectButton()),
			hint("The selected op does not exist here.")), a.historySection(op.History))
	}
	return div("scroll", key(op.Op), g.Iff(op.Op != 0, func() g.Node {
		return g.Group{
			div("inspector-head",
				div("title", h.H2(h.Class("mono"), g.Text(op.Name)), g.If(op.Mark != "", span("badge "+string(op.Mark), string(op.Mark))), a.deselectButton()),
				g.If(op.Note != "", h.P(h.Class("note"), g.Text(op.Note))), problem(op.Fault), a.opActions(op), a.refusalAt("op"),
				g.If(a.canEdit(op) && a.editsBeforePass(), hint("An edit now goes in before the pass, which then runs again."))),
			g.Iff(a.why.open, a.whyNot),
			g.If(op.Text.Value+op.Text.Old != "", section("Text", nil, oldAndNew(op.Text))),
			a.valuesSection(),
			a.attrSection(op),
			a.valueSection("Operands", op.Operands, func(i int, v protocol.Value) g.Node { return a.operandRow(op, i, v) }),
			a.valueSection("Results", op.Results, func(i int, v protocol.Value) g.Node { return a.resultRow(op, i, v) }),
			a.valueSection("Block arguments", op.Arguments, func(_ int, v protocol.Value) g.Node { return a.valueRow(v, "to", nil) }),
			g.If(len(op.Callees) > 0,
				section("Refers to", nil, div("links", a.someLinks("callees", fewLinks, op.Callees)))),
			g.If(len(op.Callers) > 0,
				section("Referred to by", nil, div("links", a.someLinks("callers", fewLinks, op.Callers)))),
			a.historySection(op.History),
			g.If(op.Location+op.Line != "", section("Location", nil,
				g.If(op.Line != "", h.P(h.Class("value"), g.Text(op.Line))),
				g.If(op.Location != "", h.P(h.Class("value"), g.Text(op.Location))))),
		}
	}))
}

// followSelection keeps an op selected as it moves into a compiled program, and out of it when stepping back.
func (a *App) followSelection() {
	if a.view.Op == 0 || a.view.Op&display.ScopeBit != 0 {
		return
	}
	if q := fetch(a, protocol.Inspect, a.view); q.fresh && a.reached() && q.value.Counterpart != 0 {
		a.showOp(q.value.Counterpart)
	}
}

func (a *App) deselectButton() g.Node {
	return a.iconButton("close", "Deselect (Esc)", func() { a.selectOp(0) })
}

func (a *App) canEdit(op protocol.Op) bool {
	return op.Op != 0 && op.Mark != protocol.Removed && !op.Embedded && a.view.Rewrite == 0 && !a.showsDump()
}

// editOp makes an edit of an op. A refusal shows at the open form, or else under the op's name.
func (a *App) editOp(op protocol.Op, edit project.Edit) {
	edit.Op, edit.OpName = op.Op, op.Name
	a.edit(edit, func(fault *protocol.Fault) {
		a.dialog, a.inspected.refusal = nil, &protocol.Fault{Message: fault.Message}
		a.inspected.editing = choose(a.inspected.editing == "", "op", a.inspected.editing)
	})
}

func (a *App) refusalAt(row string) g.Node {
	return g.If(a.inspected.editing == row, problem(a.inspected.refusal))
}

func (a *App) startEditing(row string) func() {
	return func() { a.inspected.editing, a.inspected.refusal = row, nil }
}

// editAtOnce is the action of a button that needs no form.
func (a *App) editAtOnce(op protocol.Op, edit project.Edit) func() {
	return a.once(func() {
		a.inspected.editing = ""
		a.editOp(op, edit)
	})
}

func (a *App) opActions(op protocol.Op) g.Node {
	return div("actions",
		a.button("button small", a.toggleWhyNot, h.Aria("pressed", strconv.FormatBool(a.why.open)), g.Text("Why not?")),
		g.If(a.canEdit(op) && len(op.Parents) > 0, g.Group{
			g.If(len(op.Results) > 0, a.button("button small", func() { a.openPalette(op) }, h.Title("Put a new op between this one and its users"), g.Text("Insert after"))),
			g.If(len(op.Results) > 0 && len(op.Operands) > 0, a.button("button small", a.editAtOnce(op, project.Edit{Kind: project.BypassOp}),
				h.Title("Remove the op, and give its users its operand"), g.Text("Bypass"))),
			a.button("button small", a.editAtOnce(op, project.Edit{Kind: project.DeleteOp}), g.Text("Delete")),
		}))
}

// rowForm shows fields in place of a row while it is being edited.
func (a *App) rowForm(row string, submit func(fields map[string]string), fields ...g.Node) g.Node {
	return a.form("row-form", submit, h.ID("row-form"), g.Group(fields), a.refusalAt(row),
		div("actions", submitButton("Apply"), a.button("button", a.startEditing(""), g.Text("Cancel"))))
}

func (a *App) valueSection(title string, values []protocol.Value, row func(int, protocol.Value) g.Node) g.Node {
	rows := a.firstFew(title, fewRows, len(values), func(i int) g.Node { return row(i, values[i]) })
	return g.If(len(values) > 0, section(title, nil, rows))
}

func (a *App) valueRow(v protocol.Value, direction string, tools g.Node) g.Node {
	return div(choose(v.Was != "", "row changed", "row"),
		div("row-head", g.If(v.Name != "", span("ssa", v.Name)), typeSpan(v.Type), g.If(tools != nil, div("row-tools", tools))),
		g.If(len(v.Fields) > 0, fieldList(v.Fields, true)),
		div("ends", span("muted", choose(len(v.Ends) > 0, direction, "unused")),
			a.someLinks("users of "+strconv.Itoa(int(v.ID)), fewLinks, v.Ends)),
		g.If(v.Was != "" && briefType(v.Was) != briefType(v.Type), div("ends", span("muted", "was"), h.Del(h.Class("mono"), h.Title(v.Was), g.Text(briefType(v.Was))))))
}

func typeSpan(text string) g.Node {
	if text == protocol.UnknownType {
		const why = "Passlens does not know the syntax of the op that defines it, and the text proves no type"
		return h.Span(h.Class("muted"), h.Title(why), g.Text(text))
	}
	return h.Span(h.Class("type"), h.Title(text), g.Text(briefType(text)))
}

// briefType leaves out the parameters of a quantized type, which are shown as fields.
func briefType(text string) string {
	shape, parameters, quantized := strings.Cut(text, "!quant.")
	if !quantized {
		return text
	}
	scheme, _, _ := strings.Cut(parameters, "<")
	return shape + "!quant." + scheme + choose(shape == "", "", ">")
}

func (a *App) operandRow(op protocol.Op, i int, v protocol.Value) g.Node {
	row := "operand " + strconv.Itoa(i)
	if a.inspected.editing != row {
		return a.valueRow(v, "from", g.If(a.canEdit(op), a.iconButton("edit", "Rewire "+row, a.startEditing(row))))
	}
	rewire := func(fields map[string]string) {
		value, _ := strconv.Atoi(fields["value"])
		a.editOp(op, project.Edit{Kind: project.SetOperand, Index: i, Value: protocol.ID(value)})
	}
	return a.rowForm(row, rewire, a.valueChoice("Value of "+row, a.view, v.ID, h.AutoFocus()))
}

// valueChoice offers the values that an op could use.
func (a *App) valueChoice(label string, user protocol.Place, chosen protocol.ID, more ...g.Node) g.Node {
	option := func(v protocol.Value) g.Node {
		text := v.Name + "  " + v.Ends[0].Name + " : " + v.Type
		return h.Option(h.Value(strconv.Itoa(int(v.ID))), g.If(v.ID == chosen, h.Selected()), g.Text(text))
	}
	values := fetch(a, protocol.Candidates, user).value
	return h.Select(h.Name("value"), h.Aria("label", label), g.Group(more), g.Map(values, option))
}

func (a *App) resultRow(op protocol.Op, i int, v protocol.Value) g.Node {
	row := "result " + strconv.Itoa(i)
	if a.inspected.editing != row {
		return a.valueRow(v, "to", g.If(a.canEdit(op), a.iconButton("edit", "Change the type of "+row, a.startEditing(row))))
	}
	return a.rowForm(row, func(fields map[string]string) {
		a.editOp(op, project.Edit{Kind: project.SetType, Index: i, Text: fields["type"]})
	}, field("type", "Type", choose(v.Type == protocol.UnknownType, "", v.Type), h.AutoFocus()))
}

func (a *App) historySection(events []protocol.Event) g.Node {
	if a.timeline.Unread {
		return section("History", nil, hint("This dump is large, so its steps are read as you open them."), h.P(a.button("link", a.readDump, g.Text("Read all steps"))))
	}
	return g.If(len(events) > 0, section("History", nil, h.Ol(h.Class("history"), g.Map(events, func(event protocol.Event) g.Node {
		related := a.firstFew(string(encode(event.Place)), fewLinks, len(event.Related), func(i int) g.Node {
			place := protocol.Place{At: protocol.At{Step: event.RelatedStep}, Op: event.Related[i].Op}
			return a.button("link", func() { a.goTo(place) }, g.Text(event.Related[i].Name))
		})
		return h.Li(h.Class(string(event.Mark)+choose(event.Step == a.view.Step, " now", "")),
			a.button("link pass", func() { a.goTo(event.Place) }, g.Text(event.Pass)), div("ends", h.Span(g.Text(event.Text)), related))
	}))))
}
