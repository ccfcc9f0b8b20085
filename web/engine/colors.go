package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

// scale sorts a figure of the simulator into classes, each of which begins above its bound.
type scale struct {
	bounds []float64
	labels []string
}

var (
	costScale  = scale{[]float64{0.01, 0.1, 0.3, 0.6}, []string{"1 to 10% of the costliest op", "10 to 30%", "30 to 60%", "over 60%"}}
	errorScale = scale{[]float64{0, 0.01, 0.02, 0.05}, []string{"up to 1%", "1 to 2%", "2 to 5%", "over 5%"}}
)

func (s scale) color(options *scene.Options, figureOf func(ir.ID) float64) {
	options.Classes, options.ColorOf = s.labels, func(op ir.ID) string {
		if passed, _ := slices.BinarySearch(s.bounds, figureOf(op)); passed > 0 {
			return s.labels[passed-1]
		}
		return ""
	}
}

// costShares gives each op's share of the costliest one's time or memory: in the last run if that was of this IR, chip
// and inputs, and otherwise in an estimate.
func (e *Engine) costShares(snapshot *ir.Snapshot, chip string, byTime bool) func(ir.ID) float64 {
	report, ran := e.lastRun.report, e.lastRun.request
	sameInputs := ran.Seed == e.run().Plan.Inputs.Seed && maps.Equal(ran.Given, e.run().Plan.Inputs.Given)
	if e.lastRun.of != snapshot || ran.Chip != chip || !sameInputs {
		report, _ = tpu.Estimate(snapshot, optionsOf(protocol.RunRequest{Chip: chip})) // a run tells of its faults
	}
	costs, most := map[ir.ID]float64{}, 1e-9
	for op, cost := range cmp.Or(report, &tpu.Report{}).Costs {
		if costs[op] = float64(cost.Bytes); byTime {
			costs[op] = cost.Microseconds
		}
		most = max(most, costs[op])
	}
	return func(op ir.ID) float64 { return costs[op] / most }
}

type errorKey struct {
	of     *ir.Snapshot
	inputs string
}

// worstErrors gives the largest relative error among each op's results, on the inputs that the plan has now.
func (e *Engine) worstErrors(s *state) func(ir.ID) float64 {
	request := protocol.RunRequest{Choice: e.run().Plan.Inputs}
	deviations := e.errorColors.get(errorKey{s.Snapshot, fmt.Sprint(e.run().Plan.Inputs)}, func() map[ir.ID]tpu.Deviation {
		return e.deviationsOn(s.Snapshot, request, nil)
	})
	return func(op ir.ID) (worst float64) {
		for _, result := range cmp.Or(s.node(op), &ir.Node{}).Results {
			worst = max(worst, deviations[result.ID].Relative)
		}
		return worst
	}
}
