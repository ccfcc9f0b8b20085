package tensor

import "github.com/passlens/passlens/core/ir"

// Walk is how a nest of loops moves through a tensor: from element Start on, by a step for each loop.
type Walk struct {
	Of    *Tensor
	Start int64
	Steps []int64
}

// AddProducts runs loops of these lengths, and in each turn adds the product of the elements of a and b to that of sum.
// All three are f32 or all are f64. It rounds after each operation, so it gives the very bits of the loops themselves.
func (m *Math) AddProducts(lengths []int64, sum, a, b Walk) {
	if sum.Of.Elem == ir.F32 {
		addProducts[float32](m, lengths, sum, a, b)
	} else {
		addProducts[float64](m, lengths, sum, a, b)
	}
}

const rowsBetweenPolls = 1024

func addProducts[T float32 | float64](m *Math, lengths []int64, sum, a, b Walk) {
	sums, left, right := elements[T](sum.Of), elements[T](a.Of), elements[T](b.Of)
	last, rows := len(lengths)-1, 0
	var descend func(loop int, at, atA, atB int64)
	descend = func(loop int, at, atA, atB int64) {
		step, stepA, stepB := sum.Steps[loop], a.Steps[loop], b.Steps[loop]
		if loop < last {
			for i := range lengths[loop] {
				descend(loop+1, at+i*step, atA+i*stepA, atB+i*stepB)
			}
			return
		}
		for range lengths[loop] {
			sums[at] += T(left[atA] * right[atB]) //nolint:unconvert // It forbids a fused multiply-add.
			at, atA, atB = at+step, atA+stepA, atB+stepB
		}
		if rows++; rows%rowsBetweenPolls == 0 {
			m.poll()
		}
	}
	descend(0, sum.Start, a.Start, b.Start)
}
