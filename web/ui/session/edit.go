package session

import (
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// CanEdit says whether an op can be edited in the moment in view.
func (s *Session) CanEdit(op protocol.Op) bool {
	exists := op.Op != 0 && op.Mark != protocol.Removed
	return exists && !op.Embedded && s.view.Rewrite == 0 && !s.ShowsDump()
}

// Edit adds an edit as a step after the one in view, or before it, unless the engine refuses it.
func (s *Session) Edit(edit project.Edit, before bool, refused func(*protocol.Fault)) {
	back := w.Choose(before, 1, 0)
	at := s.view.At
	at.Step -= back
	s.try(at.Step, edit, refused, func(edit project.Edit) {
		s.view.At = at
		s.typing = s.typing && !s.editsInput()
		s.CloseDialog()
		s.emit(Moved)
		if edit.Kind == project.SetText {
			s.insertDraft(edit)
			return
		}
		s.Insert(project.Entry{Edit: edit})
		s.view.Step += back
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
