package arith

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
)

// The predicates of arith.cmpi.
const (
	eq = iota
	ne
	slt
	sle
	sgt
	sge
	ult
	ule
	ugt
	uge
)

const predicateAttr = "predicate"

var (
	// mirrored holds for swapped operands where a predicate did, and opposite where it did not.
	mirrored = [...]int64{eq, ne, sgt, sge, slt, sle, ugt, uge, ult, ule}
	opposite = [...]int64{ne, eq, sge, sgt, sle, slt, uge, ugt, ule, ult}
)

func predicateOf(op *ir.Op) int64 { return op.Attr(predicateAttr).Int() }

func choiceLaws() folding.Laws {
	isScalar := func(q query) bool { return !q.Type().IsShaped() && isUnpoisoned(q) }
	condition := func(holds func(*ir.Attr) bool) func(query) bool {
		return func(q query) bool { return holds(q.Constants[0]) }
	}
	return folding.Laws{
		"cmpi": {
			folding.ToConstant("x equals itself", comparedWithItself).If(folding.SameOperands),
			folding.ToValue("a bit that is tested is that bit", testedBit),
			folding.InPlace("constants go to the right", mirror),
			folding.Compute().If(isUnpoisoned),
		},
		"cmpf": {folding.ToConstant("a NaN is in no order", comparedWithNaN), folding.Compute().If(isScalar)},
		"select": {
			folding.Keeps("both choices are the same", 1).If(func(q query) bool { return q.Operand(1) == q.Operand(2) }),
			folding.Keeps("the condition is true", 1).If(condition(folding.One)),
			folding.Keeps("the condition is false", 2).If(condition(folding.Zero)),
			folding.ToValue("poison may be the other choice", besidePoison),
			folding.Keeps("c ? true : false = c", 0).If(choosesTruth),
			folding.ToValue("a == b ? a : b = b", choosesAmongCompared),
			folding.ToConstant("choose among constants", chosenElements),
		},
	}
}

// isUnpoisoned is for the ops through which MLIR lets no poison pass.
func isUnpoisoned(q query) bool { return !slices.ContainsFunc(q.Constants, folding.IsPoison) }

// Follows returns the answer of one arith.cmpi if another of the same operands was true, and whether that tells it.
func Follows(known, asked *ir.Op) (answer, follows bool) {
	same := predicateOf(known) == predicateOf(asked)
	return same, same || opposite[predicateOf(known)] == predicateOf(asked)
}

func comparedWithItself(q query) *ir.Attr {
	return folding.Truth(q.Type(), Holds(predicateOf(q.Op), 0, 0))
}

func testedBit(q query) *ir.Value {
	switch predicate := predicateOf(q.Op); {
	case predicate == eq && folding.One(q.Constants[1]):
		return q.Operand(0)
	case predicate != ne || !folding.Zero(q.Constants[1]):
		return nil
	case q.From(0, extsi, extui) != nil && !q.Type().IsTensor():
		return q.Operand(0).Def().Operand(0)
	}
	return q.Operand(0)
}

func mirror(q query) func() {
	if q.Constants[0] == nil || q.Constants[1] != nil {
		return nil
	}
	return func() {
		q.SetAttr(predicateAttr, ir.Int64(mirrored[predicateOf(q.Op)]))
		q.SetOperands(q.Operand(1), q.Operand(0))
	}
}

// The predicates of arith.cmpf are false, six ordered ones, ord, the same six unordered, uno and true.
const (
	ordered   = 7
	unordered = 14
)

func comparedWithNaN(q query) *ir.Attr {
	if q.Type().IsShaped() || !slices.ContainsFunc(q.Constants, folding.IsFloat(math.NaN())) {
		return nil
	}
	return ir.Bool(predicateOf(q.Op) > ordered)
}

func besidePoison(q query) *ir.Value {
	for i := 1; i <= 2; i++ {
		if folding.IsPoison(q.Constants[i]) {
			return q.Operand(3 - i)
		}
	}
	return nil
}

func choosesTruth(q query) bool {
	return q.Type() == ir.I1 && folding.One(q.Constants[1]) && folding.Zero(q.Constants[2])
}

func choosesAmongCompared(q query) *ir.Value {
	test := q.From(0, cmpi)
	switch {
	case other(test, q.Operand(1)) != q.Operand(2):
		return nil
	case predicateOf(test) == eq:
		return q.Operand(2)
	case predicateOf(test) == ne:
		return q.Operand(1)
	}
	return nil
}

func chosenElements(q query) *ir.Attr {
	if slices.ContainsFunc(q.Constants, func(a *ir.Attr) bool { return a.Kind() != ir.DenseAttr }) {
		return nil
	}
	chosen := make([]*ir.Attr, q.Constants[0].Len())
	for i := range chosen {
		chosen[i] = q.Constants[2-q.Constants[0].IntAt(i)].At(i)
	}
	return folding.Elements(q.Type(), chosen...)
}
