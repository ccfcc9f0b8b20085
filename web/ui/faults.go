package ui

import (
	"fmt"
	"runtime/debug"
)

// contain runs a part of the page, and returns what to tell the user if it panics. The other parts go on, so the work
// can still be saved.
func (a *App) contain(part string, run func()) (failure string) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		failure = fmt.Sprintf("Internal error in %s: %v", part, cause)
		if failure != a.lastFailure {
			tell(a, report, failure+"\n"+string(debug.Stack()))
		}
		a.lastFailure = failure
	}()
	run()
	return ""
}

// attempt is contain for a part that has no place of its own to show a failure. One that repeats with every frame or
// event is told once, so that its notice can be dismissed.
func (a *App) attempt(part string, run func()) (succeeded bool) {
	known := a.lastFailure
	failure := a.contain(part, run)
	if failure != "" && failure != known {
		a.warn(failure + ". Your work is kept.")
	}
	return failure == ""
}
