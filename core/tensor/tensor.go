package tensor

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Tensor is a value of a running program. Tensors share their elements, so only whoever made one with Zeros or Clone
// may change it. With just Elem and Shape set, it stands for a tensor whose elements are not known.
type Tensor struct {
	Elem  *ir.Type
	Shape []int64

	// bytes holds numbers in row-major order, in the form that storage names.
	bytes   []byte
	storage storage
	// isCheap says that making the bytes took about as long as copying them.
	isCheap bool
	// loan is set if a Recycler has lent the bytes.
	loan     *loan
	identity identity

	// Strings holds the elements of a tensor of text.
	Strings []string
	// Variable is what a handle refers to.
	Variable *Variable
	// List is what a list holds.
	List *List
	// Parts are what a tuple holds.
	Parts []*Tensor
	// Formatted are the tensors that a string spells out.
	Formatted []*Tensor
}

// Variable is the storage behind a handle. Its Value is nil until it is first assigned.
type Variable struct{ Value *Tensor }

// List is a list of tensors. An item that was never set is nil.
type List struct {
	Items []*Tensor
	// ItemShape may have dynamic dimensions, and is nil if not even the rank is known.
	ItemShape []int64
}

// Holds reports whether tensors can have elements of this type.
func Holds(elem *ir.Type) bool { return storageOf(elem) != nothing }

// IsText reports whether elem is some dialect's type of strings.
func IsText(elem *ir.Type) bool { return strings.HasSuffix(elem.Name(), ".string") }

// IsInteger reports whether elem is an integer type or index.
func IsInteger(elem *ir.Type) bool { return elem.IsInt() || elem == ir.Index }

// Zeros returns a tensor of zeros or empty strings. The element type must be one that Holds.
func Zeros(elem *ir.Type, shape ...int64) *Tensor {
	t := &Tensor{Elem: elem, Shape: shape, storage: storageOf(elem)}
	if t.storage == text {
		t.Strings = make([]string, t.Len())
	} else {
		t.bytes = allocate(t.Len() * t.storage.size())
	}
	return t
}

// Number is a Go type from which elements are made.
type Number interface{ int | int64 | float64 }

// Of returns a tensor of these numbers, rounded or wrapped to the element type. Those of a quantized type are its
// stored integers.
func Of[N Number](elem *ir.Type, shape []int64, values ...N) *Tensor {
	t := Zeros(elem, shape...)
	if elem.IsFloat() {
		t.storeFloats(0, converted[float64](values))
	} else {
		t.storeInts(0, converted[int64](values))
	}
	return t
}

// Scalar returns a tensor of rank 0.
func Scalar[N Number](elem *ir.Type, value N) *Tensor { return Of(elem, nil, value) }

// Vector returns a tensor of rank 1.
func Vector(elem *ir.Type, values ...int64) *Tensor {
	return Of(elem, []int64{int64(len(values))}, values...)
}

// Bool returns a scalar of type i1.
func Bool(b bool) *Tensor { return Scalar(ir.I1, truth(b)) }

// OfStrings returns a tensor of text.
func OfStrings(elem *ir.Type, shape []int64, values ...string) *Tensor {
	return &Tensor{Elem: elem, Shape: shape, storage: text, Strings: values}
}

// Content returns the value of the variable that t refers to, or else t.
func (t *Tensor) Content() *Tensor {
	if t.Variable != nil && t.Variable.Value != nil {
		return t.Variable.Value
	}
	return t
}

// Type returns the static type of t.
func (t *Tensor) Type() *ir.Type {
	if t.IsTuple() {
		return t.Elem
	}
	return ir.Tensor(t.Elem, t.Shape...)
}

// Rank returns the number of dimensions.
func (t *Tensor) Rank() int64 { return int64(len(t.Shape)) }

// Dim returns the size of a dimension. A negative axis counts from the end.
func (t *Tensor) Dim(axis int64) int64 { return t.Shape[Axis(axis, t.Rank())] }

