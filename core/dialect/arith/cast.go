package arith

import (
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

const (
	fixedWidth   = "like(i1,int)"
	optionalFast = "fastmath?: #arith.fastmath"
	roundingAttr = "roundingmode?: i32(to_nearest_even,downward,upward,toward_zero,to_nearest_away)"
	fromTo       = " attr-dict `:` type($in) `to` type($out)"
)

func castOps() []opspec.Op {
	extendFloat := cast("extf", floats, floats, FloatToFloat, widens)
	extendFloat.Attrs = opspec.Attrs(optionalFast)
	extendFloat.Format = "$in" + fastMathFormat + fromTo

	truncateFloat := cast("truncf", floats, floats, truncate, narrows)
	truncateFloat.Attrs = opspec.Attrs(roundingAttr + "; " + optionalFast)
	truncateFloat.Format = "$in ($roundingmode^)?" + fastMathFormat + fromTo

	return []opspec.Op{
		extendFloat, truncateFloat,
		cast("extsi", fixedWidth, fixedWidth, KeepSign, widens),
		cast("extui", fixedWidth, fixedWidth, ExtendByZeros, widens),
		cast("trunci", fixedWidth, fixedWidth, KeepSign, narrows),
		cast("sitofp", fixedWidth, floats, SignedToFloat),
		cast("uitofp", fixedWidth, floats, UnsignedToFloat),
		cast("fptosi", floats, fixedWidth, FloatToSigned),
		cast("fptoui", floats, fixedWidth, FloatToUnsigned),
		cast("index_cast", "", "", KeepSign, hasOneIndex),
		cast("index_castui", "", "", ExtendByZeros, hasOneIndex),
		cast("bitcast", "", "", Bitcast, keepsWidth),
	}
}

// Converts makes an evaluator of a function of one scalar.
func Converts(f func(t interp.Types, v opspec.Value) opspec.Value) opspec.Evaluator {
	return interp.Elementwise(func(_ *ir.Op, t interp.Types, in, out []opspec.Value) error {
		out[0] = f(t, in[0])
		return nil
	})
}

// The evaluators of the casts, which other dialects share.
var (
	KeepSign = Converts(func(t interp.Types, v opspec.Value) opspec.Value { return interp.Int(t.Out, v.Int()) })

	ExtendByZeros = Converts(func(t interp.Types, v opspec.Value) opspec.Value {
		return interp.Int(t.Out, int64(interp.Unsigned(t.In, v)))
	})
	FloatToFloat = Converts(func(t interp.Types, v opspec.Value) opspec.Value { return interp.Float(t.Out, v.Float()) })

	SignedToFloat = Converts(func(t interp.Types, v opspec.Value) opspec.Value {
		if t.Out == ir.F32 {
			return interp.Float(t.Out, float64(float32(v.Int()))) // By way of f64 it would be rounded twice.
		}
		return interp.Float(t.Out, float64(v.Int()))
	})
	UnsignedToFloat = Converts(func(t interp.Types, v opspec.Value) opspec.Value {
		if t.Out == ir.F32 {
			return interp.Float(t.Out, float64(float32(interp.Unsigned(t.In, v))))
		}
		return interp.Float(t.Out, float64(interp.Unsigned(t.In, v)))
	})
	FloatToSigned = Converts(func(t interp.Types, v opspec.Value) opspec.Value {
		return interp.Int(t.Out, int64(v.Float()))
	})
	FloatToUnsigned = Converts(func(t interp.Types, v opspec.Value) opspec.Value {
		return interp.Int(t.Out, int64(uint64(v.Float())))
	})
	Bitcast = Converts(func(t interp.Types, v opspec.Value) opspec.Value {
		bits := v.Bits
		if t.In.IsFloat() {
			bits = t.In.FloatToBits(v.Float())
		}
		same := interp.Int(t.Out, int64(bits))
		if t.Out.IsFloat() {
			return interp.Float(t.Out, t.Out.FloatFromBits(interp.Unsigned(t.Out, same)))
		}
		return same
	})
)

func truncate(c *opspec.Call) error {
	if c.Op.Attr("roundingmode").Int() != 0 {
		return tensor.Unsupported("has no kernel for any rounding but to the nearest")
	}
	return FloatToFloat(c)
}

func cast(name, from, to string, eval opspec.Evaluator, checks ...opspec.Check) opspec.Op {
	return opspec.Op{
		Name:     "arith." + name,
		Operands: opspec.Named("in: " + from),
		Results:  opspec.Named("out: " + to),
		Traits:   pure | ir.SameShape,
		Format:   "$in" + fromTo,
		Verify:   checks,
		Eval:     eval,
	}
}

// ofElements makes a check of a condition on the element types of a cast.
func ofElements(need string, holds func(from, to *ir.Type) bool) opspec.Check {
	return opspec.Locally(func(op *ir.Op) error {
		from, to := op.Input("in").Type().Elem(), op.Output("out").Type().Elem()
		if from.Width() > 0 && to.Width() > 0 && !holds(from, to) {
			return op.Errorf("needs %s, but casts %s to %s", need, from, to)
		}
		return nil
	})
}

var (
	widens     = ofElements("a wider result", func(from, to *ir.Type) bool { return from.Width() < to.Width() })
	narrows    = ofElements("a narrower result", func(from, to *ir.Type) bool { return from.Width() > to.Width() })
	keepsWidth = ofElements("a result of the same width", func(from, to *ir.Type) bool { return from.Width() == to.Width() })

	hasOneIndex = ofElements("an index on one side, and an integer on the other", func(from, to *ir.Type) bool {
		return from == ir.Index && to.IsInt() || from.IsInt() && to == ir.Index
	})
)
