package ui

import (
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// text is the state of the Text and Diff tabs.
type text struct {
	shown                textView
	generation, revision int
	selected             protocol.ID
	wrap                 bool
	// typing says that the editor holds what the user wrote, which a reply must not overwrite.
	typing bool
	fault  *protocol.Fault
}

func (a *App) syncText() {
	t := &a.text
	unread := a.inputFault != nil && a.revision == 0
	if a.tab == graphTab || !a.reached() && !unread {
		return
	}
	view := textView{Request: protocol.PrintRequest{At: a.view.At, Diff: a.tab == diffTab}, Editable: a.tab == textTab && a.view.Rewrite == 0 && !a.showsDump(), Wrap: t.wrap}
	if view.Request != t.shown.Request || a.generation != t.generation {
		t.typing, t.fault = false, nil
	}
	if view != t.shown || a.generation != t.generation || a.revision != t.revision {
		t.shown, t.generation, t.revision, view.Keep = view, a.generation, a.revision, t.typing
		ask(a, showText, view, func(none) {}) // so that the page counts as busy meanwhile
	}
	if t.selected != a.view.Op {
		t.selected = a.view.Op
		tell(a, selectText, a.view.Op)
	}
}

// editsInput says whether typing changes the document's own text, and so takes effect at once.
func (a *App) editsInput() bool { return a.view.At == protocol.At{} && !a.showsDump() }

func (a *App) typed() {
	continued := a.text.typing
	if a.text.typing = true; !a.editsInput() {
		a.autosave() // for the draft, which the browser holds
		return
	}
	ask(a, readText, none{}, func(input string) {
		if input == "" {
			input = "\n" // an empty Input would stand for the document's text
		}
		if continued {
			a.plan.Input = input // one undo for a stretch of typing; the editor has its own for less
			a.planChanged()
		} else {
			a.change(func(plan *project.Plan) { plan.Input = input })
		}
	})
}

// applyText makes the edited text of a later step into a step of its own.
func (a *App) applyText() {
	if a.editsInput() || !a.text.shown.Editable {
		return
	}
	ask(a, readText, none{}, func(text string) {
		a.edit(project.Edit{Kind: project.SetText, Text: text}, func(fault *protocol.Fault) {
			a.text.fault = fault
			tell(a, markText, fault)
		})
	})
}

func (a *App) discardText() {
	tell(a, dropDraft, none{})
	a.autosave()
	a.resetText()
}

func (a *App) resetText() { a.text = text{wrap: a.text.wrap} }

// showInputFault leads to an error in the input. The engine keeps the last timeline that parsed, and so does the page.
func (a *App) showInputFault() {
	a.timeline.Ready = a.lastReady
	if a.text.typing {
		tell(a, markText, a.inputFault)
		return
	}
	a.view, a.tab = protocol.Place{}, textTab
	a.resetText()
}
