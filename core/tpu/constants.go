package tpu

import (
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// SummarizeConstant is [Summarize] for dense numbers, but without a picture. Weights pass through it piece by piece,
// and so stay in their file. It returns false for elements that are no real numbers.
func SummarizeConstant(value *ir.Attr) (Summary, bool) {
	t := value.Type()
	if value.Kind() != ir.DenseAttr || !tensor.Holds(t.Elem()) || !t.Elem().IsFloat() && !t.Elem().IsInt() {
		return Summary{}, false
	}
	s, finite, sum := Summary{Type: t}, 0.0, 0.0
	low, high := math.Inf(1), math.Inf(-1)
	eachNumber(value, func(at int64, x float64) {
		switch {
		case math.IsNaN(x):
			if s.NaNs++; s.NaNs == 1 {
				s.FirstNaN = tensor.Unravel(at, t.Shape())
			}
		case math.IsInf(x, 0):
			s.Infinities++
		default:
			low, high = min(low, x), max(high, x)
			finite, sum = finite+1, sum+x/float64(value.Len())
		}
	})
	if finite > 0 {
		s.Min, s.Max, s.Mean = low, high, sum*(float64(value.Len())/finite)
		eachNumber(value, func(_ int64, x float64) { s.count(x) })
	}
	return s, true
}

func eachNumber(value *ir.Attr, visit func(at int64, x float64)) {
	elem, at := value.Type().Elem(), int64(0)
	for piece := range value.RawPieces() {
		numbers := tensor.FromBytes(elem, []int64{int64(len(piece) / elem.ByteWidth())}, string(piece))
		for i := range numbers.Len() {
			visit(at+i, numbers.At(i))
		}
		at += numbers.Len()
	}
}
