package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

// Walk is how a nest of loops moves through a tensor: from element Start on, by a step for each loop.
type Walk struct {
	Of    *Tensor
	Start int64
	Steps []int64
}

// AddProducts runs loops of these lengths, and in each turn adds the product of the elements of a and b to that of sum.
// All three are f32 or all are f64. It rounds after each operation, so it gives the very bits of the loops themselves.
func (m *Math) AddProducts(lengths []int64, sum, a, b Walk) {
	switch {
	case sum.Of.Elem != ir.F32:
		addProducts[float64](m, lengths, sum, a, b)
	case !m.addMatrixProducts(lengths, sum, a, b) && !m.addMatrixProducts(lengths, sum, b, a):
		addProducts[float32](m, lengths, sum, a, b)
	}
}

// addMatrixProducts does the work with vector code, if three of the loops multiply a matrix of a by one of b. The inner
// one is the last along which the sum stays, so each sum gets its terms in the same order.
func (m *Math) addMatrixProducts(lengths []int64, sum, a, b Walk) bool {
	row, inner, column := -1, -1, -1
	for loop, length := range lengths {
		switch {
		case length == 1:
		case sum.Steps[loop] == 0:
			inner = loop
		case sum.Steps[loop] == 1 && a.Steps[loop] == 0:
			column = loop
		case b.Steps[loop] == 0 && (row < 0 || length > lengths[row]):
			row = loop
		}
	}
	if min(row, inner, column) < 0 || slices.Contains(lengths, 0) {
		return false
	}
	products := m.multiplier()
	defer products.release()
	plane := func(w Walk, at int64, down, across int) matrix {
		return matrix{w.Of, at, lengths[down], lengths[across], w.Steps[down], w.Steps[across]}
	}
	outer := slices.Clone(lengths)
	outer[row], outer[inner], outer[column] = 1, 1, 1
	eachTurn(outer, sum, a, b, func(at, atA, atB int64) {
		left, right := plane(a, atA, row, inner), plane(b, atB, inner, column)
		products.multiplyWords(plane(sum, at, row, column), left, right, simd.Continues)
	})
	return true
}

// eachTurn runs loops of some lengths, and visits where three walks are.
func eachTurn(lengths []int64, sum, a, b Walk, visit func(at, atA, atB int64)) {
	var descend func(loop int, at, atA, atB int64)
	descend = func(loop int, at, atA, atB int64) {
		if loop == len(lengths) {
			visit(at, atA, atB)
			return
		}
		for i := range lengths[loop] {
			descend(loop+1, at+i*sum.Steps[loop], atA+i*a.Steps[loop], atB+i*b.Steps[loop])
		}
	}
	descend(0, sum.Start, a.Start, b.Start)
}

const rowsBetweenPolls = 1024

func addProducts[T float32 | float64](m *Math, lengths []int64, sum, a, b Walk) {
	sums, left, right := elements[T](sum.Of), elements[T](a.Of), elements[T](b.Of)
	last, rows := len(lengths)-1, 0
	step, stepA, stepB := sum.Steps[last], a.Steps[last], b.Steps[last]
	eachTurn(lengths[:last], sum, a, b, func(at, atA, atB int64) {
		for range lengths[last] {
			sums[at] += T(left[atA] * right[atB]) //nolint:unconvert // It forbids a fused multiply-add.
			at, atA, atB = at+step, atA+stepA, atB+stepB
		}
		if rows++; rows%rowsBetweenPolls == 0 {
			m.poll()
		}
	})
}
