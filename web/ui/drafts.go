package ui

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// entryBefore returns the entry that made a step, or the zero Entry.
func (s *session) entryBefore(step int) project.Entry {
	if step < 1 || step > len(s.plan.Entries) {
		return project.Entry{}
	}
	return s.plan.Entries[step-1]
}

func (a *App) setDraft(step int, draft project.Draft) {
	if step < 1 || step > len(a.plan.Entries) {
		return
	}
	a.plan.Entries = slices.Clone(a.plan.Entries)
	a.plan.Entries[step-1].Draft = draft
}

// shareDrafts tells the engine, which writes the project files. A draft changes no step, so all results stay.
func (a *App) shareDrafts() {
	if a.activity != "" {
		a.follow()
		return
	}
	exchange(a, protocol.Follow, a.plan, nil, func(result[protocol.Timeline]) {})
}

func (a *App) typedDraft(text, shown string) {
	draft := a.entryBefore(a.view.Step).Draft
	if draft == (project.Draft{}) {
		draft.Base = shown
	}
	draft.Text = text
	a.setDraft(a.view.Step, choose(text == draft.Base, project.Draft{}, draft))
	a.shareDrafts()
	a.autosave()
}

func (a *App) discardText() {
	a.remember()
	a.setDraft(a.view.Step, project.Draft{})
	a.shareDrafts()
	a.autosave()
	a.resetText()
}

// applyText makes the edited text of a later step into a step of its own.
func (a *App) applyText() {
	if !a.showsDraft() {
		return
	}
	edit := project.Edit{Kind: project.SetText, Text: a.entryBefore(a.view.Step).Draft.Text}
	a.edit(edit, func(fault *protocol.Fault) {
		a.text.fault = fault
		tell(a, markText, fault)
	})
}

// insertDraft makes a step of the draft in view. Keys that came after Apply stay a draft.
func (a *App) insertDraft(edit project.Edit) {
	step := a.view.Step
	if step > len(a.plan.Entries) {
		return
	}
	a.change(func(plan *project.Plan) {
		if a.entryBefore(step).Draft.Text == edit.Text {
			a.setDraft(step, project.Draft{})
		}
		plan.Entries = slices.Insert(plan.Entries, step, project.Entry{Edit: edit})
	})
	a.view.At = protocol.At{Step: step + 1}
}

func (a *App) showsDraft() bool {
	return a.tab == textTab && a.view.Rewrite == 0 && a.entryBefore(a.view.Step).HasDraft()
}

func (a *App) draftBanner() g.Node {
	message := "Your edit will be a step after this one."
	if a.text.outdated {
		message = "This step has changed since you typed this. Your edit will be a step after it."
	}
	return div("banner card", problem(a.text.fault), g.If(a.text.fault == nil, h.Span(g.Text(message))),
		a.button("button small primary", a.applyText, h.Title("Ctrl+Enter"), g.Text("Apply")),
		a.button("button small", a.discardText, g.Text("Discard")))
}

// syncOldDrafts finds the steps for the drafts of an autosave of version 1. Any that finds none stays in the autosave.
func (a *App) syncOldDrafts() {
	if len(a.oldDrafts) == 0 || a.activity != "" || !a.timeline.Done || a.oldDraftsTried == a.sent {
		return
	}
	a.oldDraftsTried = a.sent
	sent := a.sent
	old := protocol.OldDrafts{Drafts: a.oldDrafts, Step: a.view.Step}
	ask(a, protocol.PlaceDrafts, old, func(all []protocol.PlacedDraft) {
		if sent != a.sent {
			return
		}
		var left [][2]string
		for i, placed := range all {
			if placed.Step == 0 || a.entryBefore(placed.Step).HasDraft() {
				left = append(left, a.oldDrafts[i])
			} else {
				a.setDraft(placed.Step, placed.Draft)
			}
		}
		a.oldDrafts = left
		a.shareDrafts()
		if !a.text.typing {
			a.resetText()
		}
	})
}
