package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

// Survey gives the statistics of a large tensor quickly, in the precision of f32.
type Survey struct {
	// Min and Max are those of the elements.
	Min, Max float64

	of *Tensor
}

// SurveyOf returns false unless t has real numbers of at most 32 bits, all of which are far from overflowing.
func SurveyOf(t *Tensor) (Survey, bool) {
	if t = t.Real(); !t.storage.isFloat() || t.Elem == ir.F64 || t.Len() == 0 {
		return Survey{}, false
	}
	s := Survey{of: new(Math).Cast(t, ir.F32)}
	const width, largest = 256, math.MaxFloat32 / (2 * rowsInF32)
	numbers := elements[float32](s.of)
	lows := slices.Repeat(numbers[:1], width)
	highs := slices.Clone(lows)
	rows := int64(len(numbers)) / width
	if !foldRows(simd.Minimum, lows, numbers, rows) || !foldRows(simd.Maximum, highs, numbers, rows) {
		return Survey{}, false
	}
	rest := numbers[rows*width:]
	s.Min, s.Max = float64(slices.Min(append(lows, rest...))), float64(slices.Max(append(highs, rest...)))
	return s, s.Min > -largest && s.Max < largest
}

// foldRows combines a row with each of the first rows of a matrix in turn. It returns false if it meets a NaN.
func foldRows(op simd.Op, into, numbers []float32, rows int64) bool {
	width := int64(len(into))
	e := simd.Elementwise{Op: op, Out: simd.Rows{Words: simd.WordsOf(into)}, Rows: rows, Columns: width}
	e.A.Rows, e.B.Rows = e.Out, simd.Rows{Words: simd.WordsOf(numbers), Step: width}
	return rows == 0 || e.Compute()
}

// rowsInF32 is how many are added up before their sums go on in f64.
const rowsInF32 = 64

// AddRows sees the elements as rows as long as sums, and adds those from first up to end to it.
func (s Survey) AddRows(sums []float64, first, end int64) {
	partial := make([]float32, len(sums))
	for row := first; row < end; row += rowsInF32 {
		clear(partial)
		foldRows(simd.Add, partial, elements[float32](s.of)[row*int64(len(sums)):], min(rowsInF32, end-row))
		addEach(sums, partial)
	}
}

// CountFrom returns how many elements are at least as large as each threshold.
func (s Survey) CountFrom(thresholds []float32) []int64 {
	const cached = 1 << 15
	counts, c := make([]int64, len(thresholds)+simd.Thresholds), new(simd.Count)
	for c.In = range slices.Chunk(elements[float32](s.of), cached) {
		for first := 0; first < len(thresholds); first += simd.Thresholds {
			copy(c.Thresholds[:], thresholds[first:])
			for i, count := range c.Compute() {
				counts[first+i] += count
			}
		}
	}
	return counts[:len(thresholds)]
}
