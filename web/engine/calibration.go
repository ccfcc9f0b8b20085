package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/calibrate"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

// planCalibration makes the first sample the simulator's input, since random ones may lie outside the measured ranges.
func (e *Engine) planCalibration(request protocol.Calibration) (planned protocol.Calibrated, err error) {
	snapshot, samples := e.step(request.Step).After, request.Samples
	if samples == nil {
		samples, err = e.inputsAsSample(snapshot, request.RunRequest)
	} else {
		planned.Given, err = firstSample(snapshot, request.Function, samples)
	}
	if err != nil {
		return planned, err
	}
	entries := slices.Clone(e.run().Entries())
	isCalibration := func(entry project.Entry) bool { return entry.Title() == calibrate.Pass.Name }
	if at := slices.IndexFunc(entries, isCalibration); at >= 0 {
		entries[at].Samples = samples
		planned.Entries = entries
		return planned, nil
	}
	pipeline := calibrate.ToInt8(snapshot.Thaw().Root(), samples)
	if request.Function != "" {
		pipeline = calibrate.Of(pipeline, request.Function)
	}
	planned.Entries = slices.Concat(entries[:min(request.Step, len(entries))], project.Entries(pipeline))
	return planned, nil
}

func (e *Engine) inputsAsSample(snapshot *ir.Snapshot, request protocol.RunRequest) ([]byte, error) {
	arguments, err := e.arguments(snapshot, request)
	text := []byte(`{"arguments":[`)
	for i, argument := range arguments {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, literal.JSON(argument)...)
	}
	return append(text, "]}"...), err
}

func firstSample(snapshot *ir.Snapshot, function string, samples []byte) (map[int]string, error) {
	arguments, err := calibrate.First(snapshot, function, samples)
	return asGiven(arguments), err
}

func (e *Engine) rankErrors(request protocol.RunRequest) ([]protocol.OpError, error) {
	step := e.step(request.Step)
	if step.Err != nil {
		return nil, errInvalidStep
	}
	arguments, err := e.arguments(step.After, request)
	if err != nil {
		return nil, err
	}
	ranking, err := tpu.RankErrors(context.Background(), step.After, arguments, optionsOf(request))
	percent := func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
	rows := ir.Map(ranking, func(e tpu.OpError) protocol.OpError {
		row := protocol.OpError{
			Ref: protocol.Ref{Op: protocol.ID(e.Op.ID()), Name: e.Op.Name(), Note: e.Op.Loc().Name()},
			Own: percent(e.Own.Relative), Total: percent(e.Total.Relative),
		}
		if e.Own.Step > 0 {
			row.Steps, row.Scale = strconv.FormatFloat(e.Own.InSteps(), 'f', 2, 64), figure(e.Own.Step)
		}
		return row
	})
	return rows, err
}
