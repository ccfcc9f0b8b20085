package inspector

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

type valueRow func(op protocol.Op, index int, value protocol.Value) g.Node

func (p *Panel) valueSection(title string, op protocol.Op, values []protocol.Value, row valueRow) g.Node {
	rows := p.lists.FirstFew(title, w.FewRows, len(values), func(i int) g.Node { return row(op, i, values[i]) })
	return g.If(len(values) > 0, w.Section(title, nil, rows))
}

func (p *Panel) operandRow(op protocol.Op, i int, v protocol.Value) g.Node {
	row := "operand " + strconv.Itoa(i)
	if p.editing != row {
		return p.value(v, "from", p.editTool(op, "edit", "Rewire "+row, row))
	}
	rewire := func(fields map[string]string) {
		p.EditOp(op, project.Edit{Kind: project.SetOperand, Index: i, Value: w.ChosenValue(fields)})
	}
	candidates := session.Fetch(p.s, protocol.Candidates, p.s.View()).Value
	return p.rowForm(row, rewire, w.ValueChoice("Value of "+row, candidates, v.ID, h.AutoFocus()))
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

func (p *Panel) argumentRow(_ protocol.Op, _ int, v protocol.Value) g.Node {
	return p.value(v, "to", nil)
}

func (p *Panel) value(v protocol.Value, direction string, tools g.Node) g.Node {
	head := w.Div("row-head",
		g.If(v.Name != "", w.Span("ssa", v.Name)), typeSpan(v.Type), shardingSpan(v.Sharding),
		g.If(tools != nil, w.Div("row-tools", tools)))
	ends := p.lists.Ops("users of "+strconv.Itoa(int(v.ID)), w.FewLinks, v.Ends, p.s.ShowOp)
	was := h.Del(h.Class("mono"), h.Title(v.Was), g.Text(w.BriefType(v.Was)))
	looksOther := v.Was != "" && w.BriefType(v.Was) != w.BriefType(v.Type)
	return w.Div(w.Choose(v.Was != "", "row changed", "row"),
		head,
		g.If(len(v.Fields) > 0, w.Fields(v.Fields, true)),
		w.Div("ends", w.Span("muted", w.Choose(len(v.Ends) > 0, direction, "unused")), ends),
		g.If(looksOther, w.Div("ends", w.Span("muted", "was"), was)))
}

func typeSpan(text string) g.Node {
	if text == protocol.UnknownType {
		const why = "Passlens does not know the syntax of the op that defines it, and the text proves no type"
		return h.Span(h.Class("muted"), h.Title(why), g.Text(text))
	}
	return h.Span(h.Class("type"), h.Title(text), g.Text(w.BriefType(text)))
}
