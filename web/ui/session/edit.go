package session

import (
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// CanEdit says whether an op can be edited in the moment in view.
func (s *Session) CanEdit(op protocol.Op) bool {
	exists := op.Op != 0 && op.Mark != protocol.Removed
	return exists && !op.Embedded && s.CanBuild()
}

// EditText makes a step of the text that was typed over the one in view, unless the engine refuses it.
func (s *Session) EditText(text string, refused func(*protocol.Fault)) {
	at := s.view.At
	s.try(at.Step, project.Edit{Kind: project.SetText, Text: text}, refused, func(edit project.Edit) {
		s.view.At = at
		s.typing = s.typing && !s.editsInput()
		s.CloseDialog()
		s.emit(Moved)
		s.insertDraft(edit)
	})
}

// Place replaces the unplaced edit of a step.
func (s *Session) Place(step protocol.Step, edit project.Edit) {
	old, _ := s.Entry(step)
	refused := func(fault *protocol.Fault) { s.Warn(fault.Message) }
	s.try(step.Entry, edit, refused, func(placed project.Edit) {
		now, planned := s.Entry(step)
		if planned && now.Equal(old) {
			s.Change(func(plan *project.Plan) { plan.Entries[step.Entry].Edit = placed })
		}
	})
}

// try has the engine anchor an edit after a step. It drops one that was made before the last one showed.
func (s *Session) try(step int, edit project.Edit, refused func(*protocol.Fault), taken func(project.Edit)) {
	if s.tryingIn == s.generation {
		return
	}
	s.tryingIn = s.generation
	trial := protocol.Trial{Step: step, Edit: edit}
	if edit.Kind == project.SetText {
		trial.TypedOver = s.entryBefore(step).Draft.Base
	}
	Exchange(s, protocol.Try, trial, nil, func(r Result[project.Edit]) {
		s.tryingIn = 0
		if r.Fault != nil {
			refused(r.Fault)
			return
		}
		taken(r.Value)
	})
}
