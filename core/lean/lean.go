// Package lean lets the page start with a small program. With the build tag "lean", what few visits need is left out:
// the readers of model files, scripts, some passes, and the rarer kinds of compression. Code that stands in for it calls
// [Lack]; the page then fetches the whole engine, and gives it the same request.
package lean

import (
	"errors"
	"sync/atomic"
)

var lacked atomic.Bool

// Lack notes that the request in hand needs the whole engine, and returns an error to end it with.
func Lack() error {
	lacked.Store(true)
	return errors.New("this needs a part of Passlens that is not loaded")
}

// Lacked reports whether anything was lacking since it was last asked.
func Lacked() bool { return lacked.Swap(false) }
