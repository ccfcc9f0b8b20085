package arith

import (
	"math"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

var (
	compareIntegers = opspec.Op{Name: "arith.cmpi", Eval: ByPredicate(ComparingIntegers)}
	compareFloats   = opspec.Op{Name: "arith.cmpf", Eval: ByPredicate(ComparingFloats)}
)

// ByPredicate makes the evaluator of an op whose attribute predicate picks a comparison.
func ByPredicate(comparing func(predicate int64) opspec.Evaluator) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		return comparing(op.Attr("predicate").Int()), nil
	})
}

// ComparingIntegers returns the evaluator for a predicate that is numbered as those of arith.cmpi.
func ComparingIntegers(predicate int64) opspec.Evaluator {
	return interp.Elementwise(func(_ *ir.Op, _ interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Bool(Holds(predicate, in[0].Int(), in[1].Int()))
		return nil
	})
}

// Holds compares two integers that are extended by their signs, which keeps the unsigned order too.
func Holds(predicate, a, b int64) bool {
	x, y := uint64(a), uint64(b)
	return [...]bool{a == b, a != b, a < b, a <= b, a > b, a >= b, x < y, x <= y, x > y, x >= y}[predicate]
}

// ComparingFloats returns the evaluator for a predicate that is numbered as those of arith.cmpf.
func ComparingFloats(predicate int64) opspec.Evaluator {
	return interp.Elementwise(func(_ *ir.Op, _ interp.Types, in, out []opspec.Value) error {
		a, b := in[0].Float(), in[1].Float()
		nan := math.IsNaN(a) || math.IsNaN(b)
		answers := [...]bool{
			false, a == b, a > b, a >= b, a < b, a <= b, a != b && !nan, !nan,
			a == b || nan, a > b || nan, a >= b || nan, a < b || nan, a <= b || nan, a != b, nan, true,
		}
		out[0] = interp.Bool(answers[predicate])
		return nil
	})
}
