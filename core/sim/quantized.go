package sim

import (
	"context"
	"math"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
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
			if kernel.Step(result.Type) > 0 || strings.HasPrefix(node.Name(), "tf.FakeQuant") {
				return true
			}
		}
	}
	return false
}

// Deviations runs a program twice, and returns a Deviation for each result of an op, by the value's ID. The float model is
// the same program with the same ranges, in which nothing is rounded that is not stored as an integer already. In a loop,
// the last iteration counts.
func Deviations(ctx context.Context, snapshot *ir.Snapshot, arguments []*kernel.Tensor, options Options) (map[ir.ID]Deviation, error) {
	exact, deviations, budget := map[ir.ID]*kernel.Tensor{}, map[ir.ID]Deviation{}, int64(DefaultMaxElements)
	options.Summaries, options.unrounded = false, true
	options.observe = func(op *ir.Op, results []*kernel.Tensor) {
		for i, result := range results {
			if id := op.Result(i).ID(); exact[id] != nil || result.Stored() <= budget {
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
	options.unrounded = false
	options.observe = func(op *ir.Op, results []*kernel.Tensor) {
		for i, got := range results {
			if want := exact[op.Result(i).ID()].Real(); want != nil && len(want.Floats) > 0 && got.Len() == want.Len() {
				deviations[op.Result(i).ID()] = deviationOf(want, got)
			}
		}
	}
	_, err := Run(ctx, snapshot, arguments, options)
	return deviations, err
}

func deviationOf(want, got *kernel.Tensor) Deviation {
	d, noise, signal := Deviation{Step: kernel.Step(got.Elem)}, 0.0, 0.0
	for i, y := range got.Real().Floats {
		if x := want.Floats[i]; math.Abs(x-y) <= math.MaxFloat32 {
			d.Max, noise, signal = max(d.Max, math.Abs(x-y)), noise+(x-y)*(x-y), signal+x*x
		}
	}
	if d.RMS = math.Sqrt(noise / float64(want.Len())); signal > 0 {
		d.Relative = math.Sqrt(noise / signal)
	}
	return d
}

// stepsOfSlack is how many steps of its scale a quantized output may move before Check calls that a difference. Integer
// kernels round a bias and their sums where fake quantization does not, and each layer passes that on.
const stepsOfSlack = 2

// resultSteps returns, for each result of a program, the widest step of the last quantized values that it is computed from.
func resultSteps(snapshot *ir.Snapshot) []float64 {
	main, err := entryFunction(snapshot.Thaw().Root())
	if err != nil || !IsQuantized(snapshot) {
		return nil
	}
	return ir.Map(main.Body().Last().Operands(), func(result *ir.Value) (step float64) {
		var sources ir.Set[*ir.Value]
		sources.Add(result)
		for i := 0; i < sources.Len(); i++ {
			if v := sources.Items()[i]; kernel.Step(v.Type()) > 0 {
				step = max(step, kernel.Step(v.Type()))
			} else if !v.IsArg() {
				sources.AddAll(v.Def().Operands()...)
			}
		}
		return step
	})
}

// agreeUnrounded reports whether two programs have the same float model. Then all that differs is where they round, which
// a steep function can magnify to any number of steps.
func agreeUnrounded(ctx context.Context, a, b *ir.Snapshot, arguments []*kernel.Tensor, options Options, steps []float64) bool {
	options.unrounded = true
	want, errA := Run(ctx, a, arguments, options)
	got, errB := Run(ctx, b, arguments, options)
	return errA == nil && errB == nil && firstDifference(want, got, steps) == ""
}
