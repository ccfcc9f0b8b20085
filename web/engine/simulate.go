package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

// lastRun is kept for the questions that follow a run.
type lastRun struct {
	of     *ir.Snapshot
	report *tpu.Report
	// before is the run of the last step that was right, if a check has found this one wrong.
	before     *tpu.Report
	witness    *check.Witness
	request    protocol.RunRequest
	deviations recent[*ir.Snapshot, map[ir.ID]tpu.Deviation]
	// outputs are the tensors of the rows of [protocol.Run].
	outputs []*tensor.Tensor
}

// maxElements keeps a run within the 4 GB that WebAssembly can address, with room for garbage.
const maxElements = 1 << 26

var errInvalidStep = errors.New("this step's IR is not valid, so it cannot run")

func optionsOf(request protocol.RunRequest) tpu.Options {
	return tpu.Options{
		Function: request.Function, Chip: tpu.ChipNamed(request.Chip), F32: request.F32, Seed: request.Seed,
		MaxElements: maxElements,
	}
}

func (e *Engine) simulate(request protocol.RunRequest) (protocol.Run, error) {
	step := e.step(request.Step)
	if step.Err != nil {
		return protocol.Run{}, errInvalidStep
	}
	e.lastRun = lastRun{}
	report, rounding, err := e.runOrEstimate(step.After, request)
	if report == nil {
		return protocol.Run{}, err
	}
	e.lastRun = lastRun{of: step.After, report: report, request: request}
	run := protocol.Run{Chip: report.Chip.Name, Microseconds: report.Microseconds, MXUUse: report.MXUUse, PaddingWaste: report.PaddingWaste,
		PeakBytes: report.PeakBytes, Rounding: rounding, Lanes: e.state(step.After).lanesOf(report),
		Costliest: e.costliest(report),
		Caveats:   report.Caveats, FirstNaN: protocol.ID(report.FirstNaN), Fault: faultOf(err), HasEstimate: report.HasEstimate()}
	if run.Stop = e.state(step.After).stopOf(report); run.Stop != nil {
		run.Memory, run.Allocations = e.state(step.After).allocations(report), report.Allocations
	}
	add := func(name string, held *tensor.Tensor) {
		run.Outputs = append(run.Outputs, tensorRow(name, held))
		e.lastRun.outputs = append(e.lastRun.outputs, held)
	}
	for i, result := range report.Results {
		add("result "+strconv.Itoa(i), result)
	}
	for _, i := range slices.Sorted(maps.Keys(report.MemRefs)) {
		add("argument "+strconv.Itoa(i)+" afterwards", report.MemRefs[i])
	}
	for _, record := range report.Records {
		add(record.Label, record.Tensor)
	}
	for _, i := range slices.Sorted(maps.Keys(report.Variables)) {
		if err == nil && run.Stop == nil {
			add("variable "+strconv.Itoa(i), report.Variables[i])
		}
	}
	return run, nil
}

func (e *Engine) runOrEstimate(snapshot *ir.Snapshot, request protocol.RunRequest) (_ *tpu.Report, rounding string, _ error) {
	options := optionsOf(request)
	if request.Estimate {
		report, err := tpu.Estimate(snapshot, options)
		return report, "", err
	}
	options.Convention, options.Pause = e.conventionAt(request.Step, request.Function), request.Pause
	arguments, err := e.arguments(options.Convention.Origin, request)
	if err != nil {
		return nil, "", err
	}
	options.Summaries = true
	report, err := tpu.Run(context.Background(), snapshot, arguments, options)
	if err != nil || options.F32 || report.MXUUse == 0 || report.Stopped != nil {
		return report, "", err
	}
	options.F32, options.Summaries = true, false
	exact, err := tpu.Run(context.Background(), snapshot, arguments, options)
	if err != nil {
		return report, "", fmt.Errorf("in f32: %w", err)
	}
	worst := 0.0
	for _, difference := range tpu.Compare(exact, report) {
		worst = max(worst, difference.Relative)
	}
	return report, strconv.FormatFloat(100*worst, 'g', 2, 64) + "%", nil
}

// barName is that of the op, except that fusions go by their own.
func (s *state) barName(op ir.ID, name string) string {
	if node := s.node(op); name == hlo.Fusion && node != nil && len(node.Results) == 1 {
		return cmp.Or(s.name(node.Results[0].ID), name)
	}
	return name
}

func (s *state) lanesOf(report *tpu.Report) []protocol.Lane {
	const resolution = 400 // bars across the whole run
	lanes := ir.Map(report.Devices, func(device *tpu.Device) protocol.Lane { return protocol.Lane{Name: device.Name} })
	least := report.Microseconds / resolution
	for _, event := range report.Events {
		bars := lanes[event.Device].Bars
		if event.Duration == 0 {
			continue
		}
		if last := len(bars) - 1; last >= 0 && bars[last].Start <= event.Start && event.Start+event.Duration-bars[last].Start < least {
			bars[last].Duration = max(bars[last].Duration, event.Start+event.Duration-bars[last].Start)
			if event.Kind == tpu.Collective { // It is not to hide behind the work before it.
				bars[last].Kind, bars[last].Name, bars[last].Op = string(event.Kind), event.Name, protocol.ID(event.Op)
			}
		} else {
			lanes[event.Device].Bars = append(bars, protocol.Bar{
				Kind: string(event.Kind), Name: s.barName(event.Op, event.Name), Op: protocol.ID(event.Op),
				Start: event.Start, Duration: event.Duration,
			})
		}
	}
	return lanes
}

func (e *Engine) costliest(report *tpu.Report) (bars []protocol.Bar) {
	const count = 5
	s := e.state(e.lastRun.of)
	for _, node := range s.index().ops {
		if cost := report.Costs[node.ID]; cost != nil && cost.Microseconds > 0 {
			name := s.barName(node.ID, node.Name())
			bars = append(bars, protocol.Bar{Name: name, Op: protocol.ID(node.ID), Duration: cost.Microseconds})
		}
	}
	slices.SortStableFunc(bars, func(a, b protocol.Bar) int { return cmp.Compare(b.Duration, a.Duration) })
	return bars[:min(len(bars), count)]
}

func (e *Engine) exportTrace(protocol.None) (_ protocol.None, err error) {
	if e.lastRun.report == nil {
		refuse("nothing has run")
	}
	e.bytes, err = e.lastRun.report.ChromeTrace()
	return protocol.None{}, err
}
