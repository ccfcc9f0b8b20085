package loops

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

// values computes the results of a map with ops of arith.
func (b builder) values(a formula.Formula) []*ir.Value {
	return ir.Map(a.Results, func(e *affine.Expr) *ir.Value { return b.expand(e, a) })
}

// extreme computes the results of a map, and combines them with arith.minsi or arith.maxsi.
func (b builder) extreme(name string, a formula.Formula) *ir.Value {
	values := b.values(a)
	for _, value := range values[1:] {
		values[0] = b.binary(name, values[0], value)
	}
	return values[0]
}

// expand rounds as affine maps do, whereas arith.divsi rounds towards zero and arith.remsi keeps the sign.
func (b builder) expand(e *affine.Expr, a formula.Formula) *ir.Value {
	switch e.Kind {
	case affine.Constant:
		return b.index(e.Value)
	case affine.Dimension:
		return a.Dims[e.Value]
	case affine.Symbol:
		return a.Symbols[e.Value]
	}
	x, y := b.expand(e.Left, a), b.expand(e.Right, a)
	switch e.Kind {
	case affine.Add:
		return b.binary("arith.addi", x, y)
	case affine.Mul:
		return b.exact("arith.muli", "nsw", x, y)
	case affine.Mod:
		remainder := b.binary("arith.remsi", x, y)
		isNegative := b.compare(less, remainder, b.index(0))
		return b.choose(isNegative, b.binary("arith.addi", remainder, y), remainder)
	case affine.FloorDiv:
		zero, minusOne := b.index(0), b.index(-1)
		isNegative := b.compare(less, x, zero)
		dividend := b.choose(isNegative, b.binary("arith.subi", minusOne, x), x)
		quotient := b.binary("arith.divsi", dividend, y)
		return b.choose(isNegative, b.binary("arith.subi", minusOne, quotient), quotient)
	}
	zero, one := b.index(0), b.index(1)
	isNotPositive := b.compare(lessOrEqual, x, zero)
	dividend := b.choose(isNotPositive, b.binary("arith.subi", zero, x), b.binary("arith.subi", x, one))
	quotient := b.binary("arith.divsi", dividend, y)
	return b.choose(isNotPositive, b.binary("arith.subi", zero, quotient), b.binary("arith.addi", quotient, one))
}

// badDivision returns a part of e that divides by a number that is not positive, or nil.
func badDivision(e *affine.Expr) *affine.Expr {
	switch {
	case e.Kind < affine.Add:
		return nil
	case e.Kind >= affine.Mod && e.Right.Kind == affine.Constant && e.Right.Value <= 0:
		return e
	case badDivision(e.Left) != nil:
		return badDivision(e.Left)
	}
	return badDivision(e.Right)
}

// strides returns those of all but the last of some indexes in the basis of an op.
func (b builder) strides(op *ir.Op, indexes int, flags string) (strides []*ir.Value) {
	sizes, operands := op.Attr("static_basis").Ints(), op.Inputs("dynamic_basis")
	var dynamic *ir.Value
	static := int64(1)
	for _, size := range slices.Backward(sizes[len(sizes)-indexes+1:]) {
		if size != slicing.Dynamic {
			static *= size
		} else {
			operand := operands[len(operands)-1]
			operands = operands[:len(operands)-1]
			switch value, isNumber := numberOf(operand); {
			case isNumber:
				static *= value
			case dynamic == nil:
				dynamic = operand
			default:
				dynamic = b.exact("arith.muli", flags, dynamic, operand)
			}
		}
		switch {
		case dynamic == nil:
			strides = append(strides, b.index(static))
		case static == 1:
			strides = append(strides, dynamic)
		default:
			strides = append(strides, b.exact("arith.muli", flags, dynamic, b.index(static)))
		}
	}
	slices.Reverse(strides)
	return strides
}

func (b builder) delinearize(op *ir.Op) []*ir.Value {
	linear := op.Input("linear_index")
	if op.NumResults() == 1 {
		return ir.Values(linear)
	}
	strides, zero := b.strides(op, op.NumResults(), "nsw, nuw"), b.index(0)
	indexes := ir.Values(b.binary("arith.floordivsi", linear, strides[0]))
	for i, stride := range strides {
		remainder := b.binary("arith.remsi", linear, stride)
		isNegative := b.compare(less, remainder, zero)
		index := b.choose(isNegative, b.exact("arith.addi", "nsw", remainder, stride), remainder)
		if i+1 < len(strides) {
			index = b.binary("arith.divsi", index, strides[i+1])
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// linearize adds first what the most loops around it do not change, so that hoisting finds it.
func (b builder) linearize(op *ir.Op) *ir.Value {
	indexes, flags := op.Inputs("multi_index"), "nsw"
	if len(indexes) == 0 {
		return b.index(0)
	}
	if op.Attr("disjoint") == ir.Unit {
		flags = "nsw, nuw"
	}
	type term struct {
		value *ir.Value
		loops int
	}
	strides := b.strides(op, len(indexes), flags)
	var terms []term
	for i, index := range indexes {
		next := term{value: index}
		for outer := op.Parent(); outer != nil && !outer.Contains(index.Block().Parent()); outer = outer.Parent() {
			if outer.Has(ir.Loop) {
				next.loops++
			}
		}
		if i < len(strides) {
			next.value = b.exact("arith.muli", "nsw", index, strides[i])
		}
		terms = append(terms, next)
	}
	slices.SortStableFunc(terms, func(x, y term) int { return y.loops - x.loops })
	sum := terms[0].value
	for _, next := range terms[1:] {
		sum = b.exact("arith.addi", "nsw", sum, next.value)
	}
	return sum
}
