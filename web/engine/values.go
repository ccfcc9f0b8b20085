package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

func (e *Engine) listValues(request protocol.ValuesRequest) (values protocol.Values, _ error) {
	const few = 24
	s := e.moment(request.At).after
	node := s.node(ir.ID(request.Op))
	if node == nil || s.Snapshot != e.lastRun.of {
		return values, nil
	}
	list := func(report *tpu.Report, ids []ir.ID) []protocol.Tensor {
		rows := s.valueRows(report, ids...)
		if !request.All && len(rows) > few {
			values.More += len(rows) - few
			return rows[:few]
		}
		return rows
	}
	defined := ir.Map(slices.Concat(node.Results, arguments(node)), func(d ir.Definition) ir.ID { return d.ID })
	values.Results = list(e.lastRun.report, defined)
	values.Operands = list(e.lastRun.report, node.Operands)
	values.Before = list(e.lastRun.before, defined)
	values.Quantization = e.quantizationRows(node)
	return values, nil
}

func (e *Engine) showValue(value protocol.ID) ([]protocol.Tensor, error) {
	if e.lastRun.of == nil || ir.ID(value) > e.lastRun.of.MaxValueID() {
		return nil, nil
	}
	return e.state(e.lastRun.of).valueRows(e.lastRun.report, ir.ID(value)), nil
}

// valueRows has a row for each value on each replica or core. The report may be nil.
func (s *state) valueRows(report *tpu.Report, values ...ir.ID) (rows []protocol.Tensor) {
	if report == nil {
		return nil
	}
	for _, id := range values {
		for _, summary := range report.Values[id] {
			holder := ""
			if len(report.Values[id]) > 1 || strings.Contains(summary.Holder, "core") {
				holder = " " + summary.Holder
			}
			rows = appendRows(rows, s.valueName(id), holder, summary)
		}
	}
	return rows
}

// appendRows adds the row of a value, or one for each tensor of a tuple.
func appendRows(rows []protocol.Tensor, name, holder string, summary tpu.Summary) []protocol.Tensor {
	for i, part := range summary.Parts {
		rows = appendRows(rows, name+"["+strconv.Itoa(i)+"]", holder, part)
	}
	if len(summary.Parts) > 0 {
		return rows
	}
	row := withHeat(summaryRow(name+holder, summary), summary)
	row.Cut = int64(len(summary.Heat)) != summary.Type.NumElements()
	if !row.Cut && row.Histogram != nil {
		row.Text = table(summary.Heat, summary.Holes, summary.Columns)
	}
	return append(rows, row)
}

// table prints numbers in aligned columns.
func table(numbers []float32, holes []bool, columns int) string {
	cells, width := ir.Map(numbers, func(x float32) string { return figure(float64(x)) }), 0
	for i := range cells {
		if holes != nil && holes[i] {
			cells[i] = protocol.Hole
		}
		width = max(width, len(cells[i]))
	}
	var text strings.Builder
	for row := range slices.Chunk(cells, columns) {
		text.WriteString(strings.Join(ir.Map(row, func(cell string) string { return fmt.Sprintf("%*s", width, cell) }), " ") + "\n")
	}
	return text.String()
}
