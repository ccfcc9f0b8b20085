package tpu

import (
	"cmp"
	"context"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// OpError is what quantization does to the result of an op.
type OpError struct {
	Op *ir.Op
	// Own is against the same op in real numbers, on the very same operands. Total is against the float model, and so has
	// the errors of all ops before it too.
	Own, Total Deviation
}

// RankErrors runs a quantized program, and lists the ops that round, those with the largest relative error of their own
// first. Of an op that runs more than once, or has several results, the worst counts.
func RankErrors(
	ctx context.Context, snapshot *ir.Snapshot, arguments []*tensor.Tensor, options Options,
) ([]OpError, error) {
	options.F32 = true
	var ranking []OpError
	places, worstResults := map[ir.ID]int{}, map[ir.ID]ir.ID{}
	options.Observe = func(e Execution) {
		for i, exact := range unroundedResults(e) {
			if exact == nil || !exact.Elem.IsFloat() || exact.Len() == 0 || exact.Len() != e.Results[i].Len() {
				continue
			}
			found := OpError{Op: e.Op, Own: deviationOf(exact, e.Results[i])}
			at, isListed := places[e.Op.ID()]
			switch {
			case !isListed:
				places[e.Op.ID()], ranking = len(ranking), append(ranking, found)
			case found.Own.Relative > ranking[at].Own.Relative:
				ranking[at] = found
			default:
				continue
			}
			worstResults[e.Op.ID()] = e.Op.Result(i).ID()
		}
	}
	totals, err := Deviations(ctx, snapshot, arguments, options)
	if err != nil {
		return nil, err
	}
	for op, at := range places {
		ranking[at].Total = totals[worstResults[op]]
	}
	slices.SortStableFunc(ranking, func(a, b OpError) int { return cmp.Compare(b.Own.Relative, a.Own.Relative) })
	return ranking, nil
}

// unroundedResults computes an op again in real numbers. It gives nothing unless the op rounds, and can run twice.
func unroundedResults(e Execution) []*tensor.Tensor {
	isQuantized := func(t *ir.Type) bool { return tensor.Step(t) > 0 }
	rounds := e.Op.Has(ir.FakeQuantizes) || slices.ContainsFunc(e.Op.ResultTypes(), isQuantized)
	eval := opspec.Of(e.Op).Eval
	isCast := len(e.Inputs) == 1 && e.Inputs[0].HasNumbers() // which is not marked pure, so that passes keep it
	canRepeat := isCast || e.Op.Has(ir.Pure) && len(e.Inputs) > 0
	if !rounds || !canRepeat || e.Err != nil || e.Holder != nil || eval == nil {
		return nil
	}
	call := &opspec.Call{
		Op: e.Op, In: valuesOf(e.Inputs), Out: make([]opspec.Value, e.Op.NumResults()),
		Settings: &opspec.Settings{Math: tensor.Math{MaxElements: interp.DefaultMaxElements}, Unrounded: true},
	}
	if eval(call) != nil || len(call.Out) != len(e.Results) {
		return nil
	}
	return ir.Map(tensorsOf(e.Op.Results(), call.Out), (*tensor.Tensor).Real)
}

// InSteps returns RMS in steps of the scale, or 0 if there is none. Rounding alone gives about 0.29.
func (d Deviation) InSteps() float64 {
	if d.Step == 0 {
		return 0
	}
	return d.RMS / d.Step
}
