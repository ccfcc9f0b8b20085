package session

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/web/protocol"
)

// Plan is what the user has asked for. It is only to be read.
func (s *Session) Plan() project.Plan { return s.plan }

// Entry returns the one that made a step, if the plan has it.
func (s *Session) Entry(step protocol.Step) (project.Entry, bool) {
	if step.Entry < 0 || step.Entry >= len(s.plan.Entries) {
		return project.Entry{}, false
	}
	return s.plan.Entries[step.Entry], true
}

// entryBefore returns the entry that made a step, or the zero Entry. For the input it has only a draft.
func (s *Session) entryBefore(step int) project.Entry {
	if step == 0 {
		return project.Entry{Draft: s.plan.Draft}
	}
	entry, _ := s.Entry(protocol.Step{Entry: step - 1})
	return entry
}

// Change makes a new plan, which can be undone.
func (s *Session) Change(edit func(*project.Plan)) {
	s.remember()
	s.typing = s.typing && s.editsInput() // another step may come into view
	s.undoable = false
	s.plan.Entries = slices.Clone(s.plan.Entries)
	edit(&s.plan)
	s.planChanged()
}

// remember makes the present plan the one that undo leads to.
func (s *Session) remember() {
	const maxUndo = 200
	kept := s.undo[max(0, len(s.undo)-maxUndo):]
	s.undo, s.redo = append(kept, s.plan), nil
	s.changes++
}

func (s *Session) planChanged() {
	s.view.Rewrite = 0
	s.Follow()
	s.autosave()
}

// Changes counts those that were made, undone and redone.
func (s *Session) Changes() int { return s.changes }

// CanUndo says whether there is an earlier plan.
func (s *Session) CanUndo() bool { return len(s.undo) > 0 }

// CanRedo says whether there is a later plan.
func (s *Session) CanRedo() bool { return len(s.redo) > 0 }

// Undo goes back to the plan before.
func (s *Session) Undo() { s.travel(&s.undo, &s.redo) }

// Redo takes an Undo back.
func (s *Session) Redo() { s.travel(&s.redo, &s.undo) }

// travel shows the first step that differs, or the one before it if that is gone.
func (s *Session) travel(from, to *[]project.Plan) {
	last := len(*from) - 1
	if last < 0 {
		return
	}
	was := s.plan
	s.changes++
	s.plan = (*from)[last]
	*from = (*from)[:last]
	*to = append(*to, was)

	same := project.Shared(was.Entries, s.plan.Entries)
	switch {
	case was.Module != s.plan.Module || was.Set != s.plan.Set:
		s.leaveModule()
	case was.HandOver != s.plan.HandOver || !was.Ends.Equal(s.plan.Ends):
		s.startAnewAt(was.From)
	case s.plan.InPlace && was.Input != s.plan.Input && same == max(len(was.Entries), len(s.plan.Entries)):
		s.Select(0) // its ID may be that of another op now
	case len(s.plan.Entries) < len(was.Entries):
		s.view.At = protocol.At{Step: same}
	case same < len(s.plan.Entries):
		s.view.At = protocol.At{Step: same + 1}
	}
	s.typing = false
	s.planChanged()
}

// startAnewAt shows a step of a timeline whose ops are not those of the last.
func (s *Session) startAnewAt(step int) {
	s.view = protocol.Place{At: protocol.At{Step: step}}
	s.emit(Renumbered)
}

// Insert puts entries after the step in view, and shows the first.
func (s *Session) Insert(entries ...project.Entry) {
	s.ChangeEntries(func(old []project.Entry) []project.Entry {
		return slices.Insert(old, min(s.view.Step, len(old)), entries...)
	})
	s.view.At = protocol.At{Step: s.view.Step + 1}
}

// MoveEntry swaps the entry of the step in view with the one after (by 1) or before (by -1) it.
func (s *Session) MoveEntry(by int) {
	at := s.Step().Entry
	s.Change(func(plan *project.Plan) {
		plan.Entries[at], plan.Entries[at+by] = plan.Entries[at+by], plan.Entries[at]
	})
	s.view.Step += by
}

