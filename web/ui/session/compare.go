package session

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// comparing is the state of the comparison with the plan's other run.
type comparing struct {
	protocol.Comparison
	fault *protocol.Fault
	// of is the plan, counted by sent, that the comparison is of. askingIn is the generation that is at it, or 0.
	of, askingIn int
	// showsOwn says that the marks are a step's own changes, and not its difference from the other run.
	showsOwn bool
	// seekFrom, unless it is nil, is the step from which the view goes to the first divergence once that is known.
	seekFrom *int
	// selectsAt, unless it is zero, is the moment whose first difference is still to be selected.
	selectsAt protocol.At
}

// Comparing says whether the plan has another run.
func (s *Session) Comparing() bool { return s.plan.Other != nil }

// Comparison is the two runs as far as they are known, or why they cannot be compared.
func (s *Session) Comparison() (protocol.Comparison, *protocol.Fault) {
	return s.comparing.Comparison, s.comparing.fault
}

// RunName tells what a side of the comparison is.
func (s *Session) RunName(side int) (name, detail string) {
	plan := s.plan
	if side == protocol.OtherSide {
		plan = *plan.Other
	}
	document := s.documentOf(plan)
	var details []string
	if len(document.Modules) > 0 {
		details = append(details, moduleOf(document, plan).Name)
	}
	switch {
	case baseOf(plan.Set) == protocol.EarlierSet:
		details = append(details, "the run before")
	case plan.Kept:
		details = append(details, "as kept")
	}
	return document.Name, strings.Join(details, ", ")
}

func (s *Session) documentOf(plan project.Plan) protocol.Document {
	if other, found := s.first.Sets[plan.Set]; found {
		return other
	}
	return s.first
}

// baseOf names the set whose files hold another.
func baseOf(set string) string { return strings.TrimSuffix(set, project.Beside) }

// Row returns the index of the row in view, or -1.
func (s *Session) Row() int {
	rows, step := s.comparing.Rows, s.view.Step
	inView := [2]int{s.view.Other - 1, step}
	if at := slices.IndexFunc(rows, func(r protocol.Row) bool { return r.Steps == inView }); at >= 0 {
		return at
	}
	return slices.IndexFunc(rows, func(r protocol.Row) bool { return r.Steps[protocol.OwnSide] == step })
}

// ShowRow shows the difference in a row, or the step's own changes if those were asked for.
func (s *Session) ShowRow(index int) {
	if index < 0 || index >= len(s.comparing.Rows) {
		return
	}
	row := s.comparing.Rows[index]
	if row.Steps[protocol.OwnSide] >= s.lastReady {
		return
	}
	s.comparing.showsOwn = s.comparing.showsOwn && row.Has[protocol.OwnSide]
	s.GoTo(protocol.Place{At: protocol.At{Step: row.Steps[protocol.OwnSide], Other: row.Steps[protocol.OtherSide] + 1}})
}

// ShowDivergence goes to the first row that differs.
func (s *Session) ShowDivergence() {
	switch c := &s.comparing; {
	case !s.Comparing():
		s.Inform("No two runs are open. File, Compare with another run opens a second.")
	case c.Outcome.Verdict == compare.Different:
		c.showsOwn = false
		s.ShowRow(c.Outcome.First)
		c.selectsAt = s.view.At
	default:
		c.seekFrom = new(s.view.Step)
	}
}

// ShowAcross marks the difference from the other run, or else what the step itself did.
func (s *Session) ShowAcross(across bool) {
	s.comparing.showsOwn, s.view.Other = !across, 0
	if across {
		s.view.At = protocol.At{Step: s.view.Step}
	}
}

// Arrive shows a place of an address.
func (s *Session) Arrive(place protocol.Place) {
	s.comparing.showsOwn, s.comparing.seekFrom = place.Other == 0, nil
	s.GoTo(place)
}

// NotableRow says whether a row has a line of its own, and is one that stepping stops at.
func (s *Session) NotableRow(index int) bool {
	rows := s.comparing.Rows
	row := rows[index]
	if index == 0 || row.Has != [2]bool{true, true} || row.Changed != [2]bool{} || row.Failed != [2]bool{} {
		return true
	}
	isNews := row.Verdict != rows[index-1].Verdict && row.Verdict != ""
	return isNews || row.Steps[protocol.OwnSide] < len(s.timeline.Steps) && s.Notable(row.Steps[protocol.OwnSide])
}

// stepRows goes to the next or previous notable row, and reports whether there are rows to go through.
func (s *Session) stepRows(by int) bool {
	from := s.Row()
	if from < 0 || s.view.Other == 0 {
		return false
	}
	for i := from + by; i >= 0 && i < len(s.comparing.Rows); i += by {
		if s.NotableRow(i) {
			s.ShowRow(i)
			break
		}
	}
	return true
}
