package ir

import (
	"slices"
	"strconv"
	"strings"
)

// Dynamic is the size of a dimension that is not known.
const Dynamic int64 = -1

// Tensor returns a ranked tensor type; without dimensions it is a scalar.
func Tensor(elem *Type, shape ...int64) *Type { return EncodedTensor(elem, shape, nil) }

// EncodedTensor returns a ranked tensor type with an encoding, which may be nil.
func EncodedTensor(elem *Type, shape []int64, encoding *Attr) *Type {
	return shapedType(Type{kind: TensorKind, elem: elem, shape: shape, encoding: encoding})
}

// Unranked returns tensor<*xelem>.
func Unranked(elem *Type) *Type {
	return shapedType(Type{kind: TensorKind, elem: elem, unranked: true})
}

// Vector returns a vector type.
func Vector(elem *Type, shape ...int64) *Type { return ScalableVector(elem, shape, nil) }

// ScalableVector returns a vector type of which some dimensions may be written [4].
func ScalableVector(elem *Type, shape []int64, scalable []bool) *Type {
	if !slices.Contains(scalable, true) {
		scalable = nil
	}
	return shapedType(Type{kind: VectorKind, elem: elem, shape: shape, scalable: scalable})
}

var containers = [...]string{TensorKind: "tensor<", VectorKind: "vector<", MemRefKind: "memref<"}

func shapedType(t Type) *Type {
	var buffer [96]byte
	text := append(buffer[:0], containers[t.kind]...)
	if t.unranked {
		text = append(text, "*x"...)
	}
	for axis, size := range t.shape {
		switch {
		case size == Dynamic:
			text = append(text, "?x"...)
		case t.scalable != nil && t.scalable[axis]:
			text = append(strconv.AppendInt(append(text, '['), size, 10), "]x"...)
		default:
			text = append(strconv.AppendInt(text, size, 10), 'x')
		}
	}
	text = append(text, t.elem.text...)
	if t.encoding != nil {
		text = append(append(text, ", "...), t.encoding.String()...)
	}
	if t.space != nil {
		text = append(append(text, ", "...), strings.TrimSuffix(t.space.String(), " : i64")...)
	}
	return internType(append(text, '>'), func() Type {
		return Type{
			kind: t.kind, elem: t.elem, unranked: t.unranked, encoding: t.encoding, space: t.space,
			shape: slices.Clip(slices.Clone(t.shape)), scalable: slices.Clone(t.scalable),
		}
	})
}

// IsTensor reports whether t is a tensor type, ranked or not.
func (t *Type) IsTensor() bool { return t.Kind() == TensorKind }

// IsVector reports whether t is a vector type.
func (t *Type) IsVector() bool { return t.Kind() == VectorKind }

// IsShaped reports whether t is a tensor, a vector or a memref.
func (t *Type) IsShaped() bool { return t.IsTensor() || t.IsVector() || t.IsMemRef() }

// HasRank reports whether t is shaped and its rank is known.
func (t *Type) HasRank() bool { return t.IsShaped() && !t.unranked }

// Rank returns the number of dimensions, or -1 if t has no rank.
func (t *Type) Rank() int {
	if !t.HasRank() {
		return -1
	}
	return len(t.shape)
}

// Shape returns the dimensions. The caller must not change them.
func (t *Type) Shape() []int64 { return t.orNone().shape }

// Dim returns one dimension; a negative index counts from the end. It is Dynamic if t has no such dimension.
func (t *Type) Dim(i int) int64 {
	shape := t.Shape()
	if i < 0 {
		i += len(shape)
	}
	if i < 0 || i >= len(shape) {
		return Dynamic
	}
	return shape[i]
}

// IsStatic reports whether the rank and every dimension are known.
func (t *Type) IsStatic() bool { return t.HasRank() && !slices.Contains(t.shape, Dynamic) }

// NumElements returns the product of a static shape, and Dynamic otherwise.
func (t *Type) NumElements() int64 {
	if !t.IsStatic() {
		return Dynamic
	}
	count := int64(1)
	for _, size := range t.shape {
		count *= size
	}
	return count
}

// Elem returns the element type of a shaped type, and any other type itself.
func (t *Type) Elem() *Type {
	if t.IsShaped() {
		return t.elem
	}
	return t
}

// WithElem returns t with another element type; for a type without a shape, that is elem.
func (t *Type) WithElem(elem *Type) *Type {
	if !t.IsShaped() {
		return elem
	}
	changed := *t
	changed.elem = elem
	return shapedType(changed)
}

// WithShape returns a ranked tensor of t's element type.
func (t *Type) WithShape(shape ...int64) *Type { return Tensor(t.Elem(), shape...) }

// Encoding returns a tensor's encoding, or nil.
func (t *Type) Encoding() *Attr {
	if !t.IsTensor() {
		return nil
	}
	return t.encoding
}

// Scalable tells for each dimension of a vector whether it is scalable. It is nil if none is.
func (t *Type) Scalable() []bool { return t.orNone().scalable }

// CompatibleShapes reports whether a and b could have the same shape once every dimension is known.
func CompatibleShapes(a, b *Type) bool {
	if a.IsShaped() != b.IsShaped() {
		return false
	}
	if !a.HasRank() || !b.HasRank() {
		return true
	}
	return slices.EqualFunc(a.shape, b.shape, func(x, y int64) bool { return x == y || x == Dynamic || y == Dynamic })
}

// BroadcastShapes returns the shape to which a and b broadcast, if there is one.
func BroadcastShapes(a, b []int64) ([]int64, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape := slices.Clone(a)
	for i, y := range b {
		switch x := &shape[len(a)-len(b)+i]; {
		case *x == y || y == 1:
		case *x == 1 || *x == Dynamic && y != 0:
			*x = y
		case *x != Dynamic && y != Dynamic:
			return nil, false
		}
	}
	return shape, true
}

// Product multiplies sizes, such as those of a static shape.
func Product(sizes []int64) int64 {
	total := int64(1)
	for _, size := range sizes {
		total *= size
	}
	return total
}
