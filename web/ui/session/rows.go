package session

import (
	"slices"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/web/protocol"
)

// Settled says whether the view has the step of the other run that it is going to have.
func (s *Session) Settled() bool {
	c := &s.comparing
	return !s.Comparing() || c.Rows != nil || c.fault != nil || s.view.Other > 0 || s.inputFault != nil
}

func (s *Session) syncComparison() {
	c := &s.comparing
	if !s.Comparing() {
		*c, s.view.Other = comparing{askingIn: c.askingIn}, 0
		return
	}
	s.askForRows()
	if c.of == s.sent && c.seekFrom != nil && c.Outcome.Verdict != "" {
		if *c.seekFrom == s.view.Step && c.Outcome.Verdict == compare.Different {
			s.ShowDivergence()
		}
		c.seekFrom = nil
	}
	// Whoever moves the view names only the run's own step.
	view := &s.view
	if c.showsOwn || c.fault != nil || view.Rewrite > 0 || view.Against > 0 || view.Ours {
		view.Other = 0
	} else if at := s.Row(); at >= 0 {
		view.Other = c.Rows[at].Steps[protocol.OtherSide] + 1
	}
	s.selectFirstDifference()
}

// selectFirstDifference leaves alone what the user has selected.
func (s *Session) selectFirstDifference() {
	c := &s.comparing
	if c.selectsAt.Other == 0 || c.selectsAt != s.view.At || s.view.Op != 0 {
		c.selectsAt = protocol.At{}
		return
	}
	if changed := Fetch(s, protocol.ListChanged, s.view.At); changed.Fresh && s.Reached() {
		c.selectsAt = protocol.At{}
		if len(changed.Value) > 0 {
			s.ShowOp(changed.Value[0])
		}
	}
}

func (s *Session) askForRows() {
	c, sent := &s.comparing, s.sent
	isReady := s.timeline.Done && s.timeline.Ready > 0 && s.revision == sent
	if !isReady || c.askingIn == s.generation || c.of == sent && c.Done {
		return
	}
	c.askingIn = s.generation
	// Once the first divergence is known, nobody waits for the rest, which can take minutes.
	s.inBackground = c.of == sent && c.Outcome.Verdict != ""
	of := c.of
	Exchange(s, protocol.CompareRuns, of == sent, nil, func(r Result[protocol.Comparison]) {
		c.askingIn = 0
		if sent == s.sent && of == c.of {
			s.takeRows(r)
		}
	})
}

func (s *Session) takeRows(r Result[protocol.Comparison]) {
	c := &s.comparing
	c.fault = r.Fault
	switch {
	case r.Fault != nil:
		c.Comparison, c.of = protocol.Comparison{Done: true}, s.sent
	case r.Value.HasRows:
		first, last := c.Rows[:r.Value.Kept[0]], c.Rows[len(c.Rows)-r.Value.Kept[1]:]
		r.Value.Rows = slices.Concat(first, r.Value.Rows, last)
		c.Comparison, c.of = r.Value, s.sent
	default:
		c.Read, c.Total, c.Done = r.Value.Read, r.Value.Total, false
	}
}
