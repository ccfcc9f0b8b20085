package literal

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Random makes up a tensor or a scalar. Floats are small and normally distributed, and integers are 0 or 1, so that they
// can serve as indexes. A dynamic dimension gets size 1.
func Random(t *ir.Type, seed uint64) (*tensor.Tensor, error) {
	if t.IsShaped() && !t.HasRank() || !tensor.Holds(t.Elem()) {
		return nil, fmt.Errorf("needs a %s, which cannot be made up at random", t)
	}
	shape := ir.Map(t.Shape(), func(size int64) int64 { return max(size, -size) })
	if err := tensor.Fits(shape, maxElements); err != nil {
		return nil, err
	}
	if tensor.IsText(t.Elem()) {
		return tensor.Zeros(t.Elem(), shape...), nil
	}
	// Weights of this spread keep a deep network's activations in range.
	spread := min(0.5, 1/math.Sqrt(float64(ir.Product(shape[:max(0, len(shape)-1)]))))
	source := rand.New(rand.NewPCG(seed, 0))
	numbers := make([]float64, ir.Product(shape))
	for i := range numbers {
		numbers[i] = spread * source.NormFloat64()
		if tensor.IsInteger(t.Elem()) {
			numbers[i] = float64(source.IntN(2))
		}
	}
	return tensor.Of(t.Elem(), shape, numbers...), nil
}
