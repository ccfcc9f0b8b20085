package tpu

import (
	"errors"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
)

// Move says how far a run goes on from a pause.
type Move string

// The moves. Over passes the regions and callees of the op, and Out the rest of the region or function that it is in.
const (
	Stay Move = "stay"
	Into Move = "into"
	Over Move = "over"
	Out  Move = "out"
	ToOp Move = "to"
)

// Pause says before which op a run is to end. Runs are deterministic, so a later run can go on from there, or back.
type Pause struct {
	// From is the number of an op in the order of execution, from 1. For ToOp, 0 is before the first.
	From int
	Move Move
	// Op is the goal of ToOp.
	Op ir.ID
}

// Position is the place of a run before an op, or at one that has failed.
type Position struct {
	Op     ir.ID
	Number int
	// Callers are the ops whose callees are running, the innermost first.
	Callers []ir.ID
}

var errPaused = errors.New("the run has paused")

func positionOf(at interp.Position) *Position {
	position := &Position{Op: at.Op.ID(), Number: at.Number}
	// The outermost caller is the entry function itself.
	for caller := at.Callers; caller != nil && caller.Outer != nil; caller = caller.Outer {
		position.Callers = append(position.Callers, caller.Op.ID())
	}
	return position
}

// watcher returns what ends a run at the pause, after it has told where that is.
func (p Pause) watcher(paused func(*Position)) func(interp.Position) error {
	var from interp.Position
	return func(at interp.Position) error {
		isFirst := from.Op == nil
		if isFirst {
			from = at
		}
		if p.Move != Stay && (isFirst && p.From > 0 || !p.hasArrived(from, at)) {
			return nil
		}
		paused(positionOf(at))
		return errPaused
	}
}

func (p Pause) hasArrived(from, at interp.Position) bool {
	switch p.Move {
	case Over:
		return !isWithin(at, from.Op, from.Callers)
	case Out:
		return !isWithin(at, from.Op.Parent(), from.Callers)
	case ToOp:
		return at.Op.ID() == p.Op
	}
	return true
}

// isWithin reports whether a position is inside one execution of an op, or in what that has called.
func isWithin(at interp.Position, op *ir.Op, call *interp.Caller) bool {
	running, isCaller := at.Op, false
	for at.Callers != call {
		if at.Callers == nil {
			return false
		}
		running, at.Callers, isCaller = at.Callers.Op, at.Callers.Outer, true
	}
	if !isCaller {
		running = running.Parent()
	}
	for running != nil && running != op {
		running = running.Parent()
	}
	return running != nil
}
