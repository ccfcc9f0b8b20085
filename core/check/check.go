// Package check runs every step of a timeline on the same inputs, to find the first that changes the numbers.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// Options set up a check. The zero Options are fine.
type Options struct {
	// Sim gives the seed and the limits of each run.
	Sim tpu.Options
	// Given are arguments for the entry function, or nil. They are tried first.
	Given []*tensor.Tensor
	// OnlyGiven makes up no further arguments for that function.
	OnlyGiven bool
}

// memoSize is how many bytes of results are kept from one step for the next.
const memoSize = 128 << 20

// checker holds what is known after each step.
type checker struct {
	Options
	ctx      context.Context
	timeline *history.Timeline
	verdict  *Verdict
	subjects []*subject
	// reached holds, for each step that ran, the ops that some input has executed.
	reached map[int]map[ir.ID]bool
}

// Steps holds each step that changes the IR against the last one that ran, and stops at the first that differs. The only
// error is that of a cancellation.
func Steps(ctx context.Context, timeline *history.Timeline, options Options) (*Verdict, error) {
	options.Sim.F32, options.Sim.Summaries = true, false
	if options.Sim.Memo == nil {
		options.Sim.Memo = interp.NewMemo(memoSize)
	}
	c := &checker{Options: options, ctx: ctx, timeline: timeline, verdict: &Verdict{}, reached: map[int]map[ir.ID]bool{}}
	for i, step := range timeline.Steps {
		if step.Err != nil {
			c.skip(i, step.Err)
			continue
		}
		if i > 0 && !step.Changed() {
			continue
		}
		if err := c.visit(i); err != nil {
			return nil, err
		}
		options.Sim.Memo.Age()
		if c.verdict.Outcome == Different {
			break
		}
	}
	c.conclude()
	return c.verdict, nil
}

// visit runs the functions of a step.
func (c *checker) visit(step int) error {
	program := openProgram(c.timeline.Steps[step].After)
	c.adopt(program)
	if len(c.subjects) == 0 {
		c.skip(step, program.root.Errorf("has no public function to run"))
	}
	for _, s := range c.subjects {
		err := c.advance(s, step, program)
		if !errors.As(err, new(*ir.Error)) && err != nil {
			return err
		}
		if err != nil {
			c.skip(step, err)
		}
		if c.verdict.Outcome == Different {
			return nil
		}
	}
	// A function that is private now may be made to fit its callers, and one that is gone has been reported.
	c.subjects = slices.DeleteFunc(c.subjects, func(s *subject) bool {
		fn := program.function(s.name)
		return fn == nil || !tpu.IsPublic(fn) && !s.isEntry
	})
	return nil
}

// adopt starts to follow the public functions that are new.
func (c *checker) adopt(program *program) {
	followed := map[string]bool{}
	for _, s := range c.subjects {
		followed[s.name] = true
	}
	entry := tpu.EntryName(program.root)
	for _, s := range c.subjects {
		// XLA renames the entry function as it goes.
		fn := program.function(s.name)
		if s.isEntry && entry != "" && !followed[entry] && (fn == nil || !tpu.IsPublic(fn)) {
			s.name, followed[entry] = entry, true
		}
	}
	for _, fn := range tpu.Functions(program.root) {
		name := funcs.Name(fn)
		if fn.Body() != nil && !followed[name] && (name == entry || tpu.IsPublic(fn)) {
			s := &subject{name: name, isEntry: name == entry, conventions: map[*ir.Snapshot]tpu.Convention{}}
			c.subjects = append(c.subjects, s)
		}
	}
}

func (c *checker) skip(step int, err error) {
	listed := slices.ContainsFunc(c.verdict.Skipped, func(s SkippedStep) bool { return s.Step == step })
	if !listed {
		c.verdict.Skipped = append(c.verdict.Skipped, SkippedStep{step, err})
	}
}

// conclude gives the verdict its outcome, unless a difference was found.
func (c *checker) conclude() {
	v := c.verdict
	slices.SortFunc(v.Skipped, func(a, b SkippedStep) int { return a.Step - b.Step })
	v.Ran = len(c.reached)
	for _, skipped := range v.Skipped {
		if c.reached[skipped.Step] != nil {
			v.Ran--
		}
	}
	v.Unexecuted = append(c.unexecuted(), v.Unexecuted...)
	if v.Outcome == Different {
		return
	}
	v.Outcome, v.Reason = Inconclusive, c.doubt()
	if v.Reason == "" {
		v.Outcome = Same
	}
}

// doubt says why finding no difference proves nothing, or returns "".
func (c *checker) doubt() string {
	compared, sawNumbers := false, false
	for _, s := range c.subjects {
		if !s.compared {
			continue
		}
		compared = true
		if blind := s.blindOutput(); blind != "" {
			return fmt.Sprintf("%s of @%s is NaN on every input that was tried", blind, s.name)
		}
		sawNumbers = sawNumbers || s.hasNumbers()
	}
	switch skipped := len(c.verdict.Skipped); {
	case skipped == 1:
		return "1 step could not be checked"
	case skipped > 1:
		return fmt.Sprintf("%d steps could not be checked", skipped)
	case !compared:
		return "nothing was compared, since no step shows a change to a public function"
	case !sawNumbers:
		return "the program gives no finite results, variables or printed values to compare"
	}
	return ""
}
