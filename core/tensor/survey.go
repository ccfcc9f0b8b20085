package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

// Survey gives the statistics of a large tensor quickly, in the precision of f32.
type Survey struct {
	numbers []float32
	scan    simd.Scan
}

// SurveyOf returns nil unless t has real numbers of at most 32 bits.
func SurveyOf(t *Tensor) *Survey {
	if t = t.Real(); !t.storage.isFloat() || t.Elem == ir.F64 || t.Len() == 0 {
		return nil
	}
	numbers := elements[float32](new(Math).Cast(t, ir.F32))
	return &Survey{numbers, simd.Scan{Min: numbers[0], Max: numbers[0]}}
}

// rowsInF32 is how many are added up before their sums go on in f64.
const rowsInF32 = 128

// AddRows sees the elements as rows of some width, and takes those from first up to end. It adds the columns before
// each edge, and from the one before it on, to a cell. It returns false if they are not all finite, or nearly
// overflow.
func (s *Survey) AddRows(cells []float64, edges []int64, first, end int64) bool {
	width := edges[len(edges)-1]
	s.scan.Sums = resized(s.scan.Sums, width)
	for row := first; row < end; row += rowsInF32 {
		clear(s.scan.Sums)
		s.scan.In = s.numbers[row*width : min(row+rowsInF32, end)*width]
		s.scan.Compute()
		var start int64
		for cell, edge := range edges {
			sum := cells[cell]
			for _, x := range s.scan.Sums[start:edge] {
				sum += float64(x)
			}
			cells[cell], start = sum, edge
		}
	}
	return !slices.ContainsFunc(cells, func(sum float64) bool { return math.IsNaN(sum) || math.IsInf(sum, 0) })
}

// Range returns the least and the greatest of the elements that were added.
func (s *Survey) Range() (low, high float64) { return float64(s.scan.Min), float64(s.scan.Max) }

// CountFrom returns how many elements are at least as large as each threshold.
func (s *Survey) CountFrom(thresholds []float32) []int64 {
	const cached = 1 << 15
	counts, c := make([]int64, len(thresholds)+simd.Thresholds), new(simd.Count)
	for c.In = range slices.Chunk(s.numbers, cached) {
		for first := 0; first < len(thresholds); first += simd.Thresholds {
			copy(c.Thresholds[:], thresholds[first:])
			for i, count := range c.Compute() {
				counts[first+i] += count
			}
		}
	}
	return counts[:len(thresholds)]
}
