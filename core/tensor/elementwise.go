package tensor

import (
	"cmp"
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

// Unary is a function of one number. A form that is missing is not supported, except that Int serves for Uint.
type Unary struct {
	Float func(float64) float64
	Int   func(int64) int64
	Uint  func(uint64) uint64
	// bounds are set if the function only keeps a number between them.
	bounds []float64
}

// Binary is a function of two numbers, in the forms of a Unary.
type Binary struct {
	Float func(a, b float64) float64
	Int   func(a, b int64) int64
	Uint  func(a, b uint64) uint64
	// floats and ints are its vector code, if it has any.
	floats, ints simd.Op
	// picks says that the result is one of the two numbers, so that nothing is rounded.
	picks bool
}

// onInts returns the form for integers of a type, or nil.
func (f Unary) onInts(elem *ir.Type) func(int64) int64 {
	switch {
	case !IsInteger(elem):
		return nil
	case elem.IsUnsigned() && f.Uint != nil:
		return func(x int64) int64 { return int64(f.Uint(uint64(x))) }
	}
	return f.Int
}

func (f Binary) onInts(elem *ir.Type) func(a, b int64) int64 {
	switch {
	case !IsInteger(elem):
		return nil
	case elem.IsUnsigned() && f.Uint != nil:
		return func(a, b int64) int64 { return int64(f.Uint(uint64(a), uint64(b))) }
	}
	return f.Int
}

// chunk is how many elements are widened at a time: few enough to stay in the cache.
const chunk = 64

// Apply computes a function of each element.
func (m *Math) Apply(f Unary, x *Tensor) *Tensor {
	if x.Elem == ir.F32 && f.bounds != nil && x.Len() > chunk {
		return m.Within(x, f.bounds[0], f.bounds[1])
	}
	if x.Elem.IsFloat() && f.Float != nil {
		return m.Map(x, f.Float)
	}
	onInts := f.onInts(x.Elem)
	if onInts == nil {
		noKernel(x.Elem)
	}
	values := x.Ints()
	for i, value := range values {
		values[i] = onInts(value)
	}
	result := m.Zeros(x.Elem, x.Shape...)
	result.storeInts(0, values)
	return result
}

// Map computes a function of each element of a tensor of floats.
func (m *Math) Map(x *Tensor, f func(float64) float64) *Tensor {
	result := m.blank(NeedFloats(x).Elem, x.Shape...)
	var buffer [chunk]float64
	for at, count := int64(0), x.Len(); at < count; at += chunk {
		values := buffer[:min(chunk, count-at)]
		x.loadFloats(at, values)
		for i, value := range values {
			values[i] = f(value)
		}
		m.round(result, at, values)
	}
	return result
}

// Test tells of each element of a tensor of floats whether it passes.
func (m *Math) Test(x *Tensor, passes func(float64) bool) *Tensor {
	result := m.Zeros(ir.I1, NeedFloats(x).Shape...)
	for i := range result.bytes {
		result.bytes[i] = byte(truth(passes(x.At(int64(i)))))
	}
	return result
}

// broadcastBoth returns two tensors of one element type in the shape to which they broadcast.
func (m *Math) broadcastBoth(a, b *Tensor) (_, _ *Tensor) {
	shape := BroadcastShape(a.Shape, NeedElem(b, a.Elem).Shape)
	return m.Broadcast(a, shape), m.Broadcast(b, shape)
}

// Combine computes a function of each pair of elements of two tensors that broadcast.
func (m *Math) Combine(f Binary, a, b *Tensor) *Tensor {
	shape := BroadcastShape(a.Shape, NeedElem(b, a.Elem).Shape)
	if result := m.onVectors(f, a, b, shape); result != nil {
		return result
	}
	result := m.blank(a.Elem, shape...)
	if a.Elem.IsFloat() && f.Float != nil {
		m.combineFloats(f.Float, result, a, b)
	} else if onInts := f.onInts(a.Elem); onInts != nil {
		combineInts(onInts, result, m.Broadcast(a, result.Shape), m.Broadcast(b, result.Shape))
	} else {
		noKernel(a.Elem)
	}
	return result
}

// combineFloats broadcasts as it reads, since copies would cost a model much of its time.
func (m *Math) combineFloats(f func(a, b float64) float64, result, a, b *Tensor) {
	var at int64
	combineRow := func(atA, atB, length, stepA, stepB int64) {
		var left, right [chunk]float64
		for done := int64(0); done < length; done += chunk {
			size := min(chunk, length-done)
			a.loadRow(atA+done*stepA, stepA, left[:size])
			b.loadRow(atB+done*stepB, stepB, right[:size])
			for i := range size {
				left[i] = f(left[i], right[i])
			}
			m.round(result, at+done, left[:size])
		}
		at += length
	}
	count := result.Len()
	isOneRow := func(t *Tensor) bool { return t.Len() == count || t.Len() == 1 }
	if isOneRow(a) && isOneRow(b) {
		combineRow(0, 0, count, truth(a.Len() > 1), truth(b.Len() > 1))
	} else {
		left, right := merged(whole(a).stretched(result.Shape), whole(b).stretched(result.Shape))
		eachRow(left, right, combineRow)
	}
}

// loadRow is loadFloats if step is 1, and repeats one element if it is 0.
func (t *Tensor) loadRow(at, step int64, to []float64) {
	if step == 0 {
		fill(to, t.At(at))
	} else {
		t.loadFloats(at, to)
	}
}

func combineInts(f func(a, b int64) int64, result, a, b *Tensor) {
	var left, right [chunk]int64
	for at, count := int64(0), result.Len(); at < count; at += chunk {
		size := min(chunk, count-at)
		a.loadInts(at, left[:size])
		b.loadInts(at, right[:size])
		for i := range size {
			left[i] = f(left[i], right[i])
		}
		result.storeInts(at, left[:size])
	}
}

// Clamp keeps the elements of x between two tensors that broadcast. Where those cross, low wins.
func (m *Math) Clamp(x, low, high *Tensor) *Tensor {
	return m.Combine(Maximum, m.Combine(Minimum, x, high), low)
}

// Within is Clamp between two numbers in order, of which the higher may be infinite.
func (m *Math) Within(x *Tensor, low, high float64) *Tensor {
	if !math.IsInf(high, 1) {
		x = m.Combine(Minimum, x, Nearest(x.Elem, high))
	}
	return m.Combine(Maximum, x, Nearest(x.Elem, low))
}

// Relation is a set of the ways in which one element may compare to another.
type Relation uint8

// The relations. Two floats are Unordered if either is NaN.
const (
	Less Relation = 1 << iota
	Equal
	Greater
	Unordered

	NotEqual = Less | Greater | Unordered
)

// Relate tells how element i of a compares to element j of b, which has the same element type.
func Relate(a *Tensor, i int64, b *Tensor, j int64) Relation {
	var order int
	switch {
	case a.storage == text:
		order = cmp.Compare(a.Strings[i], b.Strings[j])
	case a.storage == uints64:
		order = cmp.Compare(uint64(a.Int(i)), uint64(b.Int(j)))
	case a.storage.isInt():
		order = cmp.Compare(a.Int(i), b.Int(j))
	default:
		x, y := a.At(i), b.At(j)
		if math.IsNaN(x) || math.IsNaN(y) {
			return Unordered
		}
		order = cmp.Compare(x, y)
	}
	return Less << (order + 1)
}

// Compare tells of each pair of elements of two tensors that broadcast whether it is in a relation.
func (m *Math) Compare(relation Relation, a, b *Tensor) *Tensor {
	a, b = m.broadcastBoth(a, b)
	result := m.blank(ir.I1, a.Shape...)
	switch a.storage {
	case floats32:
		compareEach(result.bytes, elements[float32](a), elements[float32](b), relation)
	case ints32:
		compareEach(result.bytes, elements[int32](a), elements[int32](b), relation)
	default:
		for i := range result.Len() {
			result.bytes[i] = byte(truth(Relate(a, i, b, i)&relation != 0))
		}
	}
	return result
}

func compareEach[N float32 | int32](holds []byte, a, b []N, relation Relation) {
	for i := range holds {
		x, y := a[i], b[i]
		found := Less*Relation(truth(x < y)) | Equal*Relation(truth(x == y)) | Greater*Relation(truth(x > y))
		holds[i] = byte(truth(cmp.Or(found, Unordered)&relation != 0))
	}
}

// Select takes the elements of a where the condition holds, and those of b elsewhere. All three broadcast.
func (m *Math) Select(condition, a, b *Tensor) *Tensor {
	shape := BroadcastShape(condition.Shape, BroadcastShape(a.Shape, b.Shape))
	a = m.Broadcast(NeedElem(a, b.Elem), shape)
	result := m.copyOf(whole(b).stretched(shape))
	conditions := m.Broadcast(NeedElem(condition, ir.I1), shape).bytes
	if result.storage.size() == 4 {
		chosen, others := elements[uint32](result), elements[uint32](a)
		for i, holds := range conditions {
			chosen[i] ^= (chosen[i] ^ others[i]) & -uint32(truth(holds != 0)) // A branch would be mispredicted half the time.
		}
		return result
	}
	for i, holds := range conditions {
		if holds != 0 {
			result.CopySpan(int64(i), a, int64(i), 1)
		}
	}
	return result
}

// FloorDivide rounds quotients down. That of two floats is first rounded to their type, so in f32, 1 ÷ 0.1 is 10.
func (m *Math) FloorDivide(a, b *Tensor) *Tensor {
	if a.Elem.IsFloat() {
		return m.Apply(Floor, m.Combine(Divide, a, b))
	}
	return m.Combine(Binary{Int: floorDivide, Uint: Divide.Uint}, a, b)
}

// TruncateDivide is FloorDivide, but rounds toward zero.
func (m *Math) TruncateDivide(a, b *Tensor) *Tensor {
	quotient := m.Combine(Divide, a, b)
	if a.Elem.IsFloat() {
		return m.Map(quotient, math.Trunc)
	}
	return quotient
}

// SquaredDifference rounds each difference before it squares it.
func (m *Math) SquaredDifference(a, b *Tensor) *Tensor {
	return m.Apply(Square, m.Combine(Subtract, a, b))
}

// Rsqrt rounds each root before it divides by it.
func (m *Math) Rsqrt(x *Tensor) *Tensor { return m.Apply(Reciprocal, m.Apply(Sqrt, x)) }
