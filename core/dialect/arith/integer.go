package arith

import (
	"errors"
	"math/big"
	"strings"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func integerOps() []opspec.Op {
	return []opspec.Op{
		onIntegers("addi", Signed(func(a, b int64) int64 { return a + b })),
		onIntegers("subi", Signed(func(a, b int64) int64 { return a - b })),
		{Name: "arith.muli", NameResult: productName, Eval: interp.Elementwise(multiply)},
		onIntegers("shli", Unsigned(func(a, b uint64) uint64 { return a << b })),
		onIntegers("shrui", Unsigned(func(a, b uint64) uint64 { return a >> b })),
		onIntegers("shrsi", Signed(func(a, b int64) int64 { return a >> uint64(b) })),

		onIntegers("andi", Signed(func(a, b int64) int64 { return a & b })),
		onIntegers("ori", Signed(func(a, b int64) int64 { return a | b })),
		onIntegers("xori", Signed(func(a, b int64) int64 { return a ^ b })),

		quotient("divsi", signedTrap, Signed(func(a, b int64) int64 { return a / b })),
		quotient("divui", unsignedTrap, Unsigned(func(a, b uint64) uint64 { return a / b })),
		onIntegers("remsi", Dividing(Signed(func(a, b int64) int64 { return a % b }))),
		onIntegers("remui", Dividing(Unsigned(func(a, b uint64) uint64 { return a % b }))),
		onIntegers("floordivsi", Dividing(Signed(FloorDiv))),
		quotient("ceildivsi", signedTrap, Signed(CeilDiv)),
		quotient("ceildivui", unsignedTrap, Unsigned(func(a, b uint64) uint64 { return a/b + min(a%b, 1) })),

		onIntegers("maxsi", Signed(func(a, b int64) int64 { return max(a, b) })),
		onIntegers("minsi", Signed(func(a, b int64) int64 { return min(a, b) })),
		onIntegers("maxui", Unsigned(func(a, b uint64) uint64 { return max(a, b) })),
		onIntegers("minui", Unsigned(func(a, b uint64) uint64 { return min(a, b) })),

		extendedProduct("mulsi_extended", func(_ *ir.Type, v opspec.Value) *big.Int { return big.NewInt(v.Int()) }),
		extendedProduct("mului_extended", func(t *ir.Type, v opspec.Value) *big.Int {
			return new(big.Int).SetUint64(interp.Unsigned(t, v))
		}),
		extendedSum,
	}
}

// IntegerEvaluators returns those of the ops on integers, by names such as "addi".
func IntegerEvaluators() map[string]opspec.Evaluator {
	evaluators := map[string]opspec.Evaluator{}
	for _, spec := range integerOps() {
		evaluators[strings.TrimPrefix(spec.Name, "arith.")] = spec.Eval
	}
	return evaluators
}

// Signed computes on two integers that are extended by their signs, and wraps the result.
func Signed(f func(a, b int64) int64) interp.ScalarFunc {
	return func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Int(t.Out, f(in[0].Int(), in[1].Int()))
		return nil
	}
}

// Unsigned computes on two integers that are extended by zeros.
func Unsigned(f func(a, b uint64) uint64) interp.ScalarFunc {
	return func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Int(t.Out, int64(f(interp.Unsigned(t.In, in[0]), interp.Unsigned(t.In, in[1]))))
		return nil
	}
}

// ErrDividesByZero is the error for a division of integers by zero.
var ErrDividesByZero = errors.New("divides by zero")

// Dividing refuses a second operand of zero.
func Dividing(divide interp.ScalarFunc) interp.ScalarFunc {
	return func(op *ir.Op, t interp.Types, in, out []opspec.Value) error {
		if in[1].Bits == 0 {
			return ErrDividesByZero
		}
		return divide(op, t, in, out)
	}
}

// FloorDiv divides, and rounds down.
func FloorDiv(a, b int64) int64 {
	if a%b != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

// CeilDiv divides, and rounds up.
func CeilDiv(a, b int64) int64 {
	if a%b != 0 && (a < 0) == (b < 0) {
		return a/b + 1
	}
	return a / b
}

func onIntegers(name string, compute interp.ScalarFunc) opspec.Op {
	return opspec.Op{Name: "arith." + name, Eval: interp.Elementwise(compute)}
}

func quotient(name string, traps func(*ir.Op) string, divide interp.ScalarFunc) opspec.Op {
	spec := onIntegers(name, Dividing(divide))
	spec.Traps = traps
	return spec
}

func unsignedTrap(op *ir.Op) string {
	if divisor, isKnown := folding.Int(opspec.Constant(op.Input("rhs"))); !isKnown || divisor == 0 {
		return "may divide by zero"
	}
	return ""
}

func signedTrap(op *ir.Op) string {
	if folding.AllOnes(opspec.Constant(op.Input("rhs"))) {
		return "overflows if it divides the least integer by -1"
	}
	return unsignedTrap(op)
}

var multiply = Signed(func(a, b int64) int64 { return a * b })

// productName calls a multiple of the scale of vectors by its factor.
func productName(op *ir.Op, _ int) string {
	for i := range 2 {
		factor := opspec.Constant(op.Operand(i))
		if factor.Type() == ir.Index && op.Operand(1-i).Def().Is("vector.vscale") {
			return "c" + factor.Bare() + "_vscale"
		}
	}
	return ""
}

func extendedProduct(name string, widen func(*ir.Type, opspec.Value) *big.Int) opspec.Op {
	compute := func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		product := new(big.Int).Mul(widen(t.In, in[0]), widen(t.In, in[1]))
		high := product.Rsh(product, uint(t.In.Width()))
		out[0] = interp.Int(t.Out, in[0].Int()*in[1].Int())
		out[1] = interp.Int(t.Out, high.Int64())
		return nil
	}
	return opspec.Op{Name: "arith." + name, Eval: interp.Elementwise(compute)}
}

var extendedSum = opspec.Op{
	Name: "arith.addui_extended",
	Eval: interp.Elementwise(func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Int(t.Out, in[0].Int()+in[1].Int())
		out[1] = interp.Bool(interp.Unsigned(t.In, out[0]) < interp.Unsigned(t.In, in[0]))
		return nil
	}),
}
