package tensorop

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Reasons for not folding.
const (
	NotConstant = opspec.Declined("an operand is not a constant")
	NotStatic   = opspec.Declined("a shape is not fully known")
	OtherType   = opspec.Declined("the result has another type than the operand that would replace it")
)

// Rule folds an op that has one result, or says why it does not.
type Rule = func(q Query) (opspec.Folded, error)

// Fold makes a folder of a rule.
func Fold(rule Rule) opspec.Folder {
	return func(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
		if op.NumResults() != 1 || op.NumOperands() < len(op.Def().Operands) {
			return nil, opspec.ErrNoFolder
		}
		q := Look(op)
		q.constants = constants
		folded, err := rule(q)
		if err != nil {
			return nil, err
		}
		return []opspec.Folded{folded}, nil
	}
}

// ToValue is the answer of a rule that found a value.
func ToValue(v *ir.Value) (opspec.Folded, error) { return opspec.Folded{Value: v}, nil }

// ToConstant is the answer of a rule that found a constant.
func ToConstant(a *ir.Attr) (opspec.Folded, error) { return opspec.Folded{Attr: a}, nil }

// Decline is the answer of a rule that does not apply.
func Decline(reason opspec.Declined) (opspec.Folded, error) { return opspec.Folded{}, reason }

// Bypass folds the op to a value, if that has exactly the type of its result.
func (q Query) Bypass(v *ir.Value) (opspec.Folded, error) {
	if v.Type() != q.Out() {
		return Decline(OtherType)
	}
	return ToValue(v)
}

// IsNumber reports whether elem is a type of integers or floats whose values are held.
func IsNumber(elem *ir.Type) bool { return (elem.IsInt() || elem.IsFloat()) && elem.HasValues() }

// IsSplatOf reports whether a is dense, and all its elements are one real number. Zero means +0.
func IsSplatOf(a *ir.Attr, number float64) bool {
	elem := a.Type().Elem()
	return a.IsSplat() && IsNumber(elem) && a.Raw() == ir.Dense(ir.Tensor(elem), number).Raw()
}

// maxElements bounds the memory that one evaluation takes.
const maxElements = 1 << 24

// Compute is the folder that evaluates an op on constants, whatever the size of the results.
func Compute(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
	evaluate := opspec.Of(op).Eval
	if slices.Contains(constants, nil) {
		return nil, NotConstant
	}
	if evaluate == nil {
		return nil, opspec.Declined("there is no kernel to compute the op")
	}
	call := opspec.Call{Op: op, Out: make([]opspec.Value, op.NumResults()), Settings: &opspec.Settings{}}
	call.MaxElements = maxElements
	shape, onSplats := splatShape(op, constants)
	for _, constant := range constants {
		if onSplats {
			constant = constant.Reshaped(constant.Type().WithShape())
		}
		operand, err := operandOf(constant)
		if err != nil {
			return nil, err
		}
		call.In = append(call.In, valueOf(operand))
	}
	if err := evaluate(&call); err != nil {
		return nil, fmt.Errorf("the op %w", err)
	}
	var results []opspec.Folded
	for i, declared := range op.ResultTypes() {
		result := attrOf(call.Out[i])
		if onSplats && result != nil {
			result = result.Reshaped(result.Type().WithShape(shape...))
		}
		if result == nil || result.Type().Elem() != declared.Elem() || !ir.CompatibleShapes(result.Type(), declared) {
			return nil, opspec.Declined("what the op computes does not have the type of its results")
		}
		results = append(results, opspec.Folded{Attr: result})
	}
	return results, nil
}

func operandOf(constant *ir.Attr) (*tensor.Tensor, error) {
	if constant == ir.Unit {
		return &tensor.Tensor{Elem: ir.None}, nil
	}
	if tensor.Fits(constant.Type().Shape(), maxElements) != nil {
		return nil, opspec.Declined("an operand is too large to compute with")
	}
	operand := tensor.FromAttr(constant)
	if operand == nil {
		return nil, opspec.Declined("an operand is elided, or of a type that the kernels lack")
	}
	return operand, nil
}

func attrOf(value opspec.Value) *ir.Attr {
	if t, isTensor := value.Object.(*tensor.Tensor); isTensor {
		return t.Attr()
	}
	return nil
}

// splatShape returns the shape of the result of an elementwise op on splats, which is computed on one element.
func splatShape(op *ir.Op, constants []*ir.Attr) (shape []int64, ok bool) {
	if !op.Has(ir.Elementwise) {
		return nil, false
	}
	for _, constant := range constants {
		shape, ok = ir.BroadcastShapes(shape, constant.Type().Shape())
		if !ok || !constant.IsSplat() {
			return nil, false
		}
	}
	return shape, ok
}
