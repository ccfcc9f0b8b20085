package session

import (
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// CanBuild says whether the graph of the moment in view can be edited.
func (s *Session) CanBuild() bool {
	return s.lastReady > 0 && s.view.Rewrite == 0 && !s.ShowsDump() && s.inputFault == nil
}

// CanBuildInPlace says whether the input is a text that edits could change.
func (s *Session) CanBuildInPlace() bool { return !s.ShowsDump() && !s.document.Model }

// BuildsInPlace says whether an edit of the graph in view changes the input, and makes no step.
func (s *Session) BuildsInPlace() bool { return s.isInPlace(s.view.Step) }

func (s *Session) isInPlace(step int) bool { return s.plan.InPlace && step == 0 && s.CanBuildInPlace() }

// ToggleInPlace lets the edits of the input's graph change its text, or be steps again.
func (s *Session) ToggleInPlace() {
	if !s.CanBuildInPlace() {
		s.Warn("The input of a model or a dump has no text of its own to change. Edits of it are steps.")
		return
	}
	s.Change(func(plan *project.Plan) { plan.InPlace = !plan.InPlace })
	s.Inform(w.Choose(s.plan.InPlace, "Edits of the input's graph now change its text.", "Each edit is now a step."))
}

// LastBuilt is the edit that the last [Built] was for.
func (s *Session) LastBuilt() protocol.Applied { return s.built }

// Build makes an edit of the graph after the step in view, or before it, and selects the op that it adds. One that
// names no op goes near a box. It drops an edit that was made before the last one showed.
func (s *Session) Build(edit project.Edit, near protocol.Handle, before bool, refused func(*protocol.Fault)) {
	if s.tryingIn == s.generation || s.inputFault != nil {
		return
	}
	s.tryingIn = s.generation
	back, at, sent := w.Choose(before, 1, 0), s.view.At, s.sent
	at.Step -= back
	edit.Follow = true
	trial := protocol.Trial{Step: at.Step, Edit: edit, Near: near, InPlace: s.isInPlace(at.Step)}
	Exchange(s, protocol.Apply, trial, nil, func(r Result[protocol.Applied]) {
		s.tryingIn = 0
		switch {
		case r.Fault != nil:
			refused(r.Fault)
		case !trial.InPlace || sent == s.sent: // or its text would take back what has happened since
			s.view.At = at
			s.takeUp(r.Value)
			s.view.Step += back
		}
	})
}

func (s *Session) takeUp(applied protocol.Applied) {
	s.typing = s.typing && !s.editsInput()
	s.CloseDialog()
	s.Dismiss()
	s.emit(Moved)
	now := func(op protocol.ID) protocol.ID { return op }
	if applied.Input == "" {
		s.Insert(project.Entry{Edit: applied.Edit})
	} else {
		now = func(op protocol.ID) protocol.ID { return applied.Moved[op] }
		s.Change(func(plan *project.Plan) { plan.Input = applied.Input })
	}
	selected := now(s.view.Op)
	for i, op := range applied.Made {
		applied.Made[i], selected = now(op), now(op)
	}
	if applied.Argument > 0 {
		selected = now(applied.Op)
	}
	if selected != s.view.Op {
		s.Select(selected)
	}
	s.built = applied
	s.emit(Built)
	if applied.Note != "" {
		s.Inform(applied.Note)
	}
}
