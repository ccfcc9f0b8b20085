package session

import (
	"fmt"
	"runtime/debug"

	"github.com/passlens/passlens/web/ui/host"
)

// Contain runs a part of the page, and returns what to tell the user if it panics. The other parts go on, so the work
// can still be saved.
func (s *Session) Contain(part string, run func()) (failure string) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		failure = fmt.Sprintf("Internal error in %s: %v", part, cause)
		if failure != s.lastFailure {
			Tell(s, host.Report, failure+"\n"+string(debug.Stack()))
		}
		s.lastFailure = failure
	}()
	run()
	return ""
}

// Attempt is Contain for a part that has no place of its own to show a failure. One that repeats with every frame or
// event is told once, so that its notice can be dismissed.
func (s *Session) Attempt(part string, run func()) (succeeded bool) {
	known := s.lastFailure
	failure := s.Contain(part, run)
	if failure != "" && failure != known {
		s.Warn(failure + ". Your work is kept.")
	}
	return failure == ""
}
