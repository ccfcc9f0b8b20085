package widget

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/ui/host"
)

// Layers are what lies over the panels: at most one menu, one dialog and one notice.
type Layers struct {
	menu string

	title   string
	dialog  func() g.Node
	chooser chooser

	notice  string
	warning bool
}

// OpenMenu returns the name of the open menu, or "".
func (l *Layers) OpenMenu() string { return l.menu }

// SetMenu opens a menu, or with "" closes it.
func (l *Layers) SetMenu(name string) { l.menu = name }

// Menu is a button that opens a menu below itself.
func (l *Layers) Menu(name, label string, items func() g.Node) g.Node {
	open := l.menu == name
	toggle := On("click", func(host.Event) { l.menu = Choose(open, "", name) })
	button := h.Button(h.Type("button"), h.ID("menu-"+name), h.Class("button quiet"),
		h.Aria("haspopup", "true"), Is("expanded", open), toggle, g.Text(label), Icon("down"))
	if !open {
		return Div("menu-holder", button)
	}
	return Div("menu-holder", button, Backdrop(), Div("menu "+name, h.Data("keys", "menu"), items()))
}

// Backdrop takes the click that closes a menu.
func Backdrop() g.Node { return Div("backdrop", Click(func() {})) }

// OpenDialog shows a dialog, whose content is rendered anew after each event.
func (l *Layers) OpenDialog(title string, content func() g.Node) { l.title, l.dialog = title, content }

// CloseDialog closes whichever is open.
func (l *Layers) CloseDialog() { l.dialog = nil }

// HasDialog says whether one is open.
func (l *Layers) HasDialog() bool { return l.dialog != nil }

// Dialog renders the open dialog.
func (l *Layers) Dialog() g.Node {
	if l.dialog == nil {
		return nil
	}
	return l.Modal(l.title, l.dialog())
}

// Modal frames the content of a dialog.
func (l *Layers) Modal(title string, content g.Node) g.Node {
	return h.Dialog(h.Aria("label", title), h.Data("keys", "dialog"),
		On("close", func(host.Event) { l.CloseDialog() }),
		Div("dialog-head", h.H2(g.Text(title)), Tool("close", "Close", l.CloseDialog)),
		content)
}

// Warn shows a notice of something that went wrong.
func (l *Layers) Warn(text string) { l.notice, l.warning = text, true }

// Inform shows a plain notice.
func (l *Layers) Inform(text string) { l.notice, l.warning = text, false }

// Dismiss takes the notice away.
func (l *Layers) Dismiss() { l.notice = "" }

// HasNotice says whether one is shown.
func (l *Layers) HasNotice() bool { return l.notice != "" }

// Notice renders it.
func (l *Layers) Notice() g.Node {
	if l.notice == "" {
		return nil
	}
	return Div(Choose(l.warning, "toast warning", "toast"),
		g.If(l.warning, Icon("alert")), h.Span(g.Text(l.notice)), Tool("close", "Dismiss", l.Dismiss))
}
