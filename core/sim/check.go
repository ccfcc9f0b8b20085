package sim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
)

// Verdict is what Check found.
type Verdict struct {
	// Step is the index of the first step whose numbers differ from the input's, or 0 if there is none.
	Step int
	// Reason says which output differs and how, or why the step does not run any more.
	Reason string
	// Op is the first op of that step that computes another value than it did before, and Fault an error placed on it. If each
	// op that both steps have computes the same, it is the function's return.
	Op    ir.ID
	Fault *ir.Error
	// Ran counts the steps that were run, the input among them.
	Ran int
	// Skipped lists the steps that cannot be judged, because they hold an op without a kernel or their pass failed.
	Skipped []SkippedStep
}

// SkippedStep is a step that Check could not run.
type SkippedStep struct {
	Step int
	Err  error
}

// Check runs the input and each step that changes it on the same arguments, in f32, and stops at the first that gives
// other results or variables. A quantized step is held against the one before it, and may differ by its rounding. The error is that of an input that does not run, or of a cancellation.
func Check(ctx context.Context, timeline *history.Timeline, arguments []*kernel.Tensor, options Options) (*Verdict, error) {
	options.F32, options.Summaries = true, false
	good := timeline.Steps[0].After
	want, err := Run(ctx, good, arguments, options)
	if err != nil {
		return nil, err
	}
	verdict := &Verdict{Ran: 1}
	for i, step := range timeline.Steps {
		if step.Err != nil {
			verdict.Skipped = append(verdict.Skipped, SkippedStep{i, step.Err})
		}
		if i == 0 || step.Err != nil || !step.Changed() {
			continue
		}
		got, err := Run(ctx, step.After, arguments, options)
		fault, located := errors.AsType[*ir.Error](err)
		switch {
		case errors.Is(err, kernel.ErrNoKernel):
			verdict.Skipped = append(verdict.Skipped, SkippedStep{i, err})
			continue
		case err != nil && !located:
			return nil, err
		}
		verdict.Ran++
		if located {
			verdict.Step, verdict.Reason, verdict.Op, verdict.Fault = i, "it does not run any more", fault.Op, fault
			return verdict, nil
		}
		steps := resultSteps(step.After)
		verdict.Reason = firstDifference(want, got, steps)
		if verdict.Reason != "" && steps != nil && agreeUnrounded(ctx, good, step.After, arguments, options, steps) {
			verdict.Reason = ""
		}
		if verdict.Reason != "" {
			verdict.Step = i
			return verdict, verdict.findOp(ctx, good, step.After, arguments, options)
		}
		if good = step.After; steps != nil {
			want = got
		}
	}
	return verdict, nil
}

// firstDifference allows each of the first outputs a quantization step.
func firstDifference(want, got *Report, steps []float64) string {
	outputs := func(r *Report) []*kernel.Tensor {
		variables := ir.Map(slices.Sorted(maps.Keys(want.Variables)), func(i int) *kernel.Tensor { return r.Variables[i] })
		return slices.Concat(r.Results, variables, r.Outfeed)
	}
	a, b := outputs(want), outputs(got)
	if len(a) != len(b) {
		return fmt.Sprintf("%d outputs became %d", len(a), len(b))
	}
	steps = append(steps, make([]float64, len(a))...)
	for i, d := range Compare(want, got) {
		if i >= len(a) || differs(a[i], b[i], steps[i]) {
			return d.What + ": " + d.Detail
		}
	}
	return ""
}

// maxRemembered is how many executions of one op findOp compares.
const maxRemembered = 256

// memo is what an op computed in the step before.
type memo struct {
	name    string
	results [][]*kernel.Tensor
	// partial says that some executions were not kept, so that a value that is not among these proves nothing.
	partial bool
}

// findOp runs the last good step and the bad one again, and watches for the first op that has a counterpart in the good
// one and computes something that this never did, on any replica and in any iteration.
func (v *Verdict) findOp(ctx context.Context, good, bad *ir.Snapshot, arguments []*kernel.Tensor, options Options) error {
	memos, budget := map[ir.ID]*memo{}, int64(DefaultMaxElements)
	options.observe = func(op *ir.Op, results []*kernel.Tensor) {
		if memos[op.ID()] == nil {
			memos[op.ID()] = &memo{name: op.Name()}
		}
		m := memos[op.ID()]
		if m.partial = m.partial || budget < 0 || len(m.results) == maxRemembered; !m.partial {
			m.results, budget = append(m.results, results), budget-totalBytes(results, (*kernel.Tensor).Stored)
		}
	}
	if _, err := Run(ctx, good, arguments, options); err != nil {
		return err
	}
	options.observe = func(op *ir.Op, results []*kernel.Tensor) {
		m := memos[op.ID()]
		if m == nil {
			m = memos[op.Origin()]
		}
		agrees := func(old []*kernel.Tensor) bool {
			return slices.EqualFunc(old, results, func(a, b *kernel.Tensor) bool { return !differs(a.Real(), b.Real(), kernel.Step(b.Elem)) })
		}
		if v.Op == 0 && m != nil && m.name == op.Name() && !m.partial && len(m.results[0]) == len(results) && !slices.ContainsFunc(m.results, agrees) {
			v.accuse(op, "is the first whose value differs from that in the step before")
		}
	}
	if _, err := Run(ctx, bad, arguments, options); err != nil || v.Op != 0 {
		return err
	}
	main, err := entryFunction(bad.Thaw().Root())
	if err == nil {
		v.accuse(main.Body().Last(), "ends a run with other results or variables, though no op that was there before computes another value")
	}
	return err
}

func (v *Verdict) accuse(op *ir.Op, message string) {
	v.Op = op.ID()
	v.Fault, _ = errors.AsType[*ir.Error](op.Errorf("%s", message))
}
