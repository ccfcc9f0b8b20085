package engine

import (
	"cmp"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

func init() { handle(protocol.Save, (*Engine).save) }

func (e *Engine) save(view protocol.Place) (_ protocol.None, err error) {
	if e.document == nil {
		refuse("no document is open")
	}
	saved := e.document.Project
	saved.Plan, saved.View = e.asked, viewOf(view)
	if saved.Files != nil {
		saved.Text = ""
	} else {
		saved.Text, saved.Plan.Input = cmp.Or(e.asked.Input, saved.Text), ""
	}
	e.bytes, err = saved.Encode()
	return protocol.None{}, err
}

func viewOf(place protocol.Place) project.View {
	return project.View{Step: place.Step, Rewrite: place.Rewrite, Against: place.Against, Ours: place.Ours, Op: place.Op}
}

func placeOf(view project.View) protocol.Place {
	at := protocol.At{Step: view.Step, Rewrite: view.Rewrite, Against: view.Against, Ours: view.Ours}
	return protocol.Place{At: at, Op: view.Op}
}
