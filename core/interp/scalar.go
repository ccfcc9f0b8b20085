package interp

import (
	"fmt"
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// IsScalar reports whether the values of a type are held as bits.
func IsScalar(t *ir.Type) bool {
	return t.IsFloat() && t.HasValues() || (t.IsInt() || t == ir.Index) && t.Width() <= 64
}

// Int returns the scalar of an integer type that has the low bits of n.
func Int(t *ir.Type, n int64) Value {
	unused := 64 - t.Width()
	return Value{Bits: uint64(n << unused >> unused)}
}

// Bool returns an i1.
func Bool(b bool) Value {
	if b {
		return Value{Bits: math.MaxUint64}
	}
	return Value{}
}

// Float returns the scalar of a float type that is nearest to x.
func Float(t *ir.Type, x float64) Value {
	switch t {
	case ir.F64:
	case ir.F32:
		x = float64(float32(x))
	default:
		x = t.FloatFromBits(t.FloatToBits(x))
	}
	return Value{Bits: math.Float64bits(x)}
}

// Unsigned returns a scalar of an integer type, extended by zeros.
func Unsigned(t *ir.Type, v Value) uint64 {
	unused := 64 - t.Width()
	return v.Bits << unused >> unused
}

// ElementOf returns one element of a tensor of numbers as a scalar.
func ElementOf(t *tensor.Tensor, i int64) Value {
	if t.Elem.IsFloat() {
		return Value{Bits: math.Float64bits(t.At(i))}
	}
	return Int(t.Elem, t.Int(i))
}

// SetElement stores a scalar in a tensor that the caller may change.
func SetElement(t *tensor.Tensor, i int64, v Value) {
	switch {
	case t.Elem.IsFloat():
		t.SetFloat(i, v.Float())
	case t.Elem == ir.I1:
		t.SetInt(i, v.Int()&1)
	default:
		t.SetInt(i, v.Int())
	}
}

type zeroSource struct{}

func (zeroSource) Junk(*ir.Type) Value { return Value{} }

// TensorOf returns a value of a type as a tensor: a scalar has rank 0, and a buffer is copied. It is nil for an object
// of another kind.
func TensorOf(t *ir.Type, v Value) *tensor.Tensor {
	switch object := v.Object.(type) {
	case *tensor.Tensor:
		return object
	case *Buffer:
		contents, _ := object.Contents(zeroSource{}) // It is nil for memory that cannot be read.
		return contents
	case nil:
		if IsScalar(t) && tensor.Holds(t) {
			boxed := tensor.Zeros(t)
			SetElement(boxed, 0, v)
			return boxed
		}
	}
	return nil
}

// ValueOf undoes TensorOf for a scalar or a tensor.
func ValueOf(t *ir.Type, from *tensor.Tensor) Value {
	if IsScalar(t) {
		return ElementOf(from, 0)
	}
	return Value{Object: from}
}

// Constant returns the value of a number or of dense elements.
func Constant(c *opspec.Call, attr *ir.Attr) (Value, error) {
	t := attr.Type()
	switch {
	case attr.Kind() == ir.IntAttr && IsScalar(t):
		return Int(t, attr.Int()), nil
	case attr.Kind() == ir.FloatAttr && IsScalar(t):
		return Float(t, attr.Float()), nil
	case attr == ir.Unit:
		return Value{Object: &tensor.Tensor{Elem: ir.None}}, nil
	case attr.Kind() == ir.OpaqueAttr && t.IsShaped():
		return Value{}, tensor.Unsupported("has a constant whose elements were elided, or are not dense")
	}
	if err := tensor.Fits(t.Shape(), c.MaxElements); err != nil {
		return Value{}, err
	}
	if elements := tensor.FromAttr(attr); elements != nil {
		return Value{Object: elements}, nil
	}
	return Value{}, tensor.Unsupported(fmt.Sprintf("has no kernel for a constant of type %s", t))
}

// Types are the element types of an op's first operand and of its first result.
type Types struct{ In, Out *ir.Type }

// ScalarFunc computes the results of an op from scalars.
type ScalarFunc func(op *ir.Op, t Types, in, out []Value) error

// Elementwise makes an evaluator for an op on scalars that also takes vectors and tensors of one shape.
func Elementwise(compute ScalarFunc) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		from, to := op.Operand(0).Type(), op.Result(0).Type()
		t := Types{from.Elem(), to.Elem()}
		switch {
		case !IsScalar(t.In) || !IsScalar(t.Out) || to.IsMemRef():
			return nil, tensor.Unsupported(fmt.Sprintf("has no kernel from %s to %s", from, to))
		case to.IsShaped():
			return func(c *opspec.Call) error { return eachElement(c, t, compute) }, nil
		}
		return func(c *opspec.Call) error { return compute(op, t, c.In, c.Out) }, nil
	})
}

// Floats computes on two floats, and rounds the result once.
func Floats(compute func(a, b float64) float64) ScalarFunc {
	return func(_ *ir.Op, t Types, in, out []Value) error {
		out[0] = Float(t.Out, compute(in[0].Float(), in[1].Float()))
		return nil
	}
}

// OfTwoFloats is Elementwise for arithmetic, with a short way for the f32 scalars of which inner loops mostly consist.
func OfTwoFloats(compute func(a, b float64) float64) opspec.Evaluator {
	general := Elementwise(Floats(compute))
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		if op.Result(0).Type() != ir.F32 {
			return general, nil
		}
		return func(c *opspec.Call) error {
			c.Out[0].Bits = math.Float64bits(float64(float32(compute(c.In[0].Float(), c.In[1].Float()))))
			return nil
		}, nil
	})
}

func eachElement(c *opspec.Call, t Types, compute ScalarFunc) error {
	var shape []int64
	for i, value := range slices.Backward(c.In) {
		operand, isTensor := value.Object.(*tensor.Tensor)
		if isTensor && i < len(c.In)-1 && !slices.Equal(shape, operand.Shape) {
			return fmt.Errorf("has a shape mismatch: %v against %v", operand.Shape, shape)
		}
		if isTensor {
			shape = operand.Shape
		}
	}
	results := make([]*tensor.Tensor, len(c.Out))
	for i := range results {
		elem := c.Op.Result(i).Type().Elem()
		if !tensor.Holds(elem) {
			return tensor.Unsupported(fmt.Sprintf("has no kernel for elements of type %s", elem))
		}
		results[i] = tensor.Zeros(elem, shape...)
		c.Out[i] = Value{Object: results[i]}
	}
	in, out := slices.Clone(c.In), make([]Value, len(c.Out))
	for at := range ir.Product(shape) {
		for i, value := range c.In {
			if operand, isTensor := value.Object.(*tensor.Tensor); isTensor {
				in[i] = ElementOf(operand, at)
			}
		}
		if err := compute(c.Op, t, in, out); err != nil {
			return err
		}
		for i, result := range results {
			SetElement(result, at, out[i])
		}
	}
	return nil
}
