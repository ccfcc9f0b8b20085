package tfl

import (
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// A shortcut finds the result of an op without computing it, or gives the zero Folded.
type shortcut func(q query) opspec.Folded

func hasActivation(op *ir.Op) bool {
	return op.HasAttr(activationAttr) && op.Attr(activationAttr).Str() != "NONE"
}

// folds makes a folder that tries some shortcuts. It takes a value only if that has the type of the result.
func folds(shortcuts ...shortcut) opspec.Folder {
	return tensorop.Fold(func(q query) (opspec.Folded, error) {
		if hasActivation(q.Op) {
			return tensorop.Decline(opspec.ErrNoFolder)
		}
		for _, find := range shortcuts {
			if found := find(q); found.Attr != nil || found.Value.Type() == q.Out() {
				return found, nil
			}
		}
		return tensorop.Decline(opspec.ErrNoFolder)
	})
}

// computes is folds for an op that TensorFlow Lite also computes on constants. It leaves the others to the device.
func computes(shortcuts ...shortcut) opspec.Folder {
	first := folds(shortcuts...)
	return func(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
		folded, err := first(op, constants)
		if err == nil || op.NumResults() != 1 || hasActivation(op) || op.Result(0).Type().Quant() != nil {
			return folded, err
		}
		return ops.Evaluate(op, constants)
	}
}

// operandIf is the shortcut to an operand, under a condition.
func operandIf(name string, holds func(q query) bool) shortcut {
	return func(q query) opspec.Folded {
		if !holds(q) {
			return opspec.Folded{}
		}
		return opspec.Folded{Value: q.Value(name)}
	}
}

// sameStaticType is the shortcut of an op that changes nothing if it keeps the shape of the operand input.
var sameStaticType = operandIf("input", func(q query) bool { return q.Type("input").IsStatic() })
