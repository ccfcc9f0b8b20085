package simd

import (
	"unsafe"

	"github.com/passlens/passlens/core/tensor/simd/code"
)

// Thresholds is how many a Count has.
const Thresholds = code.Thresholds

// Count tells how many of some floats, fewer than 2³¹, are at least as large as each threshold.
type Count struct {
	In         []float32
	Thresholds [Thresholds]float32

	lanes [Thresholds * code.AVX2Lanes]int32
}

// Compute returns the counts.
func (c *Count) Compute() (counts [Thresholds]int64) {
	u, done := share(int64(len(c.In)), 1, Thresholds)
	if done > 0 {
		u.run(code.Count, code.Arguments{
			Out: unsafe.Pointer(&c.lanes), A: unsafe.Pointer(&c.In[0]), B: unsafe.Pointer(&c.Thresholds), Columns: done,
		})
		for i := range Thresholds * u.lanes {
			counts[i/u.lanes] -= int64(c.lanes[i])
		}
	}
	for i, threshold := range c.Thresholds {
		count := counts[i]
		for _, x := range c.In[done:] {
			if x >= threshold {
				count++
			}
		}
		counts[i] = count
	}
	return counts
}

// Scan adds up the rows of a matrix, and finds its range.
type Scan struct {
	// In has rows as long as Sums, to which they are added.
	In, Sums []float32
	// Min and Max start as one of the numbers, and are moved out as far as needed. A zero among them has no sign.
	Min, Max float32

	bounds [2][code.AVX2Lanes]float32
}

// Compute changes the sums and the range. If a sum is NaN, its bits and the range mean nothing.
func (s *Scan) Compute() {
	columns := int64(len(s.Sums))
	rows := int64(len(s.In)) / columns
	low, high := s.Min, s.Max
	u, done := share(columns, 1, 3*rows)
	if done > 0 {
		for i := range u.lanes {
			s.bounds[0][i], s.bounds[1][i] = low, high
		}
		u.run(code.Scan, code.Arguments{
			Out: unsafe.Pointer(&s.Sums[0]), A: unsafe.Pointer(&s.In[0]), AStep: columns * wordBytes,
			B: unsafe.Pointer(&s.bounds), BStep: int64(unsafe.Sizeof(s.bounds[0])), Rows: rows, Columns: done,
		})
		for i := range u.lanes {
			low, high = extended(low, high, s.bounds[0][i])
			low, high = extended(low, high, s.bounds[1][i])
		}
	}
	sums := s.Sums[done:]
	for row := int64(0); row < rows && len(sums) > 0; row++ {
		for i, x := range s.In[row*columns+done:][:len(sums)] {
			sums[i] += x
			low, high = extended(low, high, x)
		}
	}
	s.Min, s.Max = low+0, high+0
}

// extended spares the calls that min and max are in WebAssembly.
func extended(low, high, x float32) (_, _ float32) {
	if x < low {
		low = x
	}
	if x > high {
		high = x
	}
	return low, high
}
