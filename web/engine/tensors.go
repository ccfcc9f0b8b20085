package engine

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

// maxSpelled is the most elements of a tensor that are given as text.
const maxSpelled = 256

func figure(x float64) string { return strconv.FormatFloat(x, 'g', 4, 64) }

func tensorRow(name string, t *tensor.Tensor) protocol.Tensor {
	if t == nil {
		return protocol.Tensor{Name: name, Range: "never set, or freed"}
	}
	row := summaryRow(name, tpu.Summarize(t))
	if row.Cut = t.Len() > maxSpelled || t.List != nil || t.Variable != nil; !row.Cut {
		row.Text = strings.ReplaceAll(string(literal.JSON(t)), ",", ", ")
	}
	return row
}

func constantRow(value *ir.Attr) *protocol.Tensor {
	summary, isNumbers := tpu.SummarizeConstant(value)
	if !isNumbers {
		return nil
	}
	size := protocol.Size(int64(value.Len()) * int64(value.Type().Elem().ByteWidth()))
	return new(summaryRow(size, summary))
}

func summaryRow(name string, s tpu.Summary) protocol.Tensor {
	row := protocol.Tensor{Name: name, Type: s.Type.String()}
	switch tallest := slices.Max(s.Histogram[:]); {
	case tallest == 0:
		row.Range = s.Text
	case s.Min == s.Max:
		row.Range = figure(s.Min)
	default:
		row.Range = figure(s.Min) + " … " + figure(s.Max) + ", mean " + figure(s.Mean)
		row.Histogram = ir.Map(s.Histogram[:], func(count int32) int { return int(math.Ceil(100 * float64(count) / float64(tallest))) })
	}
	if s.Unwritten > 0 {
		row.Range = strings.TrimPrefix(fmt.Sprintf("%s; %d never written", row.Range, s.Unwritten), "; ")
	}
	if s.Place != "" && s.Text == "" {
		row.Range = s.Place + ": " + row.Range
	}
	var invalid []string
	if s.NaNs > 0 {
		invalid = append(invalid, fmt.Sprintf("%d NaN, first at %v", s.NaNs, s.FirstNaN))
	}
	if s.Infinities > 0 {
		invalid = append(invalid, fmt.Sprintf("%d infinite", s.Infinities))
	}
	row.Invalid = strings.Join(invalid, "; ")
	return row
}

func withHeat(row protocol.Tensor, s tpu.Summary) protocol.Tensor {
	if row.Histogram == nil {
		return row
	}
	reach := 0.0
	finite := func(cell float32) float64 {
		if x := float64(cell); !math.IsNaN(x) && !math.IsInf(x, 0) {
			return x
		}
		return 0
	}
	for _, cell := range s.Heat {
		reach = max(reach, math.Abs(finite(cell)))
	}
	if reach > 0 {
		row.Heat, row.Columns = ir.Map(s.Heat, func(cell float32) int { return int(100 * finite(cell) / reach) }), s.Columns
	}
	return row
}
