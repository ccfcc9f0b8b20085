package ops

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// TensorFlow's limits on folding, in bits. Results above the first may be at most twice the size of the operands.
const (
	smallResults = 1 << 16
	hugeOperands = 1 << 30
)

// Evaluate folds any op without effects whose operands are constants, by running its kernel.
func Evaluate(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
	switch {
	case !op.Has(ir.Pure) || op.Has(ir.Call|ir.Terminator) || len(op.Regions()) > 0 || op.NumResults() == 0:
		return nil, opspec.ErrNoFolder
	case op.Has(ir.NoConstantFold):
		return nil, opspec.Declined("the op must be left for the device to compute")
	case !slices.ContainsFunc(op.ResultTypes(), mayHaveElements):
		return ir.Map(op.ResultTypes(), noElements), nil
	case slices.Contains(constants, nil):
		return nil, tensorop.NotConstant
	case isTooLarge(op):
		return nil, opspec.Declined("the constant would be too large")
	}
	return tensorop.Compute(op, constants)
}

func mayHaveElements(t *ir.Type) bool { return t.NumElements() != 0 || !tensorop.IsNumber(t.Elem()) }

func noElements(t *ir.Type) opspec.Folded { return opspec.Folded{Attr: ir.DenseRaw(t, "")} }

func isTooLarge(op *ir.Op) bool {
	operands, staticOperands := bitsOf(op.OperandTypes())
	results, staticResults := bitsOf(op.ResultTypes())
	return operands > hugeOperands || staticOperands && staticResults && results > max(smallResults, 2*operands)
}

func bitsOf(types []*ir.Type) (total float64, static bool) {
	static = true
	for _, t := range types {
		static = static && t.IsStatic()
		if t.IsStatic() && tensorop.IsNumber(t.Elem()) {
			total += float64(t.NumElements()) * float64(t.Elem().Width())
		}
	}
	return total, static
}
