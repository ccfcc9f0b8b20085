package files

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// OpenRecent lists the work that the browser has stored.
func (d *Dialogs) OpenRecent() {
	session.Ask(d.s, host.ListWorks, protocol.None{}, func(works []host.Work) {
		d.s.OpenChooser("Recent work", "Search by name or date", func() (choices []w.Choice) {
			for _, work := range works {
				choices = append(choices, d.recentChoice(work))
			}
			return choices
		})
	})
}

func (d *Dialogs) recentChoice(work host.Work) w.Choice {
	stored := session.Origin{Key: session.WorkKey, Value: work.ID}
	isOpen := d.s.Origin() == stored
	return w.Choice{
		Name:    work.Name,
		Summary: work.When,
		Badge:   g.If(isOpen, w.Span("badge", "open")),
		Take:    func() { d.links.Visit(stored) },
		Tool:    w.Tool("trash", "Delete "+work.Name, func() { d.confirmDeletion(work) }, w.DisabledIf(isOpen)),
	}
}

func (d *Dialogs) confirmDeletion(work host.Work) {
	remove := func() { session.Ask(d.s, host.DeleteWork, work.ID, func(protocol.None) { d.OpenRecent() }) }
	d.s.OpenDialog("Delete this work?", func() g.Node {
		return g.Group{
			w.Hint(work.Name + ", last changed " + work.When +
				", goes from this browser with its edits. That cannot be undone."),
			w.Div("actions",
				w.Button("button primary", remove, g.Text("Delete")),
				w.Plain("Keep it", d.OpenRecent, h.AutoFocus())),
		}
	})
}
