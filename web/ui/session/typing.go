package session

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// Typing says whether the editor holds what the user wrote, which a reply must not overwrite.
func (s *Session) Typing() bool { return s.typing }

// EndTyping is for an editor that comes to show another text.
func (s *Session) EndTyping() { s.typing = false }

// BeginTyping gives the document an autosave and its address at the first key, so that a reload finds the last ones.
func (s *Session) BeginTyping() {
	if !s.typing {
		s.typing, s.undoable = true, false
	}
	s.Secure()
}

// Typed takes the editor's text. printed is the step's own, which it was typed over.
func (s *Session) Typed(text, printed string) {
	if !s.typing || !s.undoable {
		s.remember()
	}
	s.typing, s.undoable = true, true
	if s.editsInput() {
		s.plan.Input = cmp.Or(text, "\n") // an empty Input would stand for the document's text
		s.planChanged()
		return
	}
	draft := cmp.Or(s.Draft(), project.Draft{Base: printed})
	draft.Text = text
	if text == draft.Base {
		draft = project.Draft{}
	}
	s.keepDraft(draft)
}

// editsInput says whether typing changes the document's own text, and so takes effect at once.
func (s *Session) editsInput() bool {
	return s.view.At == protocol.At{} && !s.ShowsDump() && !s.document.Model
}

// Draft is the text that was typed over the step in view and not applied.
func (s *Session) Draft() project.Draft { return s.entryBefore(s.view.Step).Draft }

// ShowsDraft says whether that is what the editor shows.
func (s *Session) ShowsDraft() bool {
	return s.tab == TextTab && s.view.Rewrite == 0 && s.entryBefore(s.view.Step).HasDraft()
}

// DiscardDraft can be undone.
func (s *Session) DiscardDraft() {
	s.remember()
	s.keepDraft(project.Draft{})
	s.dropText()
}

func (s *Session) keepDraft(draft project.Draft) {
	s.setDraft(s.view.Step, draft)
	s.shareDrafts()
	s.autosave()
}

func (s *Session) setDraft(step int, draft project.Draft) {
	if step == 0 {
		s.plan.Draft = draft
	}
	if step < 1 || step > len(s.plan.Entries) {
		return
	}
	s.plan.Entries = slices.Clone(s.plan.Entries)
	s.plan.Entries[step-1].Draft = draft
}

// shareDrafts tells the engine, which writes the project files. A draft changes no step, so all results stay.
func (s *Session) shareDrafts() {
	if s.activity != "" {
		s.Follow()
		return
	}
	Exchange(s, protocol.Follow, s.plan, nil, func(Result[protocol.Timeline]) {})
}

// insertDraft makes a step of the draft in view. Keys that came after Apply stay a draft.
func (s *Session) insertDraft(edit project.Edit) {
	step := s.view.Step
	if step > len(s.plan.Entries) {
		return
	}
	s.Change(func(plan *project.Plan) {
		if s.Draft().Text == edit.Text {
			s.setDraft(step, project.Draft{})
		}
		plan.Entries = slices.Insert(plan.Entries, step, project.Entry{Edit: edit})
	})
	s.view.At = protocol.At{Step: step + 1}
}

func (s *Session) dropText() {
	s.typing, s.undoable = false, false
	s.emit(TextDropped)
}

// showInputFault leads to an error in the input. The engine keeps the last timeline that parsed, and so does the page.
func (s *Session) showInputFault() {
	s.timeline.Ready = s.lastReady
	if s.typing {
		Tell(s, host.MarkText, s.inputFault)
		return
	}
	s.view, s.tab = protocol.Place{}, TextTab
	s.dropText()
}
