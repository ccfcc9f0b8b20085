package llvm

import (
	"math/big"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

const maxWidth = 1024

// wide is an integer of more than 64 bits, such as the full product of two i64. Its number is signed.
type wide struct {
	typ *ir.Type
	*big.Int
}

func (w wide) Type() *ir.Type { return w.typ }

func isWide(t *ir.Type) bool { return t.IsInt() && t.Width() > 64 && t.Width() <= maxWidth }

func signedBig(v value) *big.Int {
	if w, isWide := v.Object.(wide); isWide {
		return w.Int
	}
	return big.NewInt(v.Int())
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func lowBits(n *big.Int, width int) *big.Int { return new(big.Int).Mod(n, powerOfTwo(width)) }

// bigOf reads an integer of any width as signed or as unsigned.
func bigOf(t *ir.Type, v value, signed bool) *big.Int {
	if signed {
		return signedBig(v)
	}
	return lowBits(signedBig(v), t.Width())
}

// intOf returns the integer of any width that has the low bits of n.
func intOf(t *ir.Type, n *big.Int) value {
	low := lowBits(n, t.Width())
	if !isWide(t) {
		return interp.Int(t, int64(low.Uint64()))
	}
	if low.Bit(t.Width()-1) == 1 {
		low.Sub(low, powerOfTwo(t.Width()))
	}
	return value{Object: wide{t, low}}
}

// bigFunc sets z from two numbers, as the methods of big.Int do.
type bigFunc func(z, a, b *big.Int) *big.Int

func shifting(shift func(z, a *big.Int, by uint) *big.Int) bigFunc {
	return func(z, a, b *big.Int) *big.Int { return shift(z, a, uint(min(b.Uint64(), maxWidth))) }
}

func keepBig(z, a, _ *big.Int) *big.Int { return z.Set(a) }

// orWide makes the evaluator of an op with one or two operands also take wide integers.
func orWide(narrow opspec.Evaluator, signed bool, compute bigFunc) opspec.Evaluator {
	onWide := func(c *opspec.Call) error {
		t := c.Op.Operand(0).Type()
		first, last := bigOf(t, c.In[0], signed), bigOf(t, c.In[len(c.In)-1], signed)
		c.Out[0] = intOf(c.Op.Result(0).Type(), compute(new(big.Int), first, last))
		return nil
	}
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		if slices.ContainsFunc(append(op.OperandTypes(), op.ResultTypes()...), isWide) {
			return onWide, checkHolds(op.Result(0).Type())
		}
		return narrow, nil
	})
}
