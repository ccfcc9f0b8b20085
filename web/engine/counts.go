package engine

import (
	"time"

	"github.com/passlens/passlens/web/protocol"
)

// idleSlice is how long a request works that nobody waits for. The user's next one has to wait for it.
const idleSlice = 80 * time.Millisecond

// countSteps begins a little before a step, so that the rows around it come first.
func (e *Engine) countSteps(near int) (protocol.Counted, error) {
	const rowsBefore = 20
	run, start := e.run(), time.Now()
	counted := protocol.Counted{Rows: map[int]protocol.Step{}}
	if e.counted == nil {
		e.counted = map[int]protocol.Step{}
	}
	if run.Len() == 0 || run.AtHand() != nil {
		return counted, nil
	}
	first := max(0, near-rowsBefore)
	for offset := range run.Len() {
		i := (first + offset) % run.Len()
		if _, known := e.counted[i]; known || i == 0 {
			continue
		}
		e.counted[i] = stepRow(run, i, run.Alone(i))
		counted.Rows[i] = e.counted[i]
		if time.Since(start) > idleSlice {
			break
		}
	}
	counted.Left = e.uncounted()
	return counted, nil
}

// uncounted leaves out the input, which always has its counts.
func (e *Engine) uncounted() int { return e.run().Len() - 1 - len(e.counted) }
