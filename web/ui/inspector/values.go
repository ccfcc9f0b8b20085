package inspector

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

type valueRow func(op protocol.Op, index int, value protocol.Value) g.Node

const newOperandRow = "new operand"

// valueSection is left out if it has no values, and no tool to add one.
func (p *Panel) valueSection(
	title string, op protocol.Op, values []protocol.Value, row valueRow, tool g.Node, more ...g.Node,
) g.Node {
	rows := p.lists.FirstFew(title, w.FewRows, len(values), func(i int) g.Node { return row(op, i, values[i]) })
	return g.If(len(values) > 0 || tool != nil, w.Section(title, tool, rows, g.Group(more)))
}

func (p *Panel) operandSection(op protocol.Op) g.Node {
	var tool, form g.Node
	if len(op.OpenSlots) > 0 {
		tool = p.editTool(op, "plus", "Add an operand", newOperandRow)
	}
	if p.editing == newOperandRow {
		option := func(slot string) g.Node { return w.Option(slot, slot, false) }
		slots := h.Select(h.Name("slot"), h.Aria("label", "Run of operands"), g.If(len(op.OpenSlots) < 2, h.Hidden("")),
			g.Map(op.OpenSlots, option))
		form = p.operandForm(op, newOperandRow, project.Edit{Kind: project.AddOperand}, 0, slots)
	}
	return p.valueSection("Operands", op, op.Operands, p.operandRow, tool, form)
}

// operandForm offers the values that the op can see, and a new constant.
func (p *Panel) operandForm(op protocol.Op, row string, edit project.Edit, now protocol.ID, first g.Node) g.Node {
	submit := func(fields map[string]string) {
		edit.Name, edit.Text = fields["slot"], strings.TrimSpace(fields["number"])
		edit.Value = w.Choose(edit.Text == "", w.ChosenValue(fields), 0)
		p.EditOp(op, edit)
	}
	candidates := session.Fetch(p.s, protocol.Candidates, p.s.View()).Value
	return p.rowForm(row, submit, first, w.ValueChoice("Value of "+row, candidates, now, h.AutoFocus()),
		w.Field("number", "Number for "+row, "", h.Placeholder("or a number")))
}

func (p *Panel) operandRow(op protocol.Op, i int, v protocol.Value) g.Node {
	row := "operand " + strconv.Itoa(i)
	if p.editing == row {
		return p.operandForm(op, row, project.Edit{Kind: project.SetOperand, Index: i}, v.ID, nil)
	}
	tools := p.editTool(op, "edit", "Rewire "+row, row)
	if tools != nil && (!v.Hole || !v.Required) {
		remove := p.editAtOnce(op, project.Edit{Kind: project.RemoveOperand, Index: i})
		tools = g.Group{tools, w.Tool("trash", w.Choose(v.Required, "Disconnect ", "Remove ")+row, remove)}
	}
	if v.Hole {
		connect := w.Link("Connect it", func() { p.editing, p.refusal = row, nil })
		return w.Div("row",
			w.Div("row-head", w.Span("ssa", "?"), w.Span("slot", v.Slot), g.If(tools != nil, w.Div("row-tools", tools))),
			w.Div("ends", w.Span("muted", "not connected yet"), g.If(tools != nil, connect)))
	}
	return p.value(v, "from", tools)
}

func (p *Panel) addArgumentTool(op protocol.Op) g.Node {
	add := w.Tool("plus", "Add an argument", w.By(p.links.Editor.AddArgumentTo, op.Op))
	return g.If(op.TakesArguments && p.s.CanEdit(op), add)
}

func (p *Panel) resultRow(op protocol.Op, i int, v protocol.Value) g.Node {
	row := "result " + strconv.Itoa(i)
	if p.editing != row {
		return p.value(v, "to", p.editTool(op, "edit", "Change the type of "+row, row))
	}
	retype := func(fields map[string]string) {
		p.EditOp(op, project.Edit{Kind: project.SetType, Index: i, Text: fields["type"]})
	}
	known := w.Choose(v.Type == protocol.UnknownType, "", v.Type)
	return p.rowForm(row, retype, w.Field("type", "Type", known, h.AutoFocus()))
}

func (p *Panel) argumentRow(op protocol.Op, _ int, v protocol.Value) g.Node {
	remove := p.editAtOnce(op, project.Edit{Kind: project.RemoveArgument, Value: v.ID})
	return p.value(v, "to", g.If(op.TakesArguments && p.s.CanEdit(op), g.Group{
		w.Tool("edit", "Change "+v.Name, w.By(p.links.Editor.ChangeArgument, v.ID)),
		w.Tool("trash", "Remove "+v.Name, remove),
	}))
}

func (p *Panel) value(v protocol.Value, direction string, tools g.Node) g.Node {
	head := w.Div("row-head",
		g.If(v.Name != "", w.Span("ssa", v.Name)), typeSpan(v.Type), shardingSpan(v.Sharding),
		g.If(v.Slot != "" && v.Slot != "operands", w.Span("slot", v.Slot)),
		g.If(tools != nil, w.Div("row-tools", tools)))
	unlisted := g.If(v.Unlisted > 0, w.Span("muted", "besides "+w.Number(v.Unlisted)+" that are not listed"))
	ends := p.lists.Ops("users of "+strconv.Itoa(int(v.ID)), w.FewLinks, v.Ends, p.s.ShowOp)
	was := h.Del(h.Class("mono"), h.Title(v.Was), g.Text(w.BriefType(v.Was)))
	looksOther := v.Was != "" && w.BriefType(v.Was) != w.BriefType(v.Type)
	return w.Div(w.Choose(v.Was != "", "row changed", "row"),
		head,
		g.If(len(v.Fields) > 0, w.Fields(v.Fields, true)),
		w.Div("ends", w.Span("muted", w.Choose(len(v.Ends) > 0, direction, "unused")), ends, unlisted),
		g.If(looksOther, w.Div("ends", w.Span("muted", "was"), was)))
}

func typeSpan(text string) g.Node {
	if text == protocol.UnknownType {
		const why = "Passlens does not know the syntax of the op that defines it, and the text proves no type"
		return h.Span(h.Class("muted"), h.Title(why), g.Text(text))
	}
	return h.Span(h.Class("type"), h.Title(text), g.Text(w.BriefType(text)))
}
