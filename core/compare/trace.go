package compare

import (
	"errors"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// Trace is what a comparison knows of a run. It reads the steps in order and keeps none, so it suits any length.
type Trace struct {
	Run history.Run
	// CutOff says that the run's files end too early, so that more steps may have followed.
	CutOff bool
	states []state
}

// state is what a step left.
type state struct {
	fingerprint
	sight sight
	// doubt says why the IR is not seen.
	doubt  string
	failed bool
	// unprinted says that passes which the log does not show may have had a part in it.
	unprinted bool
}

// sight is how much is known of the IR of a step.
type sight uint8

const (
	seen sight = iota
	// notPrinted is for IR that a log of its kind never has, such as the input of a log of "after" banners.
	notPrinted
	unreadable
	notReadYet
)

// Read returns the number of steps that have been read.
func (t *Trace) Read() int { return len(t.states) }

// Done reports whether all have.
func (t *Trace) Done() bool { return len(t.states) >= t.Run.Len() }

// Advance reads the next step of a trace that is not done.
func (t *Trace) Advance() { t.states = append(t.states, t.read(len(t.states))) }

// Advance reads a step of the trace that lags behind, and reports whether either had one left.
func Advance(a, b *Trace) bool {
	switch {
	case a.Done() && b.Done():
		return false
	case b.Done() || !a.Done() && a.Read() <= b.Read():
		a.Advance()
	default:
		b.Advance()
	}
	return true
}

func (t *Trace) state(step int) state {
	if step >= len(t.states) {
		return state{sight: notReadYet}
	}
	return t.states[step]
}

func (t *Trace) read(n int) state {
	heading := t.Run.Heading(n)
	if n == 0 && t.Run.Len() > 1 && t.Run.Heading(1).NoBefore {
		return state{sight: notPrinted, doubt: "the log has no IR from before its first pass"}
	}
	isIdle := n > 0 && !heading.Changed && heading.Note == "" && heading.Problem == "" && t.state(n-1).sight == seen
	if isIdle && t.Run.Size() > 0 {
		return state{fingerprint: t.state(n - 1).fingerprint} // the heading of a dump would tell of a failure
	}
	step := t.Run.Alone(n)
	now := state{failed: Failed(step), unprinted: step.Unprinted}
	isPrinted := step.Printed != nil
	// A step that cannot be read shows the IR before it.
	keptOldIR := isPrinted && heading.Changed && !heading.NoBefore && step.Before == step.After
	switch {
	case !now.failed && step.Problem() != "":
		now.sight, now.doubt = unreadable, step.Problem()
	case now.failed && keptOldIR:
		now.sight, now.doubt = unreadable, "the IR that the failed pass left cannot be read"
	case heading.NoAfter:
		now.sight, now.doubt = notPrinted, heading.Note
	case isIdle:
		now.fingerprint = t.state(n - 1).fingerprint
	default:
		now.fingerprint = fingerprintOf(step.After)
		now.pieced = isPrinted && isPieced(step.After)
	}
	return now
}

// peek is state for a step that may not have been read yet.
func (t *Trace) peek(step int) state {
	if step < len(t.states) {
		return t.states[step]
	}
	return t.read(step)
}

// Failed reports whether a step's pass failed or left invalid IR, and is not merely unreadable.
func Failed(step *history.Step) bool {
	return step.Err != nil && !errors.As(step.Err, new(*history.FileError))
}

// isPieced reports whether the text of a program has no module around its ops.
func isPieced(snapshot *ir.Snapshot) bool {
	return snapshot.AsRead() && snapshot.Source().Lines(snapshot.Root.ID).First == 0
}
