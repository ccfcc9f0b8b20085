package tensor

import (
	"fmt"

	"github.com/passlens/passlens/core/ir"
)

// Math computes with tensors. The zero Math has no limits, and rounds to the nearest.
type Math struct {
	// MaxElements is the size of the largest tensor that may be made, or 0 for any.
	MaxElements int64
	// BF16 rounds the operands of matrix products and convolutions to bf16, as a TPU's matrix unit does.
	BF16   bool
	Jitter Jitter
	// Recycler, if set, lends the buffers of results.
	Recycler *Recycler
	// Poll, if set, is called now and then by what takes long. An error from it ends the computation.
	Poll func() error
}

// Fits returns an error if a tensor of this shape has more than limit elements, or a negative dimension.
func Fits(shape []int64, limit int64) error {
	size := 1.0
	for _, dim := range shape {
		if dim < 0 {
			return fmt.Errorf("needs a tensor of shape %v, which has a negative dimension", shape)
		}
		size *= float64(max(dim, 1))
	}
	if size > float64(limit) {
		const message = "needs a tensor of shape %v, which is beyond the memory budget of %d elements"
		return Unsupported(fmt.Sprintf(message, shape, limit))
	}
	return nil
}

// noLimit leaves room to count the bytes of a tensor in an int64.
const noLimit = 1 << 59

// Reserve fails unless a tensor of this shape is within the budget.
func (m *Math) Reserve(shape ...int64) {
	limit := m.MaxElements
	if limit == 0 {
		limit = noLimit
	}
	if err := Fits(shape, limit); err != nil {
		Fail(err)
	}
}

// Rounded makes a tensor of a float type from results that were computed as float64. It may change them.
func (m *Math) Rounded(elem *ir.Type, shape []int64, values []float64) *Tensor {
	result := m.Zeros(elem, shape...)
	m.round(result, 0, values)
	return result
}

// round writes results into t from an offset on. It may change them.
func (m *Math) round(t *Tensor, at int64, values []float64) {
	m.Jitter.moveInexact(t.Elem, values)
	t.storeFloats(at, values)
}

// scratch returns zeros in which to add up a result of this shape.
func (m *Math) scratch(shape ...int64) []float64 {
	m.Reserve(shape...)
	return make([]float64, ir.Product(shape))
}

func (m *Math) poll() {
	if m.Poll == nil {
		return
	}
	if err := m.Poll(); err != nil {
		Fail(err)
	}
}
