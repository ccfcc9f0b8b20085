package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
)

// quantFields takes a quantized type apart, and gives nothing for another.
func quantFields(t *ir.Type) (fields []tpu.Field) {
	q := t.Quant()
	if q == nil {
		return nil
	}
	add := func(name string, values ...string) {
		if len(slices.Compact(slices.Clone(values))) == 1 {
			values = values[:1]
		}
		fields = append(fields, tpu.Field{Name: name, Value: shorten(strings.Join(values, ", "), fullValue)})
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
