package inspector

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

const newAttrRow = "new attribute"

func (p *Panel) attrSection(op protocol.Op) g.Node {
	rows := g.Map(op.Attrs, func(attr protocol.Attr) g.Node { return p.attrRow(op, attr) })
	var first g.Node
	if p.editing == newAttrRow {
		first = p.attrForm(op, newAttrRow,
			w.Field("name", "Name", "", h.Placeholder("name"), h.Required(), h.AutoFocus()),
			w.Field("value", "Value", "", h.Placeholder(`"text", 3 : i64, [1, 2], unit`), h.Required()))
	} else if len(rows) == 0 {
		first = w.Hint("None")
	}
	return w.Section("Attributes", p.editTool(op, "plus", "Add an attribute", newAttrRow), first, rows)
}

func (p *Panel) attrForm(op protocol.Op, row string, fields ...g.Node) g.Node {
	set := func(fields map[string]string) {
		p.EditOp(op, project.Edit{Kind: project.SetAttr, Name: fields["name"], Text: fields["value"]})
	}
	return p.rowForm(row, set, fields...)
}

// wholeText says false until the engine has sent the rest of a value that is cut.
func (p *Panel) wholeText(attr protocol.Attr) (string, bool) {
	if attr.Weights {
		return "", true // they can be replaced, but are too many to edit
	}
	if !attr.Cut {
		return attr.Value, true
	}
	whole := session.Fetch(p.s, protocol.AttrText, protocol.AttrPlace{Place: p.s.View(), Name: attr.Name})
	return whole.Value, whole.Fresh
}

func (p *Panel) attrRow(op protocol.Op, attr protocol.Attr) g.Node {
	const lineLength = 40
	row := "attribute " + attr.Name
	if p.editing == row {
		if text, whole := p.wholeText(attr); whole {
			return p.attrForm(op, row, w.Span("attr", attr.Name),
				h.Input(h.Type("hidden"), h.Name("name"), h.Value(attr.Name)),
				w.Field("value", "Value of "+attr.Name, text, h.AutoFocus(), h.Required()))
		}
	}
	var beside, below g.Node
	switch {
	case attr.Numbers != nil && (attr.Mark != protocol.Changed || attr.OldNumbers != nil):
		below = g.Group{
			g.Iff(attr.OldNumbers != nil, func() g.Node { return numbers("before: ", attr.OldNumbers) }),
			numbers(w.Choose(attr.OldNumbers != nil, "now: ", ""), attr.Numbers),
			g.If(!attr.Weights, h.Details(w.Key(op.Op), h.Summary(g.Text("As text")), w.OldAndNew(attr))),
		}
	case len(attr.Fields) > 0:
		below = p.fieldTable(op, attr)
	case attr.Mark != protocol.Changed && len(attr.Name)+len(attr.Value)+len(attr.Old) < lineLength:
		beside = w.OldAndNew(attr)
	default:
		below = w.OldAndNew(attr)
	}
	return w.Div("row "+string(attr.Mark), h.Data("attr", attr.Name),
		w.Div("row-head", w.Sign(attr.Mark), w.Span("attr", attr.Name), beside, p.attrTools(op, attr, row)),
		below,
		p.setter(attr))
}

// numbers shows a constant by its shape, range and histogram.
func numbers(label string, t *protocol.Tensor) g.Node {
	return w.Div("numbers",
		w.Div("value", g.Text(label+t.Type+", "+t.Name)),
		w.Div("value", g.Text(t.Range)),
		g.If(t.Invalid != "", w.Span("removed", t.Invalid)),
		g.If(t.Histogram != nil, w.Div("charts", w.Histogram(t.Histogram))))
}

func (p *Panel) attrTools(op protocol.Op, attr protocol.Attr, row string) g.Node {
	color := w.Tool("palette", "Colour the graph by "+attr.Name, func() { p.links.ColorBy(attr.Name) })
	if !p.s.CanEdit(op) || attr.Mark == protocol.Removed {
		return w.Div("row-tools", color)
	}
	remove := p.editAtOnce(op, project.Edit{Kind: project.RemoveAttr, Name: attr.Name})
	return w.Div("row-tools", color,
		p.editTool(op, "edit", "Edit "+attr.Name, row),
		w.Tool("trash", "Remove "+attr.Name, remove))
}

func (p *Panel) setter(attr protocol.Attr) g.Node {
	if attr.SetBy == nil {
		return nil
	}
	place := protocol.AttrPlace{Place: attr.SetBy.Place, Name: attr.Name}
	show := func() { session.Ask(p.s, protocol.FindSetter, place, p.s.GoTo) }
	return w.Div("ends", w.Span("muted", "set by"),
		w.Link(attr.SetBy.Pass, show, h.Title("Go to the rewrite that set it")))
}

// fieldTable shows a decoded attribute. It starts open if it is short or has changed.
func (p *Panel) fieldTable(op protocol.Op, attr protocol.Attr) g.Node {
	const few = 8
	fields, changed := attr.Fields, attr.Mark == protocol.Changed
	if changed {
		fields = protocol.MarkedFirst(fields)
	}
	list, shown := "fields of "+attr.Name, fields
	if !p.lists.Whole(list) {
		shown = fields[:min(len(fields), w.FewRows)]
	}
	return h.Details(w.Key(op.Op, attr.Name, attr.Mark),
		g.If(len(fields) <= few || attr.Mark != "", g.Attr("open")),
		h.Summary(g.Text(w.Plural(len(fields), "field"))),
		w.Fields(shown, changed),
		p.lists.More(list, len(fields)-len(shown)))
}
