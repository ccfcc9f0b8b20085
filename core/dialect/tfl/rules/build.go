package rules

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
)

// WithDefaults completes the attributes of a new op: where it can have a fused activation, it has none.
func WithDefaults(name string, attrs []ir.NamedAttr) ir.Attrs {
	all := ir.MakeAttrs(attrs...)
	if ir.Lookup(name).IsProperty(ActivationAttr) && all.Get(ActivationAttr) == nil {
		return all.With(ActivationAttr, ir.String(NoActivation))
	}
	return all
}

func ConstantAt(b ir.Builder, value *ir.Attr) *ir.Value {
	return b.Value("arith.constant", nil, value.Type(), ir.Named("value", value))
}

// Vector builds a constant of i32.
func Vector(b ir.Builder, values ...int64) *ir.Value {
	return ConstantAt(b, ir.DenseVector(ir.I32, values...))
}

// None builds the value that stands for an optional operand that is left out.
func None(b ir.Builder) *ir.Value {
	return b.Value("tfl.no_value", nil, ir.None, ir.Named("value", ir.Unit))
}

// Reshaped builds a reshape of either dialect, by the op's name.
func Reshaped(b ir.Builder, name string, x *ir.Value, shape ...int64) *ir.Value {
	return b.Value(name, ir.Values(x, Vector(b, shape...)), x.Type().WithShape(shape...))
}

// Transposed is like Reshaped.
func Transposed(b ir.Builder, name string, x *ir.Value, order ...int64) *ir.Value {
	return b.Value(name, ir.Values(x, Vector(b, order...)), PermutedType(x.Type(), order))
}

// ReshapeToResult is the action that replaces the root by a reshape of x.
var ReshapeToResult = pattern.Do(func(m *pattern.Match) bool {
	result := resultType(m)
	if !result.HasRank() || DynamicDims(result.Shape()) > 1 {
		return m.Decline("too little is known of the result's shape")
	}
	return m.ReplaceWithOp("tfl.reshape", ir.Values(m.Bound("x"), Vector(m.Builder, result.Shape()...)))
}).Using("x")