// RemoveEntry takes the step in view out of the plan.
func (s *Session) RemoveEntry() {
	at := s.Step().Entry
	old := s.plan.Entries
	s.Change(func(plan *project.Plan) { plan.Entries = slices.Delete(plan.Entries, at, at+1) })
	s.tellOfLostScripts(old, s.plan.Entries)
	s.view.Step--
}

// ChangeEntries changes our part of the plan. In a dump, that starts from the step in view.
func (s *Session) ChangeEntries(edit func([]project.Entry) []project.Entry) {
	s.Change(func(plan *project.Plan) { s.changeEntries(plan, edit) })
}

func (s *Session) changeEntries(plan *project.Plan, edit func([]project.Entry) []project.Entry) {
	if s.ShowsDump() {
		plan.HandOver, plan.From, plan.Input, plan.Entries = true, s.view.Step, "", nil
		s.startAnewAt(0)
	}
	old := slices.Clone(plan.Entries)
	plan.Entries = edit(plan.Entries)
	project.CarrySamples(old, plan.Entries)
	s.tellOfLostScripts(old, plan.Entries)
	if project.CarryDrafts(old, plan.Entries) > 0 {
		s.Warn("Text that you had not applied has gone with its step. Undo brings both back.")
	}
}

// Calibrate takes up the passes that quantize from samples, and shows the last.
func (s *Session) Calibrate(planned protocol.Calibrated) {
	s.Change(func(plan *project.Plan) {
		s.changeEntries(plan, func([]project.Entry) []project.Entry { return planned.Entries })
		if planned.Given != nil {
			plan.Inputs.Given = planned.Given
		}
	})
	s.ShowPlanned(len(planned.Entries))
}

// ShowPlanned goes to a step of the plan that may not have run yet.
func (s *Session) ShowPlanned(step int) { s.view.At = protocol.At{Step: step} }

// ShowsDump says whether the steps are those that a compiler wrote.
func (s *Session) ShowsDump() bool { return s.document.Dump && !s.plan.HandOver }

// HandOver makes the dump's step in view the input of our passes.
func (s *Session) HandOver() { s.ChangeEntries(func([]project.Entry) []project.Entry { return nil }) }

// ReturnToDump ends a hand-over.
func (s *Session) ReturnToDump() {
	s.startAnewAt(s.plan.From)
	s.Change(func(plan *project.Plan) { plan.HandOver, plan.From, plan.Input, plan.Entries = false, 0, "", nil })
}

// Module returns the one of the document's modules that the plan is about.
func (s *Session) Module() protocol.Module { return moduleOf(s.document, s.plan) }

func moduleOf(document protocol.Document, plan project.Plan) protocol.Module {
	name := cmp.Or(plan.Module, document.Largest)
	for _, module := range document.Modules {
		if module.Name == name {
			return module
		}
	}
	return protocol.Module{}
}

// ChooseModule starts a new plan; undo leads back to the work on the last module.
func (s *Session) ChooseModule(name string) {
	s.leaveModule()
	s.Change(func(plan *project.Plan) {
		*plan = plan.Anew(name)
		plan.Entries = s.Module().Entries
	})
}

// ChooseEnds gives a GraphDef other feeds and fetches. The inputs were for the old ones, and so go.
func (s *Session) ChooseEnds(ends read.Ends) {
	if ends.Equal(s.plan.Ends) {
		return
	}
	s.leaveModule()
	s.Change(func(plan *project.Plan) {
		if !slices.Equal(ends.Feeds, plan.Ends.Feeds) {
			plan.Inputs.Given = nil
		}
		plan.Ends = ends
	})
}

func (s *Session) leaveModule() {
	s.typing, s.simulating = false, false
	s.emit(Switched)
	s.startAnewAt(0)
}
