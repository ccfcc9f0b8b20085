package check

import (
	"context"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// stepsOfSlack is how many steps of its scale a quantized output may move before that is a difference. Integer kernels
// round a bias and their sums where fake quantization does not, and each layer passes that on.
const stepsOfSlack = 2.01

// quantizationSlack returns how far each result of a function may move, or nil if the program is not quantized.
func quantizationSlack(program *program, function string) map[string]float64 {
	if !tpu.IsQuantized(program.Snapshot) {
		return nil
	}
	slack := map[string]float64{}
	for i, result := range program.function(function).Body().Last().Operands() {
		slack[resultLabel(i)] = stepsOfSlack * widestStep(result)
	}
	return slack
}

// widestStep returns that of the last quantized values which a value is computed from.
func widestStep(value *ir.Value) (step float64) {
	var sources ir.Set[*ir.Value]
	sources.Add(value)
	for i := 0; i < sources.Len(); i++ {
		source := sources.Items()[i]
		own := tensor.Step(source.Type())
		if own == 0 && !source.IsArg() {
			sources.AddAll(source.Def().Operands()...)
		}
		step = max(step, own)
	}
	return step
}

// agreeUnrounded reports whether the two steps have the same float model. Then all that differs is where they round,
// which a steep function can magnify to any number of steps.
func (c comparison) agreeUnrounded(ctx context.Context) bool {
	unrounded := func(options *tpu.Options) { options.Unrounded = true }
	var errWant, errGot error
	c.want, errWant = c.trial.run(ctx, c.want.snapshot, unrounded)
	c.got, errGot = c.trial.run(ctx, c.got.snapshot, unrounded)
	return errWant == nil && errGot == nil && c.firstDifference() == nil
}
