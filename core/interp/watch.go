package interp

import (
	"iter"

	"github.com/passlens/passlens/core/ir"
)

const opsBetweenPolls = 1024

// Position is the place of a run just before an op.
type Position struct {
	Op *ir.Op
	// Number counts the ops that have started, this one included.
	Number int
	// Callers are the ops whose callees are running, the innermost first.
	Callers *Caller
}

// Caller is an op that has called a function.
type Caller struct {
	Op    *ir.Op
	Outer *Caller
	// Depth is 1 for the call of the first function.
	Depth int
}

// checkpoint comes before an op, now and then or as the watcher asks.
func (t *Thread) checkpoint(step *Step) error {
	t.due = t.Ops + opsBetweenPolls
	if t.Watch != nil {
		t.due = min(t.due, max(t.Ops+1, t.WatchFrom))
	}
	// The ops of a module that the user cannot see are part of the one that stands for them.
	if t.Watch != nil && t.Ops >= t.WatchFrom && t.Site == nil && !t.isInner {
		if err := t.Watch(t.positionAt(step)); err != nil {
			return interruption{err}
		}
	}
	if t.Ops < t.polled+opsBetweenPolls {
		return nil
	}
	t.polled = t.Ops
	return t.poll()
}

func (t *Thread) positionAt(step *Step) Position {
	return Position{Op: step.Op, Number: t.Ops, Callers: t.callers}
}

// faultAt places an error on a step, and notes where the run has failed.
func (t *Thread) faultAt(step *Step, cause error) error {
	if t.Failure.Op == nil && t.Site == nil && !t.isInner {
		t.Failure = t.positionAt(step)
	}
	return t.Fault(step.Op, cause)
}

// LastValues yields the values that the host has no part in, each as it was last computed. In a recursion, those are
// the ones of the innermost call that is running.
func (r *Run) LastValues() iter.Seq2[*ir.Value, Value] {
	return func(yield func(*ir.Value, Value) bool) {
		for key, p := range r.plans {
			if key.isInner {
				continue
			}
			f := p.active
			if f == nil && len(p.spare) > 0 {
				f = p.spare[len(p.spare)-1]
			}
			for _, name := range f.computed() {
				if slot := r.slots[name]; p.readers[slot] == uncounted && !yield(name, f.values[slot]) {
					return
				}
			}
		}
	}
}

// computed lists the values that a frame, which may be nil, has ever had.
func (f *Frame) computed() (names []*ir.Value) {
	if f == nil {
		return nil
	}
	for _, b := range f.plan.blocks {
		if !f.entered[b.index] {
			continue
		}
		names = append(names, b.Args()...)
		for _, step := range b.steps {
			isDirect := step.call >= 0
			if isDirect && f.calls[step.call].ran || !isDirect && f.thread.Site == nil && f.thread.Reached[step.Op.ID()] {
				names = append(names, step.Op.Results()...)
			}
		}
	}
	return names
}
