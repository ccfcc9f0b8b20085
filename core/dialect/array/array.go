// Package array has what the ops share that reach the elements of tensors, vectors and memrefs one by one. Its
// functions fail as those of package tensor do, so they are for use inside [Eval] and [Do].
package array

import (
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Array is a tensor, a vector or a memref of a running program.
type Array struct {
	Shape []int64

	machine opspec.Machine
	// One of these two is nil.
	tensor *tensor.Tensor
	buffer *interp.Buffer
}

// Of returns the array that a value is. Only a memref may be changed through it.
func Of(c *opspec.Call, v opspec.Value) Array {
	if buffer, isBuffer := v.Object.(*interp.Buffer); isBuffer {
		return Array{Shape: buffer.Sizes, machine: c.Machine, buffer: buffer}
	}
	t := Tensor(v)
	return Array{Shape: t.Shape, tensor: t}
}

// Destination returns the array that an op writes when it is given this one: a memref itself, or a copy of a tensor.
func Destination(c *opspec.Call, v opspec.Value) Array {
	a := Of(c, v)
	if a.tensor != nil {
		a.tensor = a.tensor.Clone()
	}
	return a
}

// Buffer returns the memref that the array is, or nil.
func (a Array) Buffer() *interp.Buffer { return a.buffer }

// MayOverlap reports whether two arrays are views of the same memory.
func (a Array) MayOverlap(other Array) bool {
	return a.buffer != nil && other.buffer != nil && a.buffer.Memory == other.buffer.Memory
}

// Position returns the place of an element in the row-major order of a shape.
func Position(shape, point []int64) (at int64) {
	for axis, size := range shape {
		index := point[axis]
		if index < 0 || index >= size {
			tensor.Failf("is out of bounds: index %d in dimension %d, of size %d", index, axis, size)
		}
		at = at*size + index
	}
	return at
}

// Load returns an element.
func (a Array) Load(point []int64) opspec.Value {
	if a.buffer != nil {
		return tensor.Must(a.buffer.Load(a.machine, point))
	}
	return interp.ElementOf(a.tensor, Position(a.Shape, point))
}

// Store changes an element.
func (a Array) Store(point []int64, v opspec.Value) {
	if a.buffer != nil {
		Need(a.buffer.Store(point, v))
		return
	}
	interp.SetElement(a.tensor, Position(a.Shape, point), v)
}

// Contents returns all elements. For a memref they are a copy.
func (a Array) Contents() *tensor.Tensor {
	if a.buffer != nil {
		return tensor.Must(a.buffer.Contents(a.machine))
	}
	return a.tensor
}

// Fill changes all elements.
func (a Array) Fill(from *tensor.Tensor) {
	if a.buffer != nil {
		Need(a.buffer.Fill(from))
	} else if from != a.tensor {
		a.tensor.CopySpan(0, tensor.NeedShape(tensor.NeedElem(from, a.tensor.Elem), a.Shape...), 0, from.Len())
	}
}

// Value returns a tensor or a vector as the result of an op.
func (a Array) Value() opspec.Value { return Value(a.tensor) }

// Value returns a tensor as the result of an op.
func Value(t *tensor.Tensor) opspec.Value { return opspec.Value{Object: t} }

// Tensor returns the tensor or the vector that a value must be.
func Tensor(v opspec.Value) *tensor.Tensor {
	t, isTensor := v.Object.(*tensor.Tensor)
	if !isTensor || !t.Elem.IsFloat() && !tensor.IsInteger(t.Elem) {
		tensor.Unsupportedf("has no kernel for values that are not made of plain numbers")
	}
	return t
}

// Zeros makes a tensor of plain numbers.
func Zeros(c *opspec.Call, elem *ir.Type, shape ...int64) *tensor.Tensor {
	if !interp.IsScalar(elem) {
		tensor.Unsupportedf("has no kernel for elements of type %s", elem)
	}
	return c.Zeros(elem, shape...)
}

// Generate makes a tensor from a function of each element's indexes, which it calls in row-major order.
func Generate(c *opspec.Call, elem *ir.Type, shape []int64, element func(point []int64) opspec.Value) *tensor.Tensor {
	result := Zeros(c, elem, shape...)
	for at, point := range Points(c, shape) {
		interp.SetElement(result, at, element(point))
	}
	return result
}

// Splat makes a tensor whose elements are all the same.
func Splat(c *opspec.Call, elem *ir.Type, shape []int64, v opspec.Value) *tensor.Tensor {
	one := Zeros(c, elem)
	interp.SetElement(one, 0, v)
	return c.Broadcast(one, shape)
}

// Listing makes a tensor of some scalars.
func Listing(c *opspec.Call, t *ir.Type, elements []opspec.Value) *tensor.Tensor {
	result := Zeros(c, t.Elem(), t.Shape()...)
	for at, element := range elements {
		interp.SetElement(result, int64(at), element)
	}
	return result
}
