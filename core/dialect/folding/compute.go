package folding

import (
	"fmt"
	"math"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Guard says why one element must not be computed ahead of time, or returns "". It sees the operands, and the results
// that the op's evaluator gave for them.
type Guard func(t interp.Types, in, out []opspec.Value) string

// Compute is the law that evaluates an elementwise op on constants. Poison in an operand gives poison.
func Compute(guards ...Guard) Law {
	return Law{"compute constants", func(q Query) ([]opspec.Folded, error) {
		if at := slices.IndexFunc(q.Constants, IsPoison); at >= 0 {
			return slices.Repeat([]opspec.Folded{{Attr: q.Constants[at]}}, q.NumResults()), nil
		}
		if slices.Contains(q.Constants, nil) {
			return nil, nil
		}
		return compute(q, guards)
	}}
}

const errNoNumbers = opspec.Declined("its constants are not numbers of up to 64 bits that the text spells out")

func compute(q Query, guards []Guard) ([]opspec.Folded, error) {
	count := 1
	for _, constant := range q.Constants {
		switch {
		case Scalar(constant) != nil:
		case constant.Kind() == ir.DenseAttr && interp.IsScalar(constant.Type().Elem()):
			count = constant.Len()
		default:
			return nil, errNoNumbers
		}
	}
	if q.Type().IsShaped() && !q.Type().IsStatic() || !interp.IsScalar(q.Type().Elem()) {
		return nil, errNoNumbers
	}
	evaluate := opspec.Of(q.Op).Eval
	call := &opspec.Call{Op: onScalars(q.Op), Settings: &opspec.Settings{}, Keep: &evaluate}
	call.In, call.Out = make([]opspec.Value, q.NumOperands()), make([]opspec.Value, q.NumResults())
	types := interp.Types{In: call.Op.Operand(0).Type(), Out: call.Op.Result(0).Type()}
	raw := make([][]byte, q.NumResults())
	for at := range count {
		for i, constant := range q.Constants {
			call.In[i] = elementOf(constant, at)
		}
		if err := evaluate(call); err != nil {
			return nil, fmt.Errorf("it %w", err)
		}
		for _, guard := range guards {
			if reason := guard(types, call.In, call.Out); reason != "" {
				return nil, opspec.Declined(reason)
			}
		}
		for i, result := range call.Op.Results() {
			raw[i] = ir.AppendElement(raw[i], result.Type(), bitsOf(result.Type(), call.Out[i], types.In, call.In))
		}
	}
	results := make([]opspec.Folded, len(raw))
	for i, t := range q.ResultTypes() {
		if t.IsShaped() {
			results[i].Attr = ir.DenseRaw(t, string(raw[i]))
		} else {
			results[i].Attr = ir.DenseArrayRaw(t, string(raw[i])).At(0)
		}
	}
	return results, nil
}

// onScalars returns a stand-in for op that computes one element.
func onScalars(op *ir.Op) *ir.Op {
	operands := ir.Map(op.OperandTypes(), func(t *ir.Type) *ir.Value { return ir.Placeholder(t.Elem()) })
	results := ir.Map(op.ResultTypes(), (*ir.Type).Elem)
	return ir.NewOp(ir.State{Def: op.Def(), Operands: operands, Types: results, Attrs: op.Attrs()})
}

func elementOf(constant *ir.Attr, at int) opspec.Value {
	elem, isDense := constant.Type().Elem(), constant.Kind() == ir.DenseAttr
	switch {
	case elem.IsFloat() && isDense:
		return opspec.Value{Bits: math.Float64bits(constant.FloatAt(at))}
	case elem.IsFloat():
		return opspec.Value{Bits: math.Float64bits(constant.Float())}
	case isDense:
		return interp.Int(elem, constant.IntAt(at))
	}
	return interp.Int(elem, constant.Int())
}

// bitsOf gives a NaN that arose from numbers the same bits on every machine.
func bitsOf(t *ir.Type, result opspec.Value, operand *ir.Type, operands []opspec.Value) uint64 {
	const quietNaN = 0x7FF8 << 48
	isNaN := func(v opspec.Value) bool { return math.IsNaN(v.Float()) }
	switch {
	case !t.IsFloat():
		return result.Bits
	case isNaN(result) && operand.IsFloat() && !slices.ContainsFunc(operands, isNaN):
		result.Bits = quietNaN
	case isNaN(result) && result.Bits == math.Float64bits(math.NaN()):
		result.Bits = quietNaN
	}
	return t.FloatToBits(result.Float())
}
