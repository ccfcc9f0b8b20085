package check

import (
	"cmp"
	"errors"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// subject is a function that is followed from step to step.
type subject struct {
	name    string
	isEntry bool
	// code is the function as the last step left it.
	code []*ir.Node
	// convention says how it is called in that step, and conventions how in each.
	convention  tpu.Convention
	conventions map[*ir.Snapshot]tpu.Convention
	// good is the last step that agreed, or from which the comparison starts.
	good int
	// trials are nil until the function first changes, and while it cannot run.
	trials   []*trial
	stuck    bool
	compared bool
}

// errUnjoined is the cause of the error for a step that is the first to give some result only in parts.
var errUnjoined = errors.New("the results are not whole")

// advance follows a function to a step. An *ir.Error says why the step cannot be judged.
func (c *checker) advance(s *subject, step int, program *program) error {
	fn := program.function(s.name)
	if fn == nil {
		return program.root.Errorf("no longer has the function @%s, so there is nothing to compare it with", s.name)
	}
	before := s.code
	s.code = program.code(fn)
	s.convention = s.convention.Next(program.Snapshot, fn)
	s.conventions[program.Snapshot] = s.convention
	switch {
	case before == nil:
		s.good = step
		return nil
	case !s.isEntry && slices.Equal(before, s.code):
		return nil
	}
	if s.trials == nil && !s.stuck {
		err := c.start(s, s.good, openProgram(c.timeline.Steps[s.good].After))
		if errors.As(err, new(*ir.Error)) {
			c.skip(s.good, err)
		} else if err != nil {
			return err
		}
	}
	if s.trials == nil {
		return c.start(s, step, program)
	}
	err := c.compare(s, step, program)
	if errors.Is(err, tpu.ErrArguments) || errors.Is(err, errUnjoined) {
		// Later steps can still be held against this one.
		if err := c.start(s, step, program); err != nil && !errors.As(err, new(*ir.Error)) {
			return err
		}
	}
	if errors.Is(err, tpu.ErrArguments) {
		return fn.Errorf("takes other arguments than in the step before, so the two cannot be compared")
	}
	return err
}

// start finds inputs on which a step runs, and makes it the one that later steps are held against.
func (c *checker) start(s *subject, step int, program *program) error {
	trials, err := c.findTrials(s, program)
	s.stuck = err != nil
	if err != nil {
		return err
	}
	s.trials, s.good = trials, step
	c.verdict.Inputs = max(c.verdict.Inputs, len(trials))
	for _, t := range trials {
		c.noteReached(step, t.good.report)
	}
	return nil
}

// compare runs each trial on a step.
func (c *checker) compare(s *subject, step int, program *program) error {
	slack := quantizationSlack(program, s.name)
	runs := make([]*run, len(s.trials))
	for i, t := range s.trials {
		got, err := t.run(c.ctx, program.Snapshot, nil)
		if errors.As(err, new(tensor.Unsupported)) || errors.Is(err, tpu.ErrArguments) {
			return err
		}
		if fault, located := errors.AsType[*ir.Error](err); located {
			reason := NoLongerRuns
			if cause := t.blameEndless(c.ctx, program, err); cause != nil {
				reason, fault = reason+": "+fault.Message, cause
			}
			c.accuse(s, t, step, reason, fault)
			return c.findRewrite(t, step)
		}
		if err != nil {
			return err
		}
		c.noteReached(step, got.report)
		if got.report.Unjoined != nil && t.good.report.Unjoined == nil {
			return interp.Because(got.report.Unjoined, errUnjoined)
		}
		found, err := t.judge(c.ctx, got, slack)
		if err != nil {
			return err
		}
		if found != nil {
			fault, err := t.blame(c.ctx, program, got.output(found.label), found.at)
			c.accuse(s, t, step, found.label+": "+found.detail, fault)
			return cmp.Or(err, c.findRewrite(t, step))
		}
		runs[i] = got
	}
	for i, t := range s.trials {
		t.good = runs[i]
	}
	s.good, s.compared = step, true
	c.excuse(s, step)
	return nil
}

// excuse stops comparing what an op prints, once a pass has remarked that it follows TensorFlow in dropping that op.
func (c *checker) excuse(s *subject, step int) {
	at := c.timeline.Steps[step]
	for _, remark := range at.Remarks {
		isRemarked := func(record interp.Record) bool { return record.Op == remark.Op }
		prints := func(t *trial) bool { return slices.ContainsFunc(t.good.report.Records, isRemarked) }
		if !slices.ContainsFunc(s.trials, prints) {
			continue
		}
		c.verdict.Unexecuted = append(c.verdict.Unexecuted, UnexecutedOps{step, []*ir.Node{at.After.Find(remark.Op)}, true})
		for _, t := range s.trials {
			t.excused[remark.Op] = true
			t.good = t.runOf(t.good.snapshot, t.good.report)
		}
	}
}

// accuse records that a step differs.
func (c *checker) accuse(s *subject, t *trial, step int, reason string, fault *ir.Error) {
	v, steps := c.verdict, c.timeline.Steps
	v.Outcome, v.Step, v.Reason, v.Fault = Different, step, reason, fault
	v.Witness = &Witness{t.arguments, s.name, s.isEntry, t.sideOf(t.good.snapshot), t.sideOf(steps[step].After)}
	if !s.isEntry {
		v.Reason = "in @" + s.name + ", " + reason
	}
	for i := s.good + 1; i <= step; i++ {
		v.Unprinted = v.Unprinted || steps[i].Unprinted && steps[i].Changed()
		// A step that ran, and left this function alone, is no suspect.
		skipped := slices.ContainsFunc(v.Skipped, func(s SkippedStep) bool { return s.Step == i })
		if i == step || skipped {
			v.Suspects = append(v.Suspects, i)
		}
	}
}

// blindOutput returns the label of an output in which nothing but NaN was compared, or "".
func (s *subject) blindOutput() string {
	for _, o := range s.trials[0].good.outputs {
		seen := func(t *trial) bool { return !isAllNaN(t.good.output(o.label)) }
		if !slices.ContainsFunc(s.trials, seen) {
			return o.label
		}
	}
	return ""
}

func (s *subject) hasNumbers() bool {
	return slices.ContainsFunc(s.trials, func(t *trial) bool {
		return slices.ContainsFunc(t.good.outputs, func(o output) bool { return hasFinite(o.tensor) })
	})
}
