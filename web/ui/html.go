package ui

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

// icon draws one of the symbols of index.html.
func icon(name string) g.Node {
	return g.El("svg", h.Class("icon"), h.Aria("hidden", "true"), g.El("use", h.Href("#i-"+name)))
}

func span(class, text string) g.Node { return h.Span(h.Class(class), g.Text(text)) }

func div(class string, children ...g.Node) g.Node { return h.Div(h.Class(class), g.Group(children)) }

func hint(text string) g.Node { return h.P(h.Class("hint"), g.Text(text)) }

// key marks an element as new when it differs: a field takes its value anew, and a scrolled panel goes to its top.
func key[T any](value T) g.Node { return h.Data("key", string(encode(value))) }

func (a *App) button(class string, action func(), children ...g.Node) g.Node {
	return h.Button(h.Type("button"), h.Class(class), a.click(action), g.Group(children))
}

func (a *App) iconButton(name, label string, action func(), more ...g.Node) g.Node {
	return a.button("tool", action, h.Aria("label", label), h.Title(label), g.Group(more), icon(name))
}

func submitButton(label string) g.Node { return h.Button(h.Class("button primary"), g.Text(label)) }

func disabledIf(condition bool) g.Node { return g.If(condition, h.Disabled()) }

func (a *App) form(class string, submit func(fields map[string]string), children ...g.Node) g.Node {
	return h.Form(h.Class(class), a.on("submit", func(event Event) { submit(event.Fields) }), g.Group(children))
}

func field(name, label, value string, more ...g.Node) g.Node {
	return h.Input(h.Name(name), h.Aria("label", label), h.Value(value), h.AutoComplete("off"), g.Attr("spellcheck", "false"), g.Group(more))
}

func (a *App) tabButton(label string, selected bool, action func(), more ...g.Node) g.Node {
	return a.button("tab", action, h.Role("tab"), h.Aria("selected", strconv.FormatBool(selected)), g.Text(label), g.Group(more))
}

func section(title string, tools g.Node, children ...g.Node) g.Node {
	return h.Section(div("section-head", h.H3(g.Text(title)), tools), g.Group(children))
}

// opLink names an op, and selects it on a click.
func (a *App) opLink(ref protocol.Ref) g.Node {
	if ref.Op == 0 {
		return span("muted", ref.Name)
	}
	return a.button("link", func() { a.showOp(ref.Op) }, h.Title(ref.Note), g.Text(ref.Name), g.If(ref.Note != "" && ref.Note[0] == '@', g.Text(" "+ref.Note)))
}

// signs keep the marks apart for those who cannot tell their colours.
var signs = map[protocol.Mark]string{protocol.Added: "+", protocol.Removed: "−", protocol.Changed: "~", protocol.Moved: "↕"}

func sign(mark protocol.Mark) g.Node {
	return h.Span(h.Class("sign "+string(mark)), h.Title(string(mark)), g.Text(signs[mark]))
}

func counts(c protocol.Counts) g.Node {
	count := func(mark protocol.Mark, n int) g.Node {
		return g.If(n > 0, h.Span(h.Class(string(mark)), h.Title(plural(n, "op")+" "+string(mark)), g.Text(signs[mark]+number(n))))
	}
	return h.Span(h.Class("counts"), count(protocol.Added, c.Added), count(protocol.Removed, c.Removed), count(protocol.Changed, c.Modified), count(protocol.Moved, c.Moved))
}

func number(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += choose(noun[len(noun)-1] == 's' || noun[len(noun)-1] == 'h', "es", "s")
	}
	return number(n) + " " + noun
}

func faultText(fault *protocol.Fault) string {
	if fault.Line > 0 && fault.Op == 0 {
		return "Line " + strconv.Itoa(fault.Line) + ", column " + strconv.Itoa(fault.Column) + ": " + fault.Message
	}
	return fault.Message
}

func problem(fault *protocol.Fault) g.Node {
	if fault == nil {
		return nil
	}
	return h.P(h.Class("problem"), h.Role("alert"), icon("alert"), h.Span(g.Text(faultText(fault))))
}

func success(text string) g.Node { return h.P(h.Class("success"), icon("check"), g.Text(text)) }

// menuButton opens a menu below itself.
func (a *App) menuButton(name string, face g.Node, items func() g.Node) g.Node {
	open := a.menu == name
	return div("menu-holder",
		h.Button(h.Type("button"), h.ID("menu-"+name), h.Class("button quiet"), h.Aria("haspopup", "true"), h.Aria("expanded", strconv.FormatBool(open)),
			a.on("click", func(Event) { a.menu = choose(open, "", name) }), face, icon("down")),
		g.Iff(open, func() g.Node {
			return g.Group{div("backdrop", a.click(func() {})), div("menu "+name, h.Data("keys", "menu"), items())}
		}))
}

func (a *App) item(label, keys string, action func(), more ...g.Node) g.Node {
	return a.button("item", action, g.Group(more), span("label", label), g.If(keys != "", h.Kbd(g.Text(keys))))
}

// checkItem leaves its menu open.
func (a *App) checkItem(label string, checked bool, action func()) g.Node {
	return h.Button(h.Type("button"), h.Class("item check"), h.Aria("pressed", strconv.FormatBool(checked)),
		a.on("click", func(Event) { action() }), icon("check"), span("label", label))
}

// modal frames the content of a dialog.
func (a *App) modal(title string, children ...g.Node) g.Node {
	return h.Dialog(h.Aria("label", title), h.Data("keys", "dialog"), a.on("close", func(Event) { a.closeDialog() }),
		div("dialog-head", h.H2(g.Text(title)), a.iconButton("close", "Close", a.closeDialog)), g.Group(children))
}

func (a *App) closeDialog() { a.dialog = nil }

func (a *App) noticePanel() g.Node {
	if a.notice.text == "" {
		return nil
	}
	return div(choose(a.notice.warning, "toast warning", "toast"), g.If(a.notice.warning, icon("alert")), h.Span(g.Text(a.notice.text)),
		a.iconButton("close", "Dismiss", func() { a.notice = notice{} }))
}
