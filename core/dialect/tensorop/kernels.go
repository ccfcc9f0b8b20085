package tensorop

import (
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Unary is the kernel of a function of an op's only operand.
func Unary(f tensor.Unary) Kernel {
	return func(c *Call) *tensor.Tensor { return c.Apply(f, c.Only()) }
}

// OnFloats is Unary for a function of floats.
func OnFloats(f func(float64) float64) Kernel { return Unary(tensor.Unary{Float: f}) }

// OnBoth is the kernel of an op that hands its two operands to a method of Math.
func OnBoth(f func(m *tensor.Math, a, b *tensor.Tensor) *tensor.Tensor) Kernel {
	return func(c *Call) *tensor.Tensor { return f(c.Math, c.Operands[0], c.Operands[1]) }
}

// Binary is the kernel of a function of an op's two operands, which broadcast.
func Binary(f tensor.Binary) Kernel {
	return func(c *Call) *tensor.Tensor { return c.Combine(f, c.Operands[0], c.Operands[1]) }
}

// Comparison is the kernel that tells where an op's two operands are in a relation.
func Comparison(relation tensor.Relation) Kernel {
	return func(c *Call) *tensor.Tensor { return c.Compare(relation, c.Operands[0], c.Operands[1]) }
}

// Shift is Binary for a shift whose count is kept within the width of the type.
func Shift(f tensor.Binary) Kernel {
	return OnBoth(func(m *tensor.Math, x, count *tensor.Tensor) *tensor.Tensor {
		least, most := m.Zeros(count.Elem), tensor.Scalar(count.Elem, count.Elem.Width()-1)
		return m.Combine(f, x, m.Clamp(count, least, most))
	})
}

// Constant is the kernel of an op whose result is its attribute value.
func Constant(c *Call) *tensor.Tensor {
	value := c.Attr("value")
	if value.Kind() == ir.OpaqueAttr {
		tensor.Fail(tensor.ErrElided)
	}
	c.Reserve(value.Type().Shape()...)
	result := tensor.FromAttr(value)
	if result == nil {
		tensor.Unsupportedf("has no kernel for constants of type %s", value.Type())
	}
	return result
}

// Expressed gives real numbers an element type, if that is quantized.
func (c *Call) Expressed(x *tensor.Tensor, elem *ir.Type) *tensor.Tensor {
	switch {
	case !tensor.IsQuantized(elem):
		return x
	case c.Unrounded:
		// Passes drop a relu that a type's range implies, so the range still has to hold.
		return tensor.Confine(x, elem)
	}
	return tensor.Quantize(x, elem)
}

// Stored builds a quantized result from each element's steps from zero, within its type's range and a real one.
func (c *Call) Stored(shape []int64, low, high float64, steps func(i int64) int64) *tensor.Tensor {
	result := c.Zeros(c.Elem(0), shape...)
	zero := result.Elem.Quant().ZeroPoints[0]
	least, most := c.StoredRange(low, high)
	for i := range result.Len() {
		result.SetWord(i, uint64(min(max(steps(i)+zero, least), most)))
	}
	return result
}

// StoredRange returns the integers that stand for the ends of a real range in the quantized result.
func (c *Call) StoredRange(low, high float64) (least, most int64) {
	bounds := tensor.Quantize(tensor.Of(ir.F64, []int64{2}, low, high), c.Elem(0))
	return bounds.Int(0), bounds.Int(1)
}

// Scale returns that of a type which must have one for all elements.
func Scale(t *ir.Type) float64 {
	if !tensor.IsPerTensor(t) {
		tensor.Failf("needs one scale for all elements, but got %s", t)
	}
	return t.Quant().Scales[0]
}

// Requantized converts x to the scale of the result in integers, and keeps it within a real range.
func (c *Call) Requantized(x *tensor.Tensor, low, high float64) *tensor.Tensor {
	rescale := c.Rescale("result", Scale(x.Elem)/Scale(c.Elem(0)))
	return c.Stored(x.Shape, low, high, func(i int64) int64 { return rescale.Times(x.Steps(i)) })
}

// Quantize is the kernel of a cast to a quantized type.
func Quantize(c *Call) *tensor.Tensor {
	x := c.Only()
	if tensor.IsPerTensor(x.Elem) && tensor.IsPerTensor(c.Elem(0)) && !c.Unrounded {
		return c.Requantized(x, math.Inf(-1), math.Inf(1))
	}
	return c.Expressed(x.Real(), c.Elem(0))
}

// Dequantize is the kernel of a cast to real numbers. It reads the op's first operand.
func Dequantize(c *Call) *tensor.Tensor { return c.Cast(c.Operands[0].Real(), c.Elem(0)) }