// Len returns the number of elements.
func (t *Tensor) Len() int64 { return ir.Product(t.Shape) }

// Stored returns the number of elements that t keeps in memory.
func (t *Tensor) Stored() int64 { return int64(len(t.bytes))/t.storage.size() + int64(len(t.Strings)) }

// HasNumbers reports whether t keeps at least one number.
func (t *Tensor) HasNumbers() bool { return len(t.bytes) > 0 }

// At returns element i of a tensor of numbers. For a quantized one, that is the real number.
func (t *Tensor) At(i int64) float64 {
	if t.storage == floats32 {
		return float64(elements[float32](t)[i])
	}
	if IsQuantized(t.Elem) {
		return t.Elem.Quant().Scales[t.channel(i)] * float64(t.Steps(i))
	}
	var one [1]float64
	t.loadFloats(i, one[:])
	return one[0]
}

// Int returns element i of a tensor of integers. A ui64 gives its bits, and a quantized type its stored integer.
func (t *Tensor) Int(i int64) int64 {
	var one [1]int64
	t.loadInts(i, one[:])
	return one[0]
}

// Floats returns a copy of the elements, or nil if they are not floats.
func (t *Tensor) Floats() []float64 {
	if !t.storage.isFloat() {
		return nil
	}
	values := make([]float64, t.Stored())
	t.loadFloats(0, values)
	return values
}

// Ints returns a copy of the elements as Int gives them, or nil if they are not stored as integers.
func (t *Tensor) Ints() []int64 {
	if !t.storage.isInt() {
		return nil
	}
	values := make([]int64, t.Stored())
	t.loadInts(0, values)
	return values
}

// HasFloat reports whether t has floats, of which one passes a test.
func (t *Tensor) HasFloat(test func(float64) bool) bool {
	if !t.storage.isFloat() {
		return false
	}
	for i := range t.Stored() {
		if test(t.At(i)) {
			return true
		}
	}
	return false
}

// SetFloat changes element i of a tensor of floats.
func (t *Tensor) SetFloat(i int64, value float64) { t.storeFloats(i, []float64{value}) }

// SetInt changes element i of a tensor of integers.
func (t *Tensor) SetInt(i, value int64) { t.storeInts(i, []int64{value}) }

// Clone returns a tensor with its own copy of the elements.
func (t *Tensor) Clone() *Tensor {
	result := *t
	result.bytes, result.loan, result.identity = allocate(int64(len(t.bytes))), nil, identity{}
	copy(result.bytes, t.bytes)
	result.Strings = slices.Clone(t.Strings)
	return &result
}

// WithShape returns the same elements in another shape, which must have as many.
func (t *Tensor) WithShape(shape ...int64) *Tensor {
	result := *t
	result.Shape = shape
	return &result
}

// Span returns count elements of t, from an offset on, as a vector that shares them.
func (t *Tensor) Span(offset, count int64) *Tensor {
	part := t.WithShape(count)
	if t.storage == text {
		part.Strings = t.Strings[offset : offset+count : offset+count]
		return part
	}
	size := t.storage.size()
	part.bytes = t.bytes[offset*size : (offset+count)*size : (offset+count)*size]
	return part
}

// CopySpan copies count elements of another tensor, from an offset on, into t.
func (t *Tensor) CopySpan(at int64, from *Tensor, offset, count int64) {
	NeedElem(from, t.Elem)
	if t.storage == text {
		copy(t.Strings[at:at+count], from.Strings[offset:offset+count])
		return
	}
	size := t.storage.size()
	copy(t.bytes[at*size:(at+count)*size], from.bytes[offset*size:(offset+count)*size])
}

// IsTrue tells which way a branch on t goes: one element is true unless it is zero or "", and any other tensor unless
// it is empty.
func (t *Tensor) IsTrue() bool {
	switch {
	case t.Stored() != 1:
		return t.Len() > 0
	case t.storage == text:
		return t.Strings[0] != ""
	}
	return t.At(0) != 0
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
