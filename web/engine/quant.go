package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/check"
	protos "github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

// quantFields takes a quantized type apart, and gives nothing for another.
func quantFields(t *ir.Type) (fields []protos.Field) {
	q := t.Quant()
	if q == nil {
		return nil
	}
	add := func(name string, values ...string) {
		if len(slices.Compact(slices.Clone(values))) == 1 {
			values = values[:1]
		}
		fields = append(fields, protos.Field{Name: name, Value: shorten(strings.Join(values, ", "), fullValue)})
	}
	low, high := q.Low, q.High
	if q.Scheme != ir.Calibrated {
		add("storage", q.StorageText())
	}
	if q.Scheme == ir.PerAxis {
		add("axis", strconv.Itoa(q.Axis))
	}
	if len(q.Scales) > 0 {
		add("scale", ir.Map(q.Scales, func(scale float64) string { return strconv.FormatFloat(scale, 'g', 7, 64) })...)
		add("zero point", ir.Map(q.ZeroPoints, func(zero int64) string { return strconv.FormatInt(zero, 10) })...)
	}
	for i, scale := range q.Scales {
		low, high = min(low, scale*float64(q.Min-q.ZeroPoints[i])), max(high, scale*float64(q.Max-q.ZeroPoints[i]))
	}
	if q.Scheme != ir.AnyScheme {
		add("real range", figure(low)+" … "+figure(high))
	}
	return fields
}

// deviations are those on the inputs of the last run.
func (e *Engine) deviations(snapshot *ir.Snapshot) map[ir.ID]tpu.Deviation {
	return e.lastRun.deviations.get(snapshot, func() map[ir.ID]tpu.Deviation {
		return e.deviationsOn(snapshot, e.lastRun.request, e.lastRun.witness)
	})
}

// deviationsOn compares a quantized program with its float model, on the inputs of a witness, or else of a request. It
// is nil for any other program.
func (e *Engine) deviationsOn(
	snapshot *ir.Snapshot, request protocol.RunRequest, witness *check.Witness,
) map[ir.ID]tpu.Deviation {
	if !tpu.IsQuantized(snapshot) {
		return nil
	}
	arguments, err := e.arguments(snapshot, request)
	options := optionsOf(request)
	if witness != nil {
		arguments, options = witness.Arguments, witness.After.Options
	} else if err != nil {
		return nil
	}
	options.F32 = true
	deviations, _ := tpu.Deviations(context.Background(), snapshot, arguments, options) // a run tells of its faults
	return deviations
}

// quantizationRows tell how an op was computed in integers in the last run, and how far that took it from the float model.
func (e *Engine) quantizationRows(node *ir.Node) (rows []protocol.Attr) {
	rescales := e.lastRun.report.Rescales[node.ID]
	for _, result := range node.Results {
		if d := e.deviations(e.lastRun.of)[result.ID]; d.Max > 0 {
			largest := figure(d.Max)
			if d.Step > 0 {
				largest += fmt.Sprintf(", or %.1f steps", d.Max/d.Step)
			}
			rows = append(rows, protocol.Attr{Name: "error against float", Fields: []protocol.Attr{{Name: "relative", Value: fmt.Sprintf("%.2g%%", 100*d.Relative)}, {Name: "largest", Value: largest}}})
		}
	}
	return append(rows, rescaleRows(rescales)...)
}

// rescaleRows gives each rescaling a line if there are many, as there are for channels.
func rescaleRows(rescales []tensor.Rescale) (rows []protocol.Attr) {
	const few = 3
	for _, r := range rescales {
		if len(rescales) > few {
			value := fmt.Sprintf("%.4g: %d, %d", r.Real, r.Multiplier, r.Shift)
			rows = append(rows, protocol.Attr{Name: r.Of, Value: value})
			continue
		}
		rows = append(rows, protocol.Attr{Name: "rescaling of " + r.Of, Fields: []protocol.Attr{
			{Name: "factor", Value: strconv.FormatFloat(r.Real, 'g', 7, 64)},
			{Name: "multiplier", Value: fmt.Sprint(r.Multiplier)},
			{Name: "shift", Value: fmt.Sprint(r.Shift)},
		}})
	}
	if len(rescales) <= few {
		return rows
	}
	return []protocol.Attr{{Name: "rescaling (factor: multiplier, shift)", Fields: rows}}
}
