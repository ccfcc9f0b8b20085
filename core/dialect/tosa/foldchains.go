package tosa

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func undoes(says, opposite string) folding.Law {
	return folding.ToValue(says, func(q query) *ir.Value {
		if source := q.From(0, opposite).Operand(0); source.Type() == q.Type() {
			return source
		}
		return nil
	})
}

func hasNoZeroPoints(q query) bool {
	inner := q.From(0, q.Name())
	isShift := func(v *ir.Value) bool {
		point := folding.Scalar(opspec.Constant(v))
		return point == nil || point.Float() != 0
	}
	return inner != nil && !slices.ContainsFunc(slices.Concat(q.Operands()[1:], inner.Operands()[1:]), isShift)
}

func chosen(q query) *ir.Value {
	choice, condition := q.Operand(1), folding.Scalar(q.Constants[0])
	if condition != nil && !condition.Bool() {
		choice = q.Operand(2)
	}
	if choice.Type() != q.Type() || condition == nil && choice != q.Operand(2) {
		return nil
	}
	return choice
}

func concatOnce(q query) func() {
	var parts []*ir.Value
	for _, part := range q.Operands() {
		if inner := folding.From(part, q.Name()); inner.Attr("axis") == q.Attr("axis") {
			parts = append(parts, inner.Operands()...)
		} else {
			parts = append(parts, part)
		}
	}
	if slices.Equal(parts, q.Operands()) {
		return nil
	}
	return func() { q.SetOperands(parts...) }
}

// castSplat converts the one element of a splat as the op's kernel does.
func castSplat(q query) *ir.Attr {
	if !q.Constants[0].IsSplat() || !q.Type().IsStatic() {
		return nil
	}
	element := q.Constants[0].Reshaped(q.Operand(0).Type().WithShape(1))
	standIn := ir.NewOp(ir.State{
		Def: q.Def(), Operands: ir.Values(ir.Placeholder(element.Type())), Types: ir.Types(q.Type().WithShape(1)),
	})
	results, _ := folding.Evaluate().Try(query{Op: standIn, Constants: []*ir.Attr{element}})
	if len(results) == 0 {
		return nil
	}
	return results[0].Attr.Reshaped(q.Type())
}
