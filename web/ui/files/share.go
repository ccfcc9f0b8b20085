package files

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

const (
	// maxLink is the length of the longest share link. Browsers take more, but chats and trackers cut it off.
	maxLink = 32_000
	// maxAddress is the most that Firefox takes.
	maxAddress = 1_000_000
)

// withLink calls then with a link that holds the project, or with "" if that would be longer than the limit.
func (d *Dialogs) withLink(limit int, then func(link string)) {
	session.AskBytes(d.s, protocol.Save, d.s.View(), func(saved []byte) {
		session.Exchange(d.s, host.MakeLink, limit, saved, func(r session.Result[string]) {
			if r.Fault != nil {
				d.s.Warn(r.Fault.Message)
				return
			}
			then(r.Value)
		})
	})
}

// Share shows a link that holds the work.
func (d *Dialogs) Share() { d.withLink(maxLink, d.showLink) }

func (d *Dialogs) showLink(link string) {
	d.s.OpenDialog("Share", func() g.Node { return d.shareDialog(link) })
}

func (d *Dialogs) shareDialog(link string) g.Node {
	save := func() {
		d.s.CloseDialog()
		d.SaveProject()
	}
	if link == "" {
		return g.Group{
			w.Hint("This work is too large for a link. " +
				"The project file holds the same: input, pipeline, edits, step and selection."),
			w.Div("actions", w.Button("button primary", save, g.Text("Save project"))),
		}
	}
	frame := `<iframe src="` + link + `&amp;embed=1" title="Passlens" width="100%" height="560"></iframe>`
	return g.Group{
		w.Hint("The link itself holds the input, the pipeline, your edits, the step and the selection. " +
			"Nothing is uploaded."),
		w.Field("link", "Link", link, h.ReadOnly()),
		w.Div("actions", d.s.CopyButton("Copy link", link), w.Plain("Save project", save)),
		w.Hint("To show this view inside another page:"),
		w.Field("frame", "HTML that embeds the view", frame, h.ReadOnly()),
	}
}

const wayOutLabel = "Open in Passlens"

// WayOut leads from an embedded view to the whole page. The view's address lacks what the user has done to it.
func (d *Dialogs) WayOut(fragment string) g.Node {
	if d.s.CanUndo() {
		return w.Plain(wayOutLabel, func() { d.withLink(maxAddress, d.openInFull) })
	}
	return fullPageLink("#" + strings.Replace(fragment, "&embed=1", "", 1))
}

func fullPageLink(link string) g.Node {
	return h.A(h.Class("button"), h.Href(link), h.Target("_blank"), g.Text(wayOutLabel))
}

func (d *Dialogs) openInFull(link string) {
	if link == "" {
		d.showLink("")
		return
	}
	if tab := d.s.Tab(); tab != session.GraphTab {
		link += "&tab=" + string(tab)
	}
	session.Ask(d.s, host.OpenTab, link, func(opened bool) {
		if !opened {
			d.s.OpenDialog("Your work is ready", func() g.Node { return w.Div("actions", fullPageLink(link)) })
		}
	})
}
