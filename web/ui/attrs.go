package ui

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

const newAttrRow = "new attribute"

func (a *App) attrSection(op protocol.Op) g.Node {
	return section("Attributes", g.If(a.canEdit(op), a.iconButton("plus", "Add an attribute", a.startEditing(newAttrRow))),
		g.Iff(a.inspected.editing == newAttrRow, func() g.Node {
			return a.attrForm(op, newAttrRow, field("name", "Name", "", h.Placeholder("name"), h.Required(), h.AutoFocus()),
				field("value", "Value", "", h.Placeholder(`"text", 3 : i64, [1, 2], unit`), h.Required()))
		}),
		g.Map(op.Attrs, func(attr protocol.Attr) g.Node { return a.attrRow(op, attr) }),
		g.If(len(op.Attrs) == 0 && a.inspected.editing != newAttrRow, hint("None")))
}

func (a *App) attrForm(op protocol.Op, row string, fields ...g.Node) g.Node {
	return a.rowForm(row, func(fields map[string]string) {
		a.editOp(op, project.Edit{Kind: project.SetAttr, Name: fields["name"], Text: fields["value"]})
	}, fields...)
}

func (a *App) attrRow(op protocol.Op, attr protocol.Attr) g.Node {
	row := "attribute " + attr.Name
	text, isWhole := attr.Value, !attr.Cut
	if a.inspected.editing == row && attr.Cut {
		whole := fetch(a, protocol.AttrText, protocol.AttrPlace{Place: a.view, Name: attr.Name})
		text, isWhole = whole.value, whole.fresh
	}
	if a.inspected.editing == row && isWhole {
		return a.attrForm(op, row, span("attr", attr.Name), h.Input(h.Type("hidden"), h.Name("name"), h.Value(attr.Name)),
			field("value", "Value of "+attr.Name, text, h.AutoFocus(), h.Required()))
	}
	tools := div("row-tools",
		a.iconButton("palette", "Colour the graph by "+attr.Name, func() { a.graph.look.ColorBy = attr.Name }),
		g.If(a.canEdit(op) && attr.Mark != protocol.Removed, g.Group{
			a.iconButton("edit", "Edit "+attr.Name, a.startEditing(row)),
			a.iconButton("trash", "Remove "+attr.Name, a.editAtOnce(op, project.Edit{Kind: project.RemoveAttr, Name: attr.Name}))}))
	const short = 24
	inline := attr.Mark != protocol.Changed && len(attr.Fields) == 0 && len(attr.Name)+len(attr.Value)+len(attr.Old) < 2*short-8
	return div("row "+string(attr.Mark), h.Data("attr", attr.Name),
		div("row-head", g.If(attr.Mark != "", sign(attr.Mark)), span("attr", attr.Name), g.If(inline, oldAndNew(attr)), tools),
		g.If(!inline && len(attr.Fields) == 0, oldAndNew(attr)),
		g.Iff(len(attr.Fields) > 0, func() g.Node { return fieldTable(a, attr, []any{op.Op, attr.Name, attr.Mark}) }),
		g.Iff(attr.SetBy != nil, func() g.Node {
			return div("ends", span("muted", "set by"), a.button("link", func() { a.showSetter(attr) }, h.Title("Go to the rewrite that set it"), g.Text(attr.SetBy.Pass)))
		}))
}

func (a *App) showSetter(attr protocol.Attr) {
	ask(a, protocol.FindSetter, protocol.AttrPlace{Place: attr.SetBy.Place, Name: attr.Name}, a.goTo)
}

func oldAndNew(attr protocol.Attr) g.Node {
	const long, scrolling = 16, 120
	focusable := g.If(len(attr.Old)+len(attr.Value) > scrolling, h.TabIndex("0"))
	if prefix, old, now, suffix := protocol.Differ(attr.Old, attr.Value); attr.Mark == protocol.Changed && len(prefix+suffix) > long {
		return div("value", focusable, g.Text(prefix), delAndIns(old, now), g.Text(suffix))
	}
	return div("value", focusable, choose(attr.Mark == "", g.Text(attr.Value), delAndIns(attr.Old, attr.Value)))
}

// delAndIns takes "" for a value that is absent.
func delAndIns(old, now string) g.Node {
	return g.Group{g.If(old != "", h.Del(g.Text(old))), g.If(old != "" && now != "", span("arrow", " → ")), g.If(now != "", h.Ins(g.Text(now)))}
}

// fieldTable shows a decoded attribute. It starts open if it is short or has changed.
func fieldTable[Key any](a *App, attr protocol.Attr, identity Key) g.Node {
	const few = 8
	fields := attr.Fields
	if attr.Mark == protocol.Changed {
		changed := slices.DeleteFunc(slices.Clone(fields), func(f protocol.Attr) bool { return f.Mark == "" })
		fields = append(changed, slices.DeleteFunc(slices.Clone(fields), func(f protocol.Attr) bool { return f.Mark != "" })...)
	}
	list, shown := "fields of "+attr.Name, fields
	if !a.inspected.unfolded[list] {
		shown = fields[:min(len(fields), fewRows)]
	}
	return h.Details(key(identity), g.If(len(fields) <= few || attr.Mark != "", g.Attr("open")), h.Summary(g.Text(plural(len(fields), "field"))),
		fieldList(shown, attr.Mark == protocol.Changed), a.moreButton(list, len(fields)-len(shown)))
}

func fieldList(fields []protocol.Attr, signed bool) g.Node {
	return h.Dl(h.Class("fields"), g.Map(fields, func(f protocol.Attr) g.Node {
		return h.Div(h.Dt(g.If(f.Mark != "" && signed, sign(f.Mark)), g.Text(f.Name)), h.Dd(oldAndNew(f)))
	}))
}
