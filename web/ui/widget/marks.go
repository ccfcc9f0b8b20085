package widget

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

// signs keep the marks apart for those who cannot tell their colours.
var signs = map[protocol.Mark]string{
	protocol.Added:    "+",
	protocol.Removed:  "−",
	protocol.Changed:  "~",
	protocol.Moved:    "↕",
	protocol.Lowered:  "→",
	protocol.Replaced: "→",
}

// Sign shows a mark, if there is one.
func Sign(mark protocol.Mark) g.Node {
	if mark == "" {
		return nil
	}
	return h.Span(h.Class("sign "+string(mark)), h.Title(string(mark)), g.Text(signs[mark]))
}

// EachCount shows the counts that are not zero.
func EachCount(c protocol.Counts, show func(protocol.Mark, int) g.Node) (nodes g.Group) {
	marks := []protocol.Mark{protocol.Added, protocol.Removed, protocol.Changed, protocol.Moved}
	for i, n := range []int{c.Added, c.Removed, c.Modified, c.Moved} {
		if n > 0 {
			nodes = append(nodes, show(marks[i], n))
		}
	}
	return nodes
}

// Counts shows how many ops have each mark.
func Counts(c protocol.Counts) g.Node {
	return h.Span(h.Class("counts"), EachCount(c, func(mark protocol.Mark, n int) g.Node {
		title := Plural(n, "op") + " " + string(mark)
		return h.Span(h.Class(string(mark)), h.Title(title), g.Text(signs[mark]+Number(n)))
	}))
}

// OldAndNew shows the value of an attribute, and what a step did to it.
func OldAndNew(attr protocol.Attr) g.Node {
	const long, scrolling = 16, 120
	focusable := g.If(len(attr.Old)+len(attr.Value) > scrolling, h.TabIndex("0"))
	if attr.Mark == "" {
		return Div("value", focusable, g.Text(attr.Value))
	}
	prefix, old, now, suffix := protocol.Differ(attr.Old, attr.Value)
	if attr.Mark == protocol.Changed && len(prefix+suffix) > long {
		return Div("value", focusable, g.Text(prefix), DelAndIns(old, now), g.Text(suffix))
	}
	return Div("value", focusable, DelAndIns(attr.Old, attr.Value))
}

// DelAndIns takes "" for a value that is absent.
func DelAndIns(old, now string) g.Node {
	return g.Group{
		g.If(old != "", h.Del(g.Text(old))),
		g.If(old != "" && now != "", Span("arrow", " → ")),
		g.If(now != "", h.Ins(g.Text(now))),
	}
}

// Fields lists the parts of a decoded attribute or type.
func Fields(fields []protocol.Attr, signed bool) g.Node {
	return h.Dl(h.Class("fields"), g.Map(fields, func(field protocol.Attr) g.Node {
		return h.Div(h.Dt(g.If(signed, Sign(field.Mark)), g.Text(field.Name)), h.Dd(OldAndNew(field)))
	}))
}

// ValueChoice offers the values that an op could use, as the field "value".
func ValueChoice(label string, values []protocol.Value, chosen protocol.ID, more ...g.Node) g.Node {
	option := func(v protocol.Value) g.Node {
		return Option(strconv.Itoa(int(v.ID)), ValueLabel(v), v.ID == chosen)
	}
	return h.Select(h.Name("value"), h.Aria("label", label), g.Group(more), g.Map(values, option))
}

// ValueLabel names a value, what makes it, and its type.
func ValueLabel(v protocol.Value) string {
	return strings.TrimSpace(v.Name+"  "+v.Ends[0].Name+" "+v.Ends[0].Note) + " : " + v.Type
}

// ChosenValue reads a [ValueChoice].
func ChosenValue(fields map[string]string) protocol.ID {
	value, _ := strconv.Atoi(fields["value"]) // an empty list gives 0, which the engine refuses
	return protocol.ID(value)
}
