package ui

import (
	"cmp"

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
	// undoable says that this stretch of typing has its undo; the editor has its own for less.
	undoable bool
	// outdated says that the step has changed since its draft was begun.
	outdated bool
	fault    *protocol.Fault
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
		if a.showsDraft() {
			view.Draft = a.entryBefore(a.view.Step).Draft
		}
		ask(a, showText, view, func(outdated bool) { t.outdated = outdated })
	}
	if t.selected != a.view.Op {
		t.selected = a.view.Op
		tell(a, selectText, a.view.Op)
	}
}

// editsInput says whether typing changes the document's own text, and so takes effect at once.
func (a *App) editsInput() bool { return a.view.At == protocol.At{} && !a.showsDump() }

// beginTyping gives the document an autosave and its address at the first key, so that a reload finds the last ones.
func (a *App) beginTyping() {
	if !a.text.typing {
		a.text.typing, a.text.undoable = true, false
	}
	if a.origin.key != workKey {
		a.autosave()
	}
}

// typed takes the editor's text. printed is the step's own, which it was typed over.
func (a *App) typed(text, printed string) {
	if !a.text.typing || !a.text.undoable {
		a.remember()
	}
	a.text.typing, a.text.undoable = true, true
	if !a.editsInput() {
		a.typedDraft(text, printed)
		return
	}
	a.plan.Input = cmp.Or(text, "\n") // an empty Input would stand for the document's text
	a.planChanged()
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
