package folding

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// maxElements bounds the memory that one evaluation takes.
const maxElements = 1 << 20

// Evaluate is the law that runs an op with one result on constant numbers. The op must need no machine for them.
func Evaluate() Law {
	return Law{"compute constants", func(q Query) ([]opspec.Folded, error) {
		if slices.Contains(q.Constants, nil) {
			return nil, nil
		}
		call := &opspec.Call{Op: q.Op, Out: make([]opspec.Value, 1), Settings: &opspec.Settings{}}
		call.MaxElements = maxElements
		for _, constant := range q.Constants {
			operand, err := interp.Constant(call, constant)
			if err != nil {
				return nil, errNoNumbers
			}
			call.In = append(call.In, operand)
		}
		if err := opspec.Of(q.Op).Eval(call); err != nil {
			return nil, fmt.Errorf("it %w", err)
		}
		switch result := interp.TensorOf(q.Type(), call.Out[0]); {
		case result == nil || q.Type().IsShaped() && !q.Type().IsStatic():
			return nil, errNoNumbers
		case q.Type().IsShaped():
			return []opspec.Folded{{Attr: result.Attr().Reshaped(q.Type())}}, nil
		default:
			return []opspec.Folded{{Attr: result.Attr().At(0)}}, nil
		}
	}}
}

// KeepsSplat is the law of an op that only moves the elements of its first operand.
func KeepsSplat() Law {
	return ToConstant("all elements are one constant", func(q Query) *ir.Attr {
		if number := Scalar(q.Constants[0]); number != nil {
			return Splat(q.Type(), number)
		}
		return nil
	})
}

// KeepsPoison is the law of an op whose result is poison if its first operand is.
func KeepsPoison() Law {
	first := func(q Query) *ir.Attr { return q.Constants[0] }
	return ToConstant("poison stays poison", first).If(func(q Query) bool { return IsPoison(first(q)) })
}

// ChangesNothing is the law of an op that gives its first operand if that has the type of the result.
func ChangesNothing() Law { return Keeps("the type is the same already", 0) }

// SkipsTwin is the law by which an op takes the first operand of an op like itself that gives its own.
func SkipsTwin() Law {
	return InPlace("two such ops in a row are one", func(q Query) func() {
		if twin := q.From(0, q.Name()); twin != nil {
			return func() { q.SetOperand(0, twin.Operand(0)) }
		}
		return nil
	})
}

// UndoesTwin is the law by which an op leads back to the first operand of an op like itself.
func UndoesTwin() Law {
	return ToValue("it undoes the op before it", func(q Query) *ir.Value { return q.From(0, q.Name()).Operand(0) })
}
