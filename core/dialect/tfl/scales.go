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
		case !sameScale(q, first.Quant()):
			const message = "needs one scale and zero point on its operands and results, but has %s and %s"
			return op.Errorf(message, first, t.Elem())
		}
	}
	return nil
}

func sameScale(a, b *ir.Quant) bool {
	sameStorage := a.Bits == b.Bits && a.Signed == b.Signed
	return sameStorage && slices.Equal(a.ZeroPoints, b.ZeroPoints) && math.Abs(a.Scales[0]-b.Scales[0]) <= 1e-5
}

// rescales tells the kernels that can convert after all.
func rescales(op *ir.Op, q *ir.Quant) bool {
	return op.Is("tfl.concatenation", "tfl.pack") && !q.Signed && q.Bits == 8
}
