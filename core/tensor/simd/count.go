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
