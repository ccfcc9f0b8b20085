package tensor

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

// onVectors is Combine for the types and functions that have vector code, which gives the same bits. It returns nil for
// the others, and where there is a NaN, whose bits that code does not keep.
func (m *Math) onVectors(f Binary, a, b *Tensor, shape []int64) *Tensor {
	isMoved := m.Jitter.reach(a.Elem) != 0 && !f.picks
	switch {
	case a.Elem == ir.I32 && f.ints != 0:
		return m.combineWords(f.ints, a, b, shape)
	case f.floats == 0 || isMoved:
		return nil
	case a.Elem == ir.F32:
		return m.combineWords(f.floats, a, b, shape)
	case a.Elem == ir.BF16 && ir.Product(shape) > chunk:
		if wide := m.combineWords(f.floats, m.Cast(a, ir.F32), m.Cast(b, ir.F32), shape); wide != nil {
			return m.Cast(wide, ir.BF16)
		}
	}
	return nil
}

func (m *Math) combineWords(op simd.Op, a, b *Tensor, shape []int64) *Tensor {
	result := m.blank(a.Elem, shape...)
	result.isCheap = true
	count := result.Len()
	if count == 0 {
		return result
	}
	e := simd.Elementwise{Op: op, Rows: 1, Columns: count}
	e.Out.Words, e.A.Words, e.B.Words = elements[simd.Word](result), elements[simd.Word](a), elements[simd.Word](b)
	isOneRow := func(t *Tensor) bool { return t.Len() == count || t.Len() == 1 }
	var isValid bool
	if isOneRow(a) && isOneRow(b) {
		e.A.Repeats, e.B.Repeats = a.Len() == 1, b.Len() == 1
		isValid = e.Compute()
	} else {
		isValid = computeInRows(e, whole(a).stretched(shape), whole(b).stretched(shape))
	}
	if !isValid {
		return nil
	}
	return result
}

// computeInRows hands the last two axes of two broadcast tensors to the vector code.
func computeInRows(e simd.Elementwise, a, b view) (isValid bool) {
	a, b = merged(a, b)
	last := len(a.shape) - 1
	e.Columns, e.A.Repeats, e.B.Repeats = a.shape[last], a.strides[last] == 0, b.strides[last] == 0
	e.Out.Step = e.Columns
	a.shape, b.shape = a.shape[:last], b.shape[:last]
	isValid = true
	eachRow(a, b, func(atA, atB, rows, stepA, stepB int64) {
		e.A.Rows = simd.Rows{Words: elements[simd.Word](a.of)[atA:], Step: stepA}
		e.B.Rows = simd.Rows{Words: elements[simd.Word](b.of)[atB:], Step: stepB}
		e.Rows = rows
		isValid = isValid && e.Compute()
		e.Out.Words = e.Out.Words[rows*e.Columns:]
	})
	return isValid
}

// roundedToBF16 returns f32 or f64 with only the bits that a bf16 has.
func (m *Math) roundedToBF16(x *Tensor) *Tensor {
	if x.Elem == ir.F32 {
		if rounded := m.combineWords(simd.RoundToBF16, x, x, x.Shape); rounded != nil {
			return rounded
		}
	}
	return m.Map(x, roundBF16)
}
