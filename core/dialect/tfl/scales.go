package tfl

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// checkSameScale checks an op whose integer kernel copies numbers without rescaling them.
func checkSameScale(_ opspec.Symbols, op *ir.Op) error {
	if !op.Has(ir.SameScales) {
		return nil
	}
	var first *ir.Type
	for _, t := range append(op.OperandTypes(), op.ResultTypes()...) {
		q := quant.Of(t)
		switch {
		case q == nil || q.Scheme != ir.PerTensor:
		case first == nil:
			first = t.Elem()
		case rescales(op, q):
		case q.Bits != first.Quant().Bits || q.Signed != first.Quant().Signed || !slices.Equal(q.ZeroPoints, first.Quant().ZeroPoints) ||
			math.Abs(q.Scales[0]-first.Quant().Scales[0]) > 1e-5:
			return op.Errorf("needs one scale and zero point on its operands and results, but has %s and %s", first, t.Elem())
		}
	}
	return nil
}

// rescales tells the kernels that can convert after all.
func rescales(op *ir.Op, q *ir.Quant) bool {
	return op.Is("tfl.concatenation", "tfl.pack") && !q.Signed && q.Bits == 8
}
