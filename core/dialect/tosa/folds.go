package tosa

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

type query = folding.Query

func givesValues(op *ir.Op) *ir.Attr { return op.Attr("values") }

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	switch {
	case !value.Type().IsTensor():
		return nil
	case t.IsTensor():
		return b.Op("tosa.const", nil, ir.Types(t), ir.Named("values", value))
	}
	return b.Op("tosa.const_shape", nil, ir.Types(t), ir.Named("values", value))
}

func laws() folding.Laws {
	isStatic := func(q query) bool { return q.Type().IsStatic() }
	same, splat := folding.ChangesNothing().If(isStatic), folding.KeepsSplat()
	isUnshifted := func(q query) bool { return q.Type().Elem().IsFloat() || folding.Zero(q.Constants[2]) }
	repeats := func(q query) bool { return q.From(0, q.Name()) != nil }
	return folding.Laws{
		"add": {neutral("x + 0 = x", 0, 1), neutral("0 + x = x", 0, 0), onSplats("arith.addi", "arith.addf")},
		"sub": {neutral("x - 0 = x", 0, 1), onSplats("arith.subi", "arith.subf")},
		"mul": {
			absorbing(0), neutral("1 * x = x", 1, 0).If(isUnshifted), absorbing(1),
			neutral("x * 1 = x", 1, 1).If(isUnshifted), onSplats("arith.muli", "arith.mulf").If(isUnshifted),
		},

		"reciprocal": {folding.ToConstant("compute constants", reciprocalOfSplat)},
		"cast":       {folding.ChangesNothing(), folding.ToConstant("compute constants", castSplat)},
		"intdiv":     {neutral("x / 1 = x", 1, 1), onSplats("arith.divsi", "")},
		"abs":        {folding.Keeps("abs(abs(x)) = abs(x)", 0).If(repeats)},
		"exp":        {undoes("exp(log(x)) = x", "tosa.log")},
		"log":        {undoes("log(exp(x)) = x", "tosa.exp")},
		"negate":     {undoes("-(-x) = x", "tosa.negate").If(hasNoZeroPoints)},
		"select":     {folding.ToValue("the choice is known", chosen)},
		"tile pad":   {same},
		"reverse":    {splat, same.If(func(q query) bool { return q.Type().Dim(int(q.Attr("axis").Int())) == 1 })},
		"concat":     {folding.InPlace("two concatenations along one axis are one", concatOnce)},
		"reshape":    {same, folding.SkipsTwin(), splat, folding.ToConstant("reshape the constant", reshaped)},
		"slice":      {same, splat},
		"transpose":  {splat, same.If(func(q query) bool { return slices.IsSorted(q.Attr("perms").Ints()) })},

		"reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum": {same},
	}
}

// isAll reports whether a constant is a splat of a number. For 0 it takes either sign, as MLIR does here.
func isAll(constant *ir.Attr, number float64) bool {
	scalar := folding.Scalar(constant)
	return scalar != nil && scalar.Float() == number
}

// neutral is the law by which a number as operand i leaves the other one.
func neutral(says string, number float64, i int) folding.Law {
	return folding.Keeps(says, 1-i).If(func(q query) bool { return isAll(q.Constants[i], number) })
}

func absorbing(i int) folding.Law {
	return folding.ToConstant("x * 0 = 0", func(q query) *ir.Attr {
		if !isAll(q.Constants[i], 0) || q.Operand(1-i).Type() != q.Type() {
			return nil
		}
		return folding.Splat(q.Type(), folding.Scalar(q.Constants[i]))
	})
}

// onSplats computes one element by an op of arith.
func onSplats(onIntegers, onFloats string) folding.Law {
	return folding.ToConstant("compute constants", func(q query) *ir.Attr {
		numbers, elem, name := ir.Map(q.Constants[:2], folding.Scalar), q.Type().Elem(), onIntegers
		if numbers[0].Type() != elem || numbers[1].Type() != elem {
			return nil
		}
		if elem.IsFloat() {
			name = onFloats
		}
		operands := ir.Values(ir.Placeholder(elem), ir.Placeholder(elem))
		twin := ir.NewOp(ir.State{Def: ir.Lookup(name), Operands: operands, Types: ir.Types(elem)})
		results, err := opspec.Foresee(twin, numbers)
		if err != nil {
			return nil
		}
		if results[0].Attr == nil {
			results[0].Attr = numbers[slices.Index(operands, results[0].Value)]
		}
		return folding.Splat(q.Type(), results[0].Attr)
	})
}

func reciprocalOfSplat(q query) *ir.Attr {
	number := folding.Scalar(q.Constants[0])
	if number.Kind() != ir.FloatAttr {
		return nil
	}
	return folding.Splat(q.Type(), ir.Float(number.Type(), interp.Float(number.Type(), 1/number.Float()).Float()))
}

// reshaped leaves a constant that others use too, so that it is not stored twice.
func reshaped(q query) *ir.Attr {
	if q.Constants[0].Kind() != ir.DenseAttr || !q.Type().IsStatic() || !q.Operand(0).HasOneUse() {
		return nil
	}
	return q.Constants[0].Reshaped(q.Type())
}
