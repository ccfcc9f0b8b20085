package arith

import (
	"errors"
	"math/big"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

const (
	pure      = ir.Pure
	commutes  = ir.Pure | ir.Commutative
	mayTrap   = ir.NoEffects
	twoValues = "$lhs `,` $rhs"
)

func integerOps() []opspec.Op {
	return []opspec.Op{
		wrapping("addi", commutes, Signed(func(a, b int64) int64 { return a + b })),
		wrapping("subi", pure, Signed(func(a, b int64) int64 { return a - b })),
		wrapping("muli", commutes, Signed(func(a, b int64) int64 { return a * b })),
		wrapping("shli", pure, Unsigned(func(a, b uint64) uint64 { return a << b })),
		onIntegers("shrui", pure, Unsigned(func(a, b uint64) uint64 { return a >> b })),
		onIntegers("shrsi", pure, Signed(func(a, b int64) int64 { return a >> uint64(b) })),

		onIntegers("andi", commutes|ir.Idempotent, Signed(func(a, b int64) int64 { return a & b })),
		onIntegers("ori", commutes|ir.Idempotent, Signed(func(a, b int64) int64 { return a | b })),
		onIntegers("xori", commutes, Signed(func(a, b int64) int64 { return a ^ b })),

		onIntegers("divsi", mayTrap, Dividing(Signed(func(a, b int64) int64 { return a / b }))),
		onIntegers("divui", mayTrap, Dividing(Unsigned(func(a, b uint64) uint64 { return a / b }))),
		onIntegers("remsi", pure, Dividing(Signed(func(a, b int64) int64 { return a % b }))),
		onIntegers("remui", pure, Dividing(Unsigned(func(a, b uint64) uint64 { return a % b }))),
		onIntegers("floordivsi", pure, Dividing(Signed(FloorDiv))),
		onIntegers("ceildivsi", mayTrap, Dividing(Signed(CeilDiv))),
		onIntegers("ceildivui", mayTrap, Dividing(Unsigned(func(a, b uint64) uint64 { return a/b + min(a%b, 1) }))),

		onIntegers("maxsi", commutes, Signed(func(a, b int64) int64 { return max(a, b) })),
		onIntegers("minsi", commutes, Signed(func(a, b int64) int64 { return min(a, b) })),
		onIntegers("maxui", commutes, Unsigned(func(a, b uint64) uint64 { return max(a, b) })),
		onIntegers("minui", commutes, Unsigned(func(a, b uint64) uint64 { return min(a, b) })),

		extendedProduct("mulsi_extended", func(_ *ir.Type, v opspec.Value) *big.Int { return big.NewInt(v.Int()) }),
		extendedProduct("mului_extended", func(t *ir.Type, v opspec.Value) *big.Int {
			return new(big.Int).SetUint64(interp.Unsigned(t, v))
		}),
		extendedSum, compareIntegers,
	}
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

// Dividing refuses a second operand of zero.
func Dividing(divide interp.ScalarFunc) interp.ScalarFunc {
	return func(op *ir.Op, t interp.Types, in, out []opspec.Value) error {
		if in[1].Bits == 0 {
			return errors.New("divides by zero")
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

func onIntegers(name string, traits ir.Trait, compute interp.ScalarFunc) opspec.Op {
	return opspec.Op{
		Name:     "arith." + name,
		Operands: opspec.Named("lhs: =result; rhs: =result"),
		Results:  opspec.Named("result: " + integers),
		Traits:   traits | ir.SameType | ir.InfersType,
		Format:   twoValues + " attr-dict `:` type($result)",
		Eval:     interp.Elementwise(compute),
	}
}

// wrapping is an op on integers that may promise not to overflow.
func wrapping(name string, traits ir.Trait, compute interp.ScalarFunc) opspec.Op {
	spec := onIntegers(name, traits, compute)
	spec.Attrs = opspec.Attrs(overflowAttr)
	spec.Format = twoValues + overflowFormat + "attr-dict `:` type($result)"
	return spec
}

func extendedProduct(name string, widen func(*ir.Type, opspec.Value) *big.Int) opspec.Op {
	multiply := func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		product := new(big.Int).Mul(widen(t.In, in[0]), widen(t.In, in[1]))
		high := product.Rsh(product, uint(t.In.Width()))
		out[0] = interp.Int(t.Out, in[0].Int()*in[1].Int())
		out[1] = interp.Int(t.Out, high.Int64())
		return nil
	}
	return opspec.Op{
		Name:     "arith." + name,
		Operands: opspec.Named("lhs: " + integers + "; rhs: =lhs"),
		Results:  opspec.Named("low: =lhs; high: =lhs"),
		Traits:   commutes | ir.InfersType | ir.NamedResults,
		Format:   twoValues + " attr-dict `:` type($lhs)",
		Eval:     interp.Elementwise(multiply),
	}
}

var extendedSum = opspec.Op{
	Name:     "arith.addui_extended",
	Operands: opspec.Named("lhs: =sum; rhs: =sum"),
	Results:  opspec.Named("sum: " + integers + "; overflow: =bool(sum)"),
	Traits:   commutes | ir.NamedResults,
	Format:   twoValues + " attr-dict `:` type($sum) `,` type($overflow)",
	Eval: interp.Elementwise(func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = interp.Int(t.Out, in[0].Int()+in[1].Int())
		out[1] = interp.Bool(interp.Unsigned(t.In, out[0]) < interp.Unsigned(t.In, in[0]))
		return nil
	}),
}

var compareIntegers = opspec.Op{
	Name:     "arith.cmpi",
	Operands: opspec.Named("lhs: " + integers + "; rhs: =lhs"),
	Results:  opspec.Named("result: =bool(lhs)"),
	Attrs:    opspec.Attrs("predicate: i64(eq,ne,slt,sle,sgt,sge,ult,ule,ugt,uge)"),
	Traits:   pure | ir.InfersType,
	Format:   "$predicate `,` " + twoValues + " attr-dict `:` type($lhs)",
	Eval:     interp.Elementwise(CompareIntegers),
}

// CompareIntegers computes an op whose attribute predicate is numbered as that of arith.cmpi.
func CompareIntegers(op *ir.Op, _ interp.Types, in, out []opspec.Value) error {
	// Extending by the sign keeps the unsigned order too.
	a, b, x, y := in[0].Int(), in[1].Int(), in[0].Bits, in[1].Bits
	answers := [...]bool{a == b, a != b, a < b, a <= b, a > b, a >= b, x < y, x <= y, x > y, x >= y}
	out[0] = interp.Bool(answers[op.Attr("predicate").Int()])
	return nil
}
