// Package fold holds the folds of the tf dialect: rules for single ops, and evaluation through the kernels for the rest.
package fold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
	"github.com/passlens/passlens/core/opspec"
)

// TensorFlow's limits on folding, in bits. Results above the first may be at most twice the size of the operands.
const (
	smallResults = 1 << 16
	hugeOperands = 1 << 30
)

// maxElements bounds the memory that one evaluation takes.
const maxElements = 1 << 24

const (
	notConstant = opspec.Declined("an operand is not a constant")
	notStatic   = opspec.Declined("a shape is not fully known")
	otherType   = opspec.Declined("the result has another type than the operand that would replace it")
)

// Specs returns the ops that have a rule of their own.
func Specs() []opspec.Op { return slices.Concat(arithmeticSpecs(), shapeSpecs(), layoutSpecs()) }

type specList []opspec.Op

func (l *specList) addFolder(folder opspec.Folder, names ...string) {
	for _, name := range names {
		*l = append(*l, opspec.Op{Name: name, Fold: folder})
	}
}

// rule folds an op with one result.
type rule func(op *ir.Op, constants []*ir.Attr) (opspec.Folded, error)

func (l *specList) add(r rule, names ...string) {
	l.addFolder(func(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
		if op.NumResults() != 1 || op.NumOperands() < len(op.Def().Operands) {
			return nil, opspec.ErrNoFolder
		}
		folded, err := r(op, constants)
		if err != nil {
			return nil, err
		}
		return []opspec.Folded{folded}, nil
	}, names...)
}

func toValue(v *ir.Value) (opspec.Folded, error) { return opspec.Folded{Value: v}, nil }

func toConstant(a *ir.Attr) (opspec.Folded, error) { return opspec.Folded{Attr: a}, nil }

func decline(reason error) (opspec.Folded, error) { return opspec.Folded{}, reason }

func resultType(op *ir.Op) *ir.Type { return op.Result(0).Type() }

// toOperand folds op to an operand of exactly its result's type.
func toOperand(op *ir.Op, i int) (opspec.Folded, error) {
	if op.Operand(i).Type() != resultType(op) {
		return decline(otherType)
	}
	return toValue(op.Operand(i))
}

func isNumber(elem *ir.Type) bool { return (elem.IsInt() || elem.IsFloat()) && elem.HasValues() }

// IsSplatOf reports whether a is dense, and all its elements are one real number. Zero means +0.
func IsSplatOf(a *ir.Attr, number float64) bool {
	return a.IsSplat() && isNumber(a.Type().Elem()) && a.Raw() == ir.Dense(ir.Tensor(a.Type().Elem()), number).Raw()
}

func bitsOf(types []*ir.Type) (bits float64, static bool) {
	static = true
	for _, t := range types {
		if static = static && t.IsStatic(); t.IsStatic() && isNumber(t.Elem()) {
			bits += float64(t.NumElements()) * float64(t.Elem().Width())
		}
	}
	return bits, static
}

// Evaluate folds any op without effects whose operands are constants, by running its kernel.
func Evaluate(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
	switch {
	case !op.Has(ir.Pure) || op.Has(ir.Call|ir.Terminator) || len(op.Regions()) > 0 || op.NumResults() == 0:
		return nil, opspec.ErrNoFolder
	case op.Has(ir.NoConstantFold) || strings.Contains(op.Name(), "Random"):
		return nil, opspec.Declined("the op must be left for the device to compute")
	case !slices.ContainsFunc(op.ResultTypes(), func(t *ir.Type) bool { return t.NumElements() != 0 || !isNumber(t.Elem()) }):
		return ir.Map(op.ResultTypes(), func(t *ir.Type) opspec.Folded { return opspec.Folded{Attr: ir.DenseRaw(t, "")} }), nil
	case slices.Contains(constants, nil):
		return nil, notConstant
	}
	operands, staticOperands := bitsOf(op.OperandTypes())
	if results, static := bitsOf(op.ResultTypes()); operands > hugeOperands || static && staticOperands && results > max(smallResults, 2*operands) {
		return nil, opspec.Declined("the constant would be too large")
	}
	return run(op, constants)
}

// run folds op to what its kernel computes.
func run(op *ir.Op, constants []*ir.Attr) ([]opspec.Folded, error) {
	attrs, err := Compute(op, constants)
	if err != nil {
		return nil, err
	}
	return ir.Map(attrs, func(a *ir.Attr) opspec.Folded { return opspec.Folded{Attr: a} }), nil
}

// Compute runs op's kernel on constants, whatever the size of the results.
func Compute(op *ir.Op, constants []*ir.Attr) ([]*ir.Attr, error) {
	if !kernel.Has(op.Name()) {
		return nil, opspec.Declined("there is no kernel to compute the op")
	}
	shape, onSplats := splatShape(op, constants)
	call := kernel.Call{Name: op.Name(), Attrs: op.Attrs(), Results: op.ResultTypes(), MaxElements: maxElements}
	for _, constant := range constants {
		if constant == ir.Unit {
			call.Inputs = append(call.Inputs, &kernel.Tensor{Elem: ir.None})
			continue
		}
		if onSplats {
			constant = constant.Reshaped(constant.Type().WithShape())
		}
		if kernel.Fits(constant.Type().Shape(), maxElements) != nil {
			return nil, opspec.Declined("an operand is too large to compute with")
		}
		call.Inputs = append(call.Inputs, kernel.FromAttr(constant))
	}
	if slices.Contains(call.Inputs, nil) {
		return nil, opspec.Declined("an operand is elided, or of a type that the kernels lack")
	}
	tensors, err := call.Run()
	if err != nil {
		return nil, fmt.Errorf("the op %w", err)
	}
	results := ir.Map(tensors, (*kernel.Tensor).Attr)
	if onSplats {
		results[0] = results[0].Reshaped(results[0].Type().WithShape(shape...))
	}
	if !slices.EqualFunc(results, op.ResultTypes(), func(a *ir.Attr, t *ir.Type) bool {
		return a != nil && a.Type().Elem() == t.Elem() && ir.CompatibleShapes(a.Type(), t)
	}) {
		return nil, opspec.Declined("what the op computes does not have the type of its results")
	}
	return results, nil
}

// splatShape returns the shape of the result of an elementwise op on splats, which is computed on one element.
func splatShape(op *ir.Op, constants []*ir.Attr) (shape []int64, ok bool) {
	ok = kernel.IsElementwise(op.Name())
	for i := 0; ok && i < len(constants); i++ {
		shape, ok = ir.BroadcastShapes(shape, constants[i].Type().Shape())
		ok = ok && constants[i].IsSplat()
	}
	return shape, ok
}
