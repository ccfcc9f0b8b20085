package arith

import (
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func castOps() []opspec.Op {
	return []opspec.Op{
		cast("extf", FloatToFloat, widens),
		cast("truncf", truncate, narrows),
		cast("scaling_extf", scaleExtend, widens),
		cast("scaling_truncf", scaleTruncate, narrows),
		cast("extsi", KeepSign, widens),
		cast("extui", ExtendByZeros, widens),
		cast("trunci", KeepSign, narrows),
		cast("sitofp", SignedToFloat),
		cast("uitofp", UnsignedToFloat),
		cast("fptosi", FloatToSigned),
		cast("fptoui", FloatToUnsigned),
		cast("index_cast", KeepSign, hasOneIndex),
		cast("index_castui", ExtendByZeros, hasOneIndex),
		cast("bitcast", Bitcast, keepsWidth),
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

func cast(name string, eval opspec.Evaluator, checks ...opspec.Check) opspec.Op {
	return opspec.Op{Name: "arith." + name, Verify: checks, Eval: eval}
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
	keepsWidth = ofElements("a result as wide", func(from, to *ir.Type) bool { return from.Width() == to.Width() })

	hasOneIndex = ofElements("an index on one side, and an integer on the other", func(from, to *ir.Type) bool {
		return from == ir.Index && to.IsInt() || from.IsInt() && to == ir.Index
	})
)
