package widget

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/ui/host"
)

// Icon draws one of the symbols of index.html.
func Icon(name string) g.Node {
	return g.El("svg", h.Class("icon"), h.Aria("hidden", "true"), g.El("use", h.Href("#i-"+name)))
}

// Span is a text of a class.
func Span(class, text string) g.Node { return h.Span(h.Class(class), g.Text(text)) }

// Div is a box of a class.
func Div(class string, children ...g.Node) g.Node { return h.Div(h.Class(class), g.Group(children)) }

// Para is a paragraph of a class.
func Para(class, text string) g.Node { return h.P(h.Class(class), g.Text(text)) }

// Hint is a quiet paragraph.
func Hint(text string) g.Node { return Para("hint", text) }

// Section has a title, and perhaps tools beside it.
func Section(title string, tools g.Node, children ...g.Node) g.Node {
	return h.Section(Div("section-head", h.H3(g.Text(title)), tools), g.Group(children))
}

// Button runs an action on a click.
func Button(class string, action func(), children ...g.Node) g.Node {
	return h.Button(h.Type("button"), h.Class(class), Click(action), g.Group(children))
}

// Plain is a button for dialogs and forms.
func Plain(label string, action func(), more ...g.Node) g.Node {
	return Button("button", action, g.Group(more), g.Text(label))
}

// Small is a button for panels.
func Small(label string, action func(), more ...g.Node) g.Node {
	return Button("button small", action, g.Group(more), g.Text(label))
}

// Link is a button that reads as text.
func Link(label string, action func(), more ...g.Node) g.Node {
	return Button("link", action, g.Group(more), g.Text(label))
}

// Tool is a button that shows an icon.
func Tool(icon, label string, action func(), more ...g.Node) g.Node {
	return Button("tool", action, h.Aria("label", label), h.Title(label), g.Group(more), Icon(icon))
}

// Tab is one of a row of tabs.
func Tab(label string, selected bool, action func(), more ...g.Node) g.Node {
	return Button("tab", action, h.Role("tab"), Is("selected", selected), g.Text(label), g.Group(more))
}

// Item is a row of a menu.
func Item(label, keys string, action func()) g.Node {
	return Button("item", action, Span("label", label), g.If(keys != "", h.Kbd(g.Text(keys))))
}

// CheckItem leaves its menu open.
func CheckItem(label string, checked bool, action func()) g.Node {
	return h.Button(h.Type("button"), h.Class("item check"), Is("pressed", checked),
		On("click", func(host.Event) { action() }), Icon("check"), Span("label", label))
}

// Form hands its fields to submit, by their names.
func Form(class string, submit func(fields map[string]string), children ...g.Node) g.Node {
	onSubmit := On("submit", func(event host.Event) { submit(event.Fields) })
	return h.Form(h.Class(class), onSubmit, g.Group(children))
}

// Submit is the main button of a form.
func Submit(label string) g.Node { return h.Button(h.Class("button primary"), g.Text(label)) }

// Field is a line of text to type in.
func Field(name, label, value string, more ...g.Node) g.Node {
	return h.Input(h.Name(name), h.Aria("label", label), h.Value(value),
		h.AutoComplete("off"), g.Attr("spellcheck", "false"), g.Group(more))
}

// Option is an entry of a select element.
func Option(value, label string, chosen bool) g.Node {
	return h.Option(h.Value(value), g.If(chosen, h.Selected()), g.Text(label))
}

// Select offers some values.
func Select(label string, values []string, chosen string, set func(string)) g.Node {
	option := func(value string) g.Node { return Option(value, value, value == chosen) }
	return h.Select(h.Aria("label", label), h.Title(label), OnInput(set), g.Map(values, option))
}

// Role says what an element is to a screen reader.
func Role(role, label string) g.Node { return g.Group{h.Role(role), h.Aria("label", label)} }

// Zone lets an element take the focus, and names it for the keys.
func Zone(name string) g.Node { return g.Group{h.TabIndex("0"), h.Data("keys", name)} }

// Is sets an ARIA state.
func Is(state string, holds bool) g.Node { return h.Aria(state, strconv.FormatBool(holds)) }

// Current marks the row of a list that is in view.
func Current(is bool) g.Node { return g.If(is, h.Aria("current", "true")) }

// DisabledIf switches a control off.
func DisabledIf(condition bool) g.Node { return g.If(condition, h.Disabled()) }

// Choose returns one of two values.
func Choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// Neighbor returns the item after (by 1) or before (by -1) one, going round. If that one is absent, it returns the
// first or the last.
func Neighbor[T comparable](items []T, current T, by int) T {
	at := slices.Index(items, current)
	if at < 0 && by < 0 {
		at = 0
	}
	return items[(at+by+len(items))%len(items)]
}
