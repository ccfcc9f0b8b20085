package llvm

import (
	"math/big"
	"math/bits"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// The operations that reductions and atomics share.
var (
	add  = arith.Signed(func(a, b int64) int64 { return a + b })
	sub  = arith.Signed(func(a, b int64) int64 { return a - b })
	mul  = arith.Signed(func(a, b int64) int64 { return a * b })
	and  = arith.Signed(func(a, b int64) int64 { return a & b })
	or   = arith.Signed(func(a, b int64) int64 { return a | b })
	xor  = arith.Signed(func(a, b int64) int64 { return a ^ b })
	smax = arith.Signed(func(a, b int64) int64 { return max(a, b) })
	smin = arith.Signed(func(a, b int64) int64 { return min(a, b) })
	umax = arith.Unsigned(func(a, b uint64) uint64 { return max(a, b) })
	umin = arith.Unsigned(func(a, b uint64) uint64 { return min(a, b) })
)

func integerOps() []opspec.Op {
	shiftLeft := arith.Unsigned(func(a, b uint64) uint64 { return a << b })
	shiftZeros := arith.Unsigned(func(a, b uint64) uint64 { return a >> b })
	shiftSign := arith.Signed(func(a, b int64) int64 { return a >> uint64(b) })
	return []opspec.Op{
		anyWidth("add", add, true, (*big.Int).Add),
		anyWidth("sub", sub, true, (*big.Int).Sub),
		anyWidth("mul", mul, true, (*big.Int).Mul),
		anyWidth("and", and, true, (*big.Int).And),
		anyWidth("or", or, true, (*big.Int).Or),
		anyWidth("xor", xor, true, (*big.Int).Xor),
		anyWidth("shl", shiftLeft, false, shifting((*big.Int).Lsh)),
		anyWidth("lshr", shiftZeros, false, shifting((*big.Int).Rsh)),
		anyWidth("ashr", shiftSign, true, shifting((*big.Int).Rsh)),

		elementwise("sdiv", arith.Dividing(arith.Signed(func(a, b int64) int64 { return a / b }))),
		elementwise("srem", arith.Dividing(arith.Signed(func(a, b int64) int64 { return a % b }))),
		elementwise("udiv", arith.Dividing(arith.Unsigned(func(a, b uint64) uint64 { return a / b }))),
		elementwise("urem", arith.Dividing(arith.Unsigned(func(a, b uint64) uint64 { return a % b }))),

		elementwise("intr.smax", smax), elementwise("intr.smin", smin),
		elementwise("intr.umax", umax), elementwise("intr.umin", umin),
		elementwise("intr.fshl", funnel(true)), elementwise("intr.fshr", funnel(false)),
		elementwise("intr.abs", func(_ *ir.Op, t interp.Types, in, out []value) error {
			out[0] = interp.Int(t.Out, max(in[0].Int(), -in[0].Int()))
			return nil
		}),

		onBits("ctpop", func(x uint64, _ int) uint64 { return uint64(bits.OnesCount64(x)) }),
		onBits("ctlz", func(x uint64, width int) uint64 { return uint64(width - bits.Len64(x)) }),
		onBits("cttz", func(x uint64, width int) uint64 { return uint64(min(bits.TrailingZeros64(x), width)) }),
		onBits("bitreverse", func(x uint64, width int) uint64 { return bits.Reverse64(x) >> (64 - width) }),
		onBits("bswap", func(x uint64, width int) uint64 { return bits.ReverseBytes64(x) >> (64 - width) }),
	}
}

func elementwise(name string, compute interp.ScalarFunc) opspec.Op {
	return opspec.Op{Name: "llvm." + name, Eval: sameLanes(interp.Elementwise(compute))}
}

func anyWidth(name string, narrow interp.ScalarFunc, signed bool, compute bigFunc) opspec.Op {
	return opspec.Op{Name: "llvm." + name, Eval: orWide(interp.Elementwise(narrow), signed, compute)}
}

func onBits(name string, compute func(x uint64, width int) uint64) opspec.Op {
	return elementwise("intr."+name, func(_ *ir.Op, t interp.Types, in, out []value) error {
		out[0] = interp.Int(t.Out, int64(compute(interp.Unsigned(t.In, in[0]), t.In.Width())))
		return nil
	})
}

// funnel shifts two operands as one, and keeps the half that it shifts towards.
func funnel(isLeft bool) interp.ScalarFunc {
	return func(_ *ir.Op, t interp.Types, in, out []value) error {
		width := uint64(t.In.Width())
		left := interp.Unsigned(t.In, in[2]) % width
		if !isLeft {
			left = width - left
		}
		out[0] = interp.Int(t.Out, int64(in[0].Bits<<left|interp.Unsigned(t.In, in[1])>>(width-left)))
		return nil
	}
}
