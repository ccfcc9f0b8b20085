// Package quantize has the passes that choose scales and zero points for a float model, and turn it into one on integers.
//
// While a model is being prepared, each value's parameters stand in a pair of casts behind it: quantize, then dequantize.
package quantize

import (
	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
)

// casts names the pair of ops that one dialect has for it.
type casts struct{ quantize, dequantize string }

var (
	liteCasts = casts{"tfl.quantize", "tfl.dequantize"}
	forkCasts = casts{"quantfork.qcast", "quantfork.dcast"}
)

const (
	statistics = "quantfork.stats"
	constant   = "arith.constant"
	// volatileAttr marks a cast that a pass inferred, and that may go again without changing what the model means.
	volatileAttr = "volatile"
)

var volatile = ir.Named(volatileAttr, ir.Unit)

// paramsOf returns the quantized element type of a value, or nil.
func paramsOf(value *ir.Value) *ir.Type {
	if quant.Of(value.Type()) == nil {
		return nil
	}
	return value.Type().Elem()
}

func isFloat(value *ir.Value) bool { return value.Type().IsShaped() && value.Type().Elem().IsFloat() }

// cast builds the op that gives value the element type params.
func (c casts) cast(b ir.Builder, value *ir.Value, params *ir.Type, attrs ...ir.NamedAttr) *ir.Value {
	t := value.Type().WithElem(params)
	if c == liteCasts {
		attrs = append(attrs, ir.Named("qtype", ir.OfType(t)))
	}
	return b.Value(c.quantize, ir.Values(value), t, attrs...)
}

// pair builds both casts, and returns the float value that comes out.
func (c casts) pair(b ir.Builder, value *ir.Value, params *ir.Type, attrs ...ir.NamedAttr) *ir.Value {
	return b.Value(c.dequantize, ir.Values(c.cast(b, value, params, attrs...)), value.Type())
}

// interpose puts a pair between a value and all of its users.
func (c casts) interpose(b ir.Builder, value *ir.Value, params *ir.Type, attrs ...ir.NamedAttr) {
	out := c.pair(b, value, params, attrs...)
	value.ReplaceUsesExcept(out, out.Def().Operand(0).Def())
}

// quantizedForm returns the result of the quantize op that is value's only user, and otherwise value.
func (c casts) quantizedForm(value *ir.Value) *ir.Value {
	if value.HasOneUse() && value.OnlyUser().Is(c.quantize) {
		return value.OnlyUser().Result(0)
	}
	return value
}
