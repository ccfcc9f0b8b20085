package folding

import (
	"math"
	"strings"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
)

// Scalar returns a number, or the one number of a splat. For any other attribute it is nil.
func Scalar(a *ir.Attr) *ir.Attr {
	switch {
	case a.Kind() == ir.IntAttr || a.Kind() == ir.FloatAttr:
		return a
	case a.Kind() == ir.DenseAttr && a.IsSplat() && interp.IsScalar(a.Type().Elem()):
		return a.At(0)
	}
	return nil
}

// Int returns an integer, or the one integer of a splat, extended by its sign.
func Int(a *ir.Attr) (n int64, isInt bool) {
	scalar := Scalar(a)
	if scalar.Kind() != ir.IntAttr {
		return 0, false
	}
	return interp.Int(scalar.Type(), scalar.Int()).Int(), true
}

func isInt(a *ir.Attr, bits func(t *ir.Type) int64) bool {
	scalar := Scalar(a)
	return scalar.Kind() == ir.IntAttr && scalar == ir.Int(scalar.Type(), bits(scalar.Type()))
}

// Zero reports whether a is the integer 0, or a splat of it. One, AllOnes, Least and Greatest are alike.
func Zero(a *ir.Attr) bool { return isInt(a, func(*ir.Type) int64 { return 0 }) }

// One is like Zero.
func One(a *ir.Attr) bool { return isInt(a, func(*ir.Type) int64 { return 1 }) }

// AllOnes is like Zero, for -1.
func AllOnes(a *ir.Attr) bool { return isInt(a, func(*ir.Type) int64 { return -1 }) }

// Least is like Zero, for the least signed integer.
func Least(a *ir.Attr) bool { return isInt(a, LeastOf) }

// Greatest is like Zero, for the greatest signed integer.
func Greatest(a *ir.Attr) bool { return isInt(a, func(t *ir.Type) int64 { return ^LeastOf(t) }) }

// LeastOf returns the least signed integer of a type.
func LeastOf(t *ir.Type) int64 { return -1 << (t.Width() - 1) }

// IsFloat makes a test for one float, or a splat of it. It tells 0.0 from -0.0, but no NaN from another.
func IsFloat(x float64) func(*ir.Attr) bool {
	return func(a *ir.Attr) bool {
		scalar := Scalar(a)
		if scalar.Kind() != ir.FloatAttr {
			return false
		}
		return math.Float64bits(scalar.Float()) == math.Float64bits(x) || math.IsNaN(x) && math.IsNaN(scalar.Float())
	}
}

// IsPoison reports whether a stands for a value that may be anything.
func IsPoison(a *ir.Attr) bool {
	return a.Kind() == ir.OpaqueAttr && strings.HasPrefix(a.Str(), "#ub.poison")
}

// Integer returns the constant of a type whose elements are all n, or nil if the type has no such constant.
func Integer(t *ir.Type, n int64) *ir.Attr {
	if !interp.IsScalar(t.Elem()) {
		return nil
	}
	return Splat(t, ir.Int(t.Elem(), n))
}

// Truth is Integer for a type of i1.
func Truth(t *ir.Type, truth bool) *ir.Attr { return Splat(t, ir.Bool(truth)) }

// Splat returns the constant of a type whose elements are all one number, or nil if its size is not known.
func Splat(t *ir.Type, number *ir.Attr) *ir.Attr {
	if !t.IsShaped() && number.Type() == t {
		return number
	}
	return Elements(t, number)
}

// Elements returns the dense constant of a type from a number for each element, or from one for all. It is nil if one
// is no number of the element type.
func Elements(t *ir.Type, numbers ...*ir.Attr) *ir.Attr {
	if !t.IsStatic() || t.IsMemRef() {
		return nil
	}
	var raw []byte
	for _, number := range numbers {
		switch {
		case number.Type() != t.Elem():
			return nil
		case number.Kind() == ir.FloatAttr:
			raw = ir.AppendElement(raw, t.Elem(), t.Elem().FloatToBits(number.Float()))
		case number.Kind() == ir.IntAttr:
			raw = ir.AppendElement(raw, t.Elem(), uint64(number.Int()))
		default:
			return nil
		}
	}
	if t.NumElements() == 0 {
		raw = nil
	}
	return ir.DenseRaw(t, string(raw))
}
