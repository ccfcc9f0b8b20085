package tosa

import (
	"math"
	"math/bits"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var elementwiseKernels = map[string]kernel{
	"abs":         tensorop.Unary(tensor.Abs),
	"bitwise_not": tensorop.Unary(tensor.Not),
	"logical_not": tensorop.Unary(tensor.Unary{Int: func(x int64) int64 { return x ^ 1 }}),
	"ceil":        tensorop.OnFloats(math.Ceil),
	"floor":       tensorop.OnFloats(math.Floor),
	"cos":         tensorop.OnFloats(math.Cos),
	"sin":         tensorop.OnFloats(math.Sin),
	"erf":         tensorop.OnFloats(math.Erf),
	"exp":         tensorop.OnFloats(math.Exp),
	"log":         tensorop.OnFloats(math.Log),
	"tanh":        tensorop.OnFloats(math.Tanh),
	"sigmoid":     tensorop.Unary(tensor.Logistic),
	"reciprocal":  tensorop.Unary(tensor.Reciprocal),
	"rsqrt":       func(c *call) *tensor.Tensor { return c.Rsqrt(c.Only()) },
	"clz":         leadingZeros,
	"clamp":       clamp,

	"add":                    tensorop.Binary(tensor.Add),
	"sub":                    tensorop.Binary(tensor.Subtract),
	"intdiv":                 tensorop.Binary(tensor.Divide),
	"pow":                    tensorop.Binary(tensor.Power),
	"bitwise_and":            tensorop.Binary(tensor.And),
	"bitwise_or":             tensorop.Binary(tensor.Or),
	"bitwise_xor":            tensorop.Binary(tensor.Xor),
	"logical_and":            tensorop.Binary(tensor.And),
	"logical_or":             tensorop.Binary(tensor.Or),
	"logical_xor":            tensorop.Binary(tensor.Xor),
	"logical_left_shift":     tensorop.Binary(tensor.ShiftLeft),
	"logical_right_shift":    logicalShift,
	"arithmetic_right_shift": arithmeticShift,
	"maximum":                choosing(tensor.Maximum),
	"minimum":                choosing(tensor.Minimum),
	"equal":                  tensorop.Comparison(tensor.Equal),
	"greater":                tensorop.Comparison(tensor.Greater),
	"greater_equal":          tensorop.Comparison(tensor.Greater | tensor.Equal),
	"select":                 choose,
}

func elementwiseOps() []opspec.Op {
	ops := []opspec.Op{
		{Name: "tosa.mul", Traits: ir.Elementwise, Verify: array.Verify(verifyMultiply), Eval: eval(multiply)},
		{Name: "tosa.cast", Traits: ir.Elementwise, Eval: eval(cast)},
		{Name: "tosa.negate", Verify: array.Verify(keepsShape), Eval: eval(negate)},
		{Name: "tosa.table", Verify: array.Verify(keepsShape), Eval: eval(lookUp)},
	}
	for name, compute := range elementwiseKernels {
		ops = append(ops, opspec.Op{Name: "tosa." + name, Traits: ir.Elementwise, Verify: oneRank, Eval: eval(compute)})
	}
	return ops
}

var oneRank = array.Verify(func(op *ir.Op) error { return verifyOneRank(op, op.OperandTypes()) })

func verifyOneRank(op *ir.Op, operands []*ir.Type) error {
	var ranked *ir.Type
	for _, t := range append(operands, op.Result(0).Type()) {
		if ranked.HasRank() && t.HasRank() && t.Rank() != ranked.Rank() {
			return op.Errorf("needs one rank, but has %s and %s", ranked, t)
		}
		if t.HasRank() {
			ranked = t
		}
	}
	return nil
}

func keepsShape(op *ir.Op) error {
	if input := op.Operand(0).Type(); input.HasRank() {
		return gives(op, input.Shape())
	}
	return nil
}

func leadingZeros(c *call) *tensor.Tensor {
	width := c.Elem(0).Width()
	return mapInts(c, c.Only(), func(_, x int64) int64 {
		return int64(min(bits.LeadingZeros64(uint64(x)<<(64-width)), width))
	})
}

// heedingNaN makes a choice between two numbers follow the op's nan_mode.
func heedingNaN(c *call, choice tensor.Binary) tensor.Binary {
	if ignoresNaN(c) {
		choice.Float = arith.IgnoringNaN(choice.Float)
	}
	return choice
}

func choosing(choice tensor.Binary) kernel {
	return func(c *call) *tensor.Tensor { return tensorop.Binary(heedingNaN(c, choice))(c) }
}

func clamp(c *call) *tensor.Tensor {
	x := c.Only()
	bound := func(name string) *tensor.Tensor {
		if x.Elem.IsFloat() {
			return tensor.Scalar(x.Elem, c.Attr(name).Float())
		}
		return tensor.Scalar(x.Elem, c.Attr(name).Int())
	}
	raised := c.Combine(heedingNaN(c, tensor.Maximum), x, bound("min_val"))
	return c.Combine(tensor.Minimum, raised, bound("max_val"))
}

// cast rounds a float to the nearest integer that the type has.
func cast(c *call) *tensor.Tensor {
	x, to := c.Only(), c.Elem(0)
	if x.Elem.IsFloat() && to.IsInt() && to != ir.I1 {
		x = exact(c).Apply(tensor.Round, x)
	}
	return c.CastSaturating(x, to)
}

func logicalShift(c *call) *tensor.Tensor {
	unused := 64 - c.Elem(0).Width()
	shift := func(x, count int64) int64 { return int64(uint64(x) << unused >> unused >> uint64(count)) }
	return tensorop.Binary(tensor.Binary{Int: shift})(c)
}

func arithmeticShift(c *call) *tensor.Tensor {
	rounds := c.Flag("round")
	shift := func(x, count int64) int64 {
		if rounds && count > 0 {
			return x>>count + x>>(count-1)&1
		}
		return x >> uint64(count)
	}
	return tensorop.Binary(tensor.Binary{Int: shift})(c)
}

func choose(c *call) *tensor.Tensor { return c.Select(c.Operands[0], c.Operands[1], c.Operands[2]) }

func verifyMultiply(op *ir.Op) error {
	factors := op.OperandTypes()[:2]
	if err := verifyOneRank(op, factors[:2:2]); err != nil {
		return err
	}
	if _, fits := ir.BroadcastShapes(factors[0].Shape(), factors[1].Shape()); !fits {
		return op.Errorf("has operands whose shapes do not broadcast: %s", ir.JoinTypes(factors))
	}
	return nil
}

func multiply(c *call) *tensor.Tensor {
	x, y := c.Input("input1"), c.Input("input2")
	if x.Elem.IsFloat() {
		return c.Combine(tensor.Multiply, x, y)
	}
	shift := c.Int("shift")
	scale := func(a, b int64) int64 { return scaled(a, b, shift, false) }
	return c.Cast(c.Combine(tensor.Binary{Int: scale}, c.Wide(x), c.Wide(y)), c.Elem(0))
}

// negate wraps without zero points, as MLIR's lowering does, where the specification would saturate.
func negate(c *call) *tensor.Tensor {
	x := c.Input("input1")
	if x.Elem.IsFloat() || c.Int("input1_zp") == 0 && c.Int("output_zp") == 0 {
		return c.Apply(tensor.Negate, x)
	}
	zeros := c.Int("input1_zp") + c.Int("output_zp")
	return mapInts(c, x, func(_, value int64) int64 { return saturated(x.Elem, zeros-value) })
}

// lookUp finds an i8 among 256 entries. An i16 lies between two of 513, and the result has 7 bits of fraction.
func lookUp(c *call) *tensor.Tensor {
	x, table := c.Input("input1"), c.Input("table")
	entry := func(index int64) int64 { return table.Int(tensor.NeedIndex(index, table.Len())) }
	if x.Elem.Width() == 8 {
		return mapInts(c, x, func(_, value int64) int64 { return entry(value + 128) })
	}
	return mapInts(c, x, func(_, value int64) int64 {
		index, fraction := (value+32768)>>7, value&127
		return entry(index)<<7 + (entry(index+1)-entry(index))*fraction
	})
}
