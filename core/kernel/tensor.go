// Package kernel holds tensors and the numeric kernels of the tf and tfl dialects. Constant folding and the simulator share it.
//
// Every float is held as a float64 and every integer, bool or quantized number as an int64. A kernel computes at that width, and Run
// rounds or wraps its results to their element type, so one kernel serves all types.
package kernel

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Tensor is a value of a running program. It never changes once a kernel has returned it, so tensors share elements.
type Tensor struct {
	Elem  *ir.Type
	Shape []int64
	// One of these holds the elements, in row-major order.
	Floats  []float64
	Ints    []int64
	Strings []string
	// Variable is what a resource handle refers to.
	Variable *Variable
	// List is what a variant holds.
	List *List
	// Formatted are the tensors that a string spells out.
	Formatted []*Tensor
}

// Variable is the storage behind a resource handle. Its Value is nil until it is first assigned.
type Variable struct{ Value *Tensor }

// List is a list of tensors. An item that was never set is nil.
type List struct {
	Items []*Tensor
	// ItemShape may have dynamic dimensions, and is nil if not even the rank is known.
	ItemShape []int64
}

var (
	stringType   = ir.DialectType("tf_type.string")
	resourceType = ir.DialectType("tf_type.resource")
	variantType  = ir.DialectType("tf_type.variant")
)

// Holds reports whether tensors can have elements of this type.
func Holds(elem *ir.Type) bool {
	return elem == stringType || isQuantized(elem) || (elem.IsFloat() || elem.IsInt()) && elem.HasValues()
}

// Zeros returns a tensor of zeros or empty strings. The element type must be one that Holds.
func Zeros(elem *ir.Type, shape ...int64) *Tensor {
	t := &Tensor{Elem: elem, Shape: shape}
	switch {
	case elem.IsFloat():
		t.Floats = make([]float64, t.Len())
	case elem == stringType:
		t.Strings = make([]string, t.Len())
	default:
		t.Ints = make([]int64, t.Len())
	}
	return t
}

// Of returns a tensor of these numbers, converted to the element type.
func Of[N int | int64 | float64](elem *ir.Type, shape []int64, values ...N) *Tensor {
	t := Zeros(elem, shape...)
	for i, value := range values {
		if elem.IsFloat() {
			t.Floats[i] = float64(value)
		} else {
			t.Ints[i] = int64(value)
		}
	}
	return t.narrow()
}

// Handle returns a resource handle to a variable.
func Handle(v *Variable) *Tensor { return &Tensor{Elem: resourceType, Variable: v} }

// Content returns the value of the variable that t refers to, or else t.
func (t *Tensor) Content() *Tensor {
	if t.Variable != nil && t.Variable.Value != nil {
		return t.Variable.Value
	}
	return t
}

// FromAttr returns the elements of a dense attribute, or nil if it is of another kind or type. It expands a splat.
func FromAttr(a *ir.Attr) *Tensor {
	t := &Tensor{Elem: a.Type().Elem(), Shape: a.Type().Shape()}
	switch {
	case a.Kind() != ir.DenseAttr && a.Kind() != ir.DenseStringsAttr || !Holds(t.Elem):
		return nil
	case t.Elem == stringType:
		t.Strings = a.Strings()
	case t.Elem.IsFloat():
		t.Floats = a.Floats()
	default:
		t.Ints = a.Ints()
	}
	return t.narrow()
}

// Attr returns t as a dense attribute, or nil if it is a handle, a list or quantized.
func (t *Tensor) Attr() *ir.Attr {
	switch {
	case !Holds(t.Elem) || isQuantized(t.Elem):
		return nil
	case t.Elem == stringType:
		return ir.DenseStrings(t.Type(), t.Strings...)
	case t.Elem.IsFloat():
		return ir.Dense(t.Type(), t.Floats...)
	}
	return ir.Dense(t.Type(), t.Ints...)
}

// Type returns the static type of t.
func (t *Tensor) Type() *ir.Type { return ir.Tensor(t.Elem, t.Shape...) }

// Len returns the number of elements.
func (t *Tensor) Len() int64 { return ir.Product(t.Shape) }

// Stored returns the number of elements that t keeps in memory. It is 0 for a tensor of which only the shape is known.
func (t *Tensor) Stored() int64 { return int64(len(t.Floats) + len(t.Ints) + len(t.Strings)) }

// At returns element i of a tensor of numbers. For a quantized one, that is the real number.
func (t *Tensor) At(i int64) float64 {
	switch {
	case t.Elem.IsFloat():
		return t.Floats[i]
	case isQuantized(t.Elem):
		return t.Elem.Quant().Scales[t.channel(i)] * float64(t.steps(i))
	case t.Elem == ir.UI64:
		return float64(uint64(t.Ints[i]))
	}
	return float64(t.Ints[i])
}

func (t *Tensor) rank() int64 { return int64(len(t.Shape)) }

// reshaped returns the same elements in another shape.
func (t *Tensor) reshaped(shape ...int64) *Tensor {
	result := *t
	result.Shape = shape
	return &result
}

func (t *Tensor) clone() *Tensor {
	result := *t
	result.Floats, result.Ints, result.Strings = slices.Clone(t.Floats), slices.Clone(t.Ints), slices.Clone(t.Strings)
	return &result
}

// narrow rounds or wraps the elements to their type, in place. Elements that fit already stay as they are.
func (t *Tensor) narrow() *Tensor {
	switch shift := 64 - t.Elem.Width(); {
	case shift == 0 || isQuantized(t.Elem):
	case t.Elem == ir.F32:
		for i, x := range t.Floats {
			t.Floats[i] = float64(float32(x))
		}
	case t.Elem == ir.BF16:
		for i, x := range t.Floats {
			t.Floats[i] = roundBF16(x)
		}
	case t.Elem.IsFloat():
		for i, x := range t.Floats {
			t.Floats[i] = t.Elem.FloatFromBits(t.Elem.FloatToBits(x))
		}
	case t.Elem == ir.I1 || t.Elem.IsUnsigned():
		for i, x := range t.Ints {
			t.Ints[i] = int64(uint64(x) << shift >> shift)
		}
	default:
		for i, x := range t.Ints {
			t.Ints[i] = x << shift >> shift
		}
	}
	return t
}

// roundBF16 keeps the upper half of a float32, with ties to even.
func roundBF16(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	bits := math.Float32bits(float32(x))
	return float64(math.Float32frombits((bits + 0x7fff + bits>>16&1) &^ 0xffff))
}
