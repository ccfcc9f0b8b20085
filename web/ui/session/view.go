package session

import (
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Tab is the form in which the stage shows a step.
type Tab string

// The tabs.
const (
	GraphTab Tab = "graph"
	TextTab  Tab = "text"
	DiffTab  Tab = "diff"
)

// Tab is the one in view.
func (s *Session) Tab() Tab { return s.tab }

// ShowTab takes a name that it does not know for the graph.
func (s *Session) ShowTab(tab Tab) {
	if tab != TextTab && tab != DiffTab {
		tab = GraphTab
	}
	s.tab = tab
}

// View is the moment in view, and the selected op.
func (s *Session) View() protocol.Place { return s.view }

// Reached says whether the step in view has run.
func (s *Session) Reached() bool {
	return s.view.Step < s.timeline.Ready && s.view.Against <= s.timeline.Ready
}

// Step is the one in view.
func (s *Session) Step() protocol.Step {
	if s.view.Step >= len(s.timeline.Steps) {
		return protocol.Step{Entry: -1}
	}
	return s.timeline.Steps[s.view.Step]
}

// Detail fetches what the moment in view did.
func (s *Session) Detail() *Query[protocol.StepDetail] { return Fetch(s, protocol.Describe, s.view.At) }

// HasOp says whether an op is selected, and not a name scope or nothing.
func (s *Session) HasOp() bool { return s.view.Op != 0 && s.view.Op&display.ScopeBit == 0 }

// Inspect fetches the selected op, as far as it is known.
func (s *Session) Inspect() *Query[protocol.Op] {
	if !s.HasOp() {
		return &Query[protocol.Op]{}
	}
	// The op that was inspected stays in view until it is known what it became.
	if last, asked := s.queries[string(protocol.Inspect)].(*Query[protocol.Op]); asked && s.isCatchingUp() {
		return &Query[protocol.Op]{Result: last.Result}
	}
	return Fetch(s, protocol.Inspect, s.view)
}

// Select leaves the view where it is.
func (s *Session) Select(op protocol.ID) {
	s.view.Op = op
	s.choose()
	s.emit(Selected)
}

// ShowOp selects an op and brings it into view, opening what hides it.
func (s *Session) ShowOp(op protocol.ID) {
	s.Select(op)
	s.emit(Sought)
}

// GoTo shows a moment, and the op of the place if it has one.
func (s *Session) GoTo(place protocol.Place) {
	moved := place.At != s.view.At
	s.view.At = place.At
	s.emit(Moved)
	if place.Op != 0 {
		s.Select(place.Op)
		s.emit(w.Choose(moved, SoughtElsewhere, Sought))
	}
}

// ShowIn shows an op, which may be 0, at a step.
func (s *Session) ShowIn(step int, op protocol.ID) {
	s.GoTo(protocol.Place{At: protocol.At{Step: step}, Op: op})
}

// Stage shows a place as if the document had just been opened there.
func (s *Session) Stage(place protocol.Place) {
	s.emit(Renumbered)
	s.Select(0)
	s.GoTo(place)
}

// Compare takes one more than the step to compare with, or 0 for the step before.
func (s *Session) Compare(against int) { s.view.Against = against }

// KeepViewInTimeline leaves a moment that the timeline does not have.
func (s *Session) KeepViewInTimeline() {
	if !s.Reached() || s.view.Rewrite > s.Step().Rewrites {
		s.view.At = protocol.At{Step: min(s.view.Step, s.timeline.Ready-1)}
	}
}

// Notable says whether a step has a row of its own, and is one that stepping stops at.
func (s *Session) Notable(i int) bool {
	step := s.timeline.Steps[i]
	if i == 0 || step.Changed || step.Remarks > 0 || step.Fault != nil || step.Note != "" {
		return true
	}
	entry, planned := s.Entry(step)
	return s.entryBefore(i).HasDraft() || planned && (entry.Off || entry.Pass == "" || entry.Script != "")
}

// ShowStep keeps the step that is compared with.
func (s *Session) ShowStep(i int) {
	s.GoTo(protocol.Place{At: protocol.At{Step: i, Against: s.view.Against}})
}

// StepBy goes to the next or previous notable step; inside a pass, to the next or previous rewrite.
func (s *Session) StepBy(by int) {
	if s.view.Rewrite > 0 {
		s.view.Rewrite = (s.view.Rewrite + by) % (s.Step().Rewrites + 1)
		s.followRewrite = true
		return
	}
	if !s.stepRows(by) {
		s.showNotable(s.view.Step+by, by)
	}
}

// FirstStep shows the input.
func (s *Session) FirstStep() { s.ShowStep(0) }

// LastStep shows the last notable step.
func (s *Session) LastStep() { s.showNotable(s.timeline.Ready-1, -1) }

func (s *Session) showNotable(from, by int) {
	for i := from; i >= 0 && i < s.timeline.Ready; i += by {
		if s.Notable(i) {
			s.ShowStep(i)
			return
		}
	}
}

// ShowRewrite takes 0 for the whole step.
func (s *Session) ShowRewrite(number int) {
	if number <= s.Step().Rewrites {
		s.view.At = protocol.At{Step: s.view.Step, Rewrite: number}
		s.followRewrite = number > 0
	}
}

// StepInto shows the first rewrite of the step.
func (s *Session) StepInto() { s.ShowRewrite(max(1, s.view.Rewrite)) }

// StepOut shows the whole step again.
func (s *Session) StepOut() { s.ShowRewrite(0) }

// syncRewrite selects what a rewrite made or matched, once the engine has said what that is.
func (s *Session) syncRewrite() {
	if !s.followRewrite {
		return // so that the picture, which takes longest, is asked for first
	}
	detail := s.Detail()
	if !detail.Fresh {
		return
	}
	s.followRewrite = false
	if rewrite := detail.Value.Rewrite; rewrite != nil && rewrite.Focus != 0 {
		s.ShowOp(rewrite.Focus)
	}
}

// EnterRewrite is ShowRewrite for any step.
func (s *Session) EnterRewrite(step, number int) {
	s.ShowIn(step, 0)
	s.ShowRewrite(number)
}
