package session

import (
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// Background is Exchange for work that nobody waits for. The page does not count as busy with it.
func Background[Q, A any](s *Session, method protocol.Method[Q, A], request Q, done func(Result[A])) {
	s.inBackground = true
	Exchange(s, method, request, nil, done)
}

// counting is how far the steps of a large dump have been counted.
type counting struct {
	// in is the generation of the engine that is at it, or 0.
	in int
	// left is the number of steps without counts. requests is the session's count, as of the last one for counting.
	left, requests int
}

// Uncounted is the number of steps whose counts are still to come.
func (s *Session) Uncounted() int { return s.counting.left }

// syncCounts has the engine count steps while it has nothing else to do. It pauses after whatever the user asked for,
// since a large step takes a while and more is likely to follow.
func (s *Session) syncCounts() {
	const pauseMilliseconds = 700
	c := &s.counting
	if c.left == 0 || c.in == s.generation || s.Busy() || !s.Reached() {
		return
	}
	c.in = s.generation
	isInterrupted := c.requests != s.requests
	c.requests = s.requests + 1
	if isInterrupted {
		Background(s, host.Wait, pauseMilliseconds, func(Outcome) { c.in = 0 })
		return
	}
	revision := s.revision
	Background(s, protocol.CountSteps, s.view.Step, func(r Result[protocol.Counted]) {
		c.in = 0
		if revision != s.sent {
			return // the new timeline brings its own
		}
		c.left = r.Value.Left
		for i, row := range r.Value.Rows {
			s.timeline.Steps[i] = row
		}
	})
}
