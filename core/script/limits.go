package script

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"go.starlark.net/starlark"
)

// What a script may spend: so much, and so much more for each op of the program.
const (
	baseSteps, stepsPerOp     = 5_000_000, 2_000
	baseChanges, changesPerOp = 5_000, 200
	// Time only ends what steps do not measure, such as searching a list that keeps growing.
	baseTime, timePerOp = 10 * time.Second, time.Millisecond

	maxDepth = 200
	// maxMemory is what a script may hold, besides what the process held before.
	maxMemory = 512 << 20
	// stepsBetweenChecks is so few that calls get little deeper than maxDepth.
	stepsBetweenChecks = 100
)

type limits struct {
	steps    uint64
	changes  int
	deadline time.Time
	heap     uint64
	// exceeded says which of them has ended the run.
	exceeded string
}

func (r *run) watch() {
	ops := 0
	for range r.root.Walk() {
		ops++
	}
	r.limits = limits{
		steps:    uint64(baseSteps + stepsPerOp*ops),
		changes:  r.root.Program().Changes() + baseChanges + changesPerOp*ops,
		deadline: time.Now().Add(baseTime + timePerOp*time.Duration(ops)),
		heap:     heapBytes() + maxMemory,
	}
	r.thread.SetMaxExecutionSteps(stepsBetweenChecks)
	r.thread.OnMaxSteps = func(thread *starlark.Thread) {
		thread.SetMaxExecutionSteps(thread.Steps + stepsBetweenChecks)
		if err := r.spend(0); err != nil {
			thread.Cancel(err.Error())
		}
	}
}

// spend counts work that Starlark takes for one step, and fails once the script has had its share of anything.
func (r *run) spend(steps int) error {
	before := r.thread.Steps
	r.thread.Steps += uint64(steps)
	l := &r.limits
	// In a browser the clock is slow to ask.
	isTimeToAsk := steps == 0 && before/stepsBetweenChecks%16 == 0 || steps > stepsBetweenChecks
	switch {
	case r.thread.CallStackDepth() > maxDepth:
		l.exceeded = fmt.Sprintf("calls are nested more than %d deep; a recursion seems to have no end", maxDepth)
	case r.root.Program().Changes() > l.changes:
		l.exceeded = "it changes the IR without end, and was stopped"
	case r.thread.Steps > l.steps:
		l.exceeded = fmt.Sprintf("it was stopped after %d million steps; a loop seems to have no end", l.steps/1e6)
	case steps == 0 && l.holdsTooMuch():
		l.exceeded = fmt.Sprintf("it was stopped for holding more than %d MiB", maxMemory>>20)
	case isTimeToAsk && time.Now().After(l.deadline):
		l.exceeded = "it was stopped for taking too long; a loop seems to have no end"
	default:
		return nil
	}
	return errors.New(l.exceeded)
}

func (l *limits) holdsTooMuch() bool {
	if heapBytes() <= l.heap {
		return false
	}
	runtime.GC()
	return heapBytes() > l.heap
}

// heapBytes counts garbage too.
func heapBytes() uint64 {
	sample := [1]metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample[:])
	return sample[0].Value.Uint64()
}
