package session

import "github.com/passlens/passlens/web/protocol"

// Findings fetches the diagnostics and remarks of the step in view. It never gives those of another.
func (s *Session) Findings() protocol.Findings {
	if s.Step().Remarks == 0 {
		return protocol.Findings{}
	}
	if q := Fetch(s, protocol.StepFindings, s.view.Step); q.Fresh {
		return q.Value
	}
	return protocol.Findings{}
}
