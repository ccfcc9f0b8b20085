package tpu

import (
	"context"
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Deviation is how far a value of a quantized program is from the same value of the float model.
type Deviation struct {
	// Max and RMS are the largest and the root mean square difference of two elements.
	Max, RMS float64
	// Relative is RMS over the root mean square of the float model's elements.
	Relative float64
	// Step is the scale of the value's type, or 0 if that is not quantized.
	Step float64
}

// IsQuantized reports whether a program rounds any value to a quantized type or to a fake one.
func IsQuantized(snapshot *ir.Snapshot) bool {
	for node := range snapshot.Root.Walk() {
		for _, result := range node.Results {
			if tensor.Step(result.Type) > 0 || node.Def.Has(ir.FakeQuantizes) {
				return true
			}
		}
	}
	return false
}

// Deviations runs a program twice, and returns a Deviation for each result of an op, by the value's ID. The float model is
// the same program with the same ranges, in which nothing is rounded that is not stored as an integer already. In a loop,
// the last iteration counts.
// The Observe of the options sees the run that rounds.
func Deviations(ctx context.Context, snapshot *ir.Snapshot, arguments []*tensor.Tensor, options Options) (map[ir.ID]Deviation, error) {
	exact, deviations, budget := map[ir.ID]*tensor.Tensor{}, map[ir.ID]Deviation{}, int64(interp.DefaultMaxElements)
	observeRounded := options.Observe
	options.Summaries, options.Unrounded = false, true
	options.Observe = func(e Execution) {
		if e.Holder != nil {
			return
		}
		for i, result := range e.Results {
			if id := e.Op.Result(i).ID(); exact[id] != nil || result.Stored() <= budget {
				if exact[id] == nil {
					budget -= result.Stored()
				}
				exact[id] = result
			}
		}
	}
	if _, err := Run(ctx, snapshot, arguments, options); err != nil {
		return nil, err
	}
	options.Unrounded = false
	options.Observe = func(e Execution) {
		if observeRounded != nil {
			observeRounded(e)
		}
		if e.Holder != nil {
			return
		}
		for i, got := range e.Results {
			if want := exact[e.Op.Result(i).ID()].Real(); want != nil && want.Elem.IsFloat() && want.HasNumbers() && got.Len() == want.Len() {
				deviations[e.Op.Result(i).ID()] = deviationOf(want, got)
			}
		}
	}
	_, err := Run(ctx, snapshot, arguments, options)
	return deviations, err
}

func deviationOf(want, got *tensor.Tensor) Deviation {
	d, noise, signal := Deviation{Step: tensor.Step(got.Elem)}, 0.0, 0.0
	for i, y := range got.Real().Floats() {
		if x := want.At(int64(i)); math.Abs(x-y) <= math.MaxFloat32 {
			d.Max, noise, signal = max(d.Max, math.Abs(x-y)), noise+(x-y)*(x-y), signal+x*x
		}
	}
	if d.RMS = math.Sqrt(noise / float64(want.Len())); signal > 0 {
		d.Relative = math.Sqrt(noise / signal)
	}
	return d
}
