package ir

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// ByteWidth returns the bytes that one element of this scalar type takes in a dense attribute.
func (t *Type) ByteWidth() int {
	if t.Kind() == ComplexKind {
		return 2 * t.elem.ByteWidth()
	}
	return (t.Width() + 7) / 8
}

// DenseRaw returns dense elements of a static shaped type from their little-endian bytes: either those of every
// element, or of one for a splat. An i1 takes a byte.
func DenseRaw(t *Type, raw string) *Attr { return dense(t, raw, strings.Clone) }

// DenseOwning is DenseRaw for bytes that the caller gives up, which spares a copy of large ones.
func DenseOwning(t *Type, raw []byte) *Attr {
	return dense(t, unsafe.String(unsafe.SliceData(raw), len(raw)), func(owned string) string { return owned })
}

func dense(t *Type, raw string, keep func(string) string) *Attr {
	width := t.Elem().ByteWidth()
	if len(raw) > width && raw[width:] == raw[:len(raw)-width] {
		raw = raw[:width]
	}
	if len(raw) <= largeBytes {
		return leafAttr(attrKey{kind: DenseAttr, typ: t, str: raw})
	}
	a := internWeights(t, xxhash.Sum64String(raw))
	if a.weights.held.Load() == nil {
		a.weights.held.Store(new(keep(raw)))
	}
	return a
}

// The bits of a dense attribute.
const (
	// bytePerBool marks i1 elements that print a byte for each and not a bit.
	bytePerBool = 1
	// isWeights says that its string is a digest, and its weights have the bytes.
	isWeights = 2
)

// DenseBoolBytes is DenseRaw for i1 elements that are written with a byte for each, as newer MLIR does. They print so.
func DenseBoolBytes(t *Type, raw string) *Attr {
	if len(raw) <= hexThreshold || raw[1:] == raw[:len(raw)-1] {
		return DenseRaw(t, raw)
	}
	return leafAttr(attrKey{kind: DenseAttr, typ: t, str: raw, bits: bytePerBool})
}

// AppendElement appends the bits of one number of scalar type t in the form that DenseRaw takes.
func AppendElement(raw []byte, t *Type, bits uint64) []byte {
	bits = truncate(t, bits)
	for range t.ByteWidth() {
		raw = append(raw, byte(bits))
		bits >>= 8
	}
	return raw
}

func encode[N int | int32 | int64 | float32 | float64](elem *Type, values []N) string {
	elem = elem.Part()
	raw := make([]byte, 0, len(values)*elem.ByteWidth())
	for _, value := range values {
		if elem.IsFloat() {
			raw = AppendElement(raw, elem, elem.FloatToBits(float64(value)))
		} else {
			raw = AppendElement(raw, elem, uint64(int64(value)))
		}
	}
	return string(raw)
}

// Dense returns dense elements of type t from one value for each element, or from one value for all. The values are
// converted to the element type; a complex element takes two.
func Dense[N int | int32 | int64 | float32 | float64](t *Type, values ...N) *Attr {
	return DenseRaw(t, encode(t.Elem(), values))
}

// DenseVector returns dense elements of type tensor<len(values) x elem>.
func DenseVector[N int | int32 | int64 | float32 | float64](elem *Type, values ...N) *Attr {
	return Dense(Tensor(elem, int64(len(values))), values...)
}

// DenseStrings returns dense elements from one string for each element, or from one for all.
func DenseStrings(t *Type, values ...string) *Attr {
	if t.NumElements() == 0 {
		values = nil
	} else if len(values) > 1 && slices.Equal(values[1:], values[:len(values)-1]) {
		values = values[:1]
	}
	return internAttr(attrKey{kind: DenseStringsAttr, typ: t}, Map(values, String), nil)
}

// DenseArray returns array<elem: values...>.
func DenseArray[N int | int32 | int64 | float32 | float64](elem *Type, values ...N) *Attr {
	return DenseArrayRaw(elem, encode(elem, values))
}

// DenseArrayRaw returns array<elem: ...> from the bytes of every element.
func DenseArrayRaw(elem *Type, raw string) *Attr {
	return leafAttr(attrKey{kind: DenseArrayAttr, typ: Tensor(elem, int64(len(raw)/max(1, elem.ByteWidth()))), str: raw})
}

func (a *Attr) holdsBytes() bool { return a.Kind() == DenseAttr || a.Kind() == DenseArrayAttr }

// Raw returns the bytes of dense numbers; a splat has those of one element.
func (a *Attr) Raw() string {
	if !a.holdsBytes() {
		return ""
	}
	if a.weights != nil {
		return a.weights.load()
	}
	return a.str
}

// IsSplat reports whether a is dense, and has elements that are all the same.
func (a *Attr) IsSplat() bool {
	if a.Kind() == DenseAttr {
		return a.weights == nil && len(a.str) == a.typ.Elem().ByteWidth()
	}
	return a.Kind() == DenseStringsAttr && len(a.elems) == 1
}

// Len returns the number of elements of an array or a dense attribute.
func (a *Attr) Len() int {
	if a.holdsBytes() || a.Kind() == DenseStringsAttr {
		return int(a.typ.NumElements())
	}
	return len(a.Elems())
}

// Reshaped returns the same dense elements with another type, of the same size unless a is a splat.
func (a *Attr) Reshaped(t *Type) *Attr {
	if a.kind == DenseStringsAttr {
		return DenseStrings(t, Map(a.elems, (*Attr).Str)...)
	}
	if t.NumElements() == 0 {
		return DenseRaw(t, "")
	}
	if t == a.typ {
		return a
	}
	if a.bits == bytePerBool {
		return DenseBoolBytes(t, a.str)
	}
	return DenseRaw(t, a.Raw())
}

// bitsAt returns number i; the halves of a complex element count as two.
func (a *Attr) bitsAt(i int) uint64 {
	part := a.typ.Elem().Part()
	width := part.ByteWidth()
	raw := a.Raw()
	at := i * width % len(raw)
	var bits uint64
	for k := width - 1; k >= 0; k-- {
		bits = bits<<8 | uint64(raw[at+k])
	}
	return truncate(part, bits)
}

// IntAt returns element i of an array or of dense numbers.
func (a *Attr) IntAt(i int) int64 {
	if !a.holdsBytes() {
		return a.At(i).Int()
	}
	part := a.typ.Elem().Part()
	if part.IsFloat() {
		return int64(part.FloatFromBits(a.bitsAt(i)))
	}
	return intFromBits(part, a.bitsAt(i))
}

// FloatAt returns element i of an array or of dense numbers. The halves of a complex element count as two.
func (a *Attr) FloatAt(i int) float64 {
	if !a.holdsBytes() {
		return a.At(i).Float()
	}
	if part := a.typ.Elem().Part(); part.IsFloat() {
		return part.FloatFromBits(a.bitsAt(i))
	}
	return float64(a.IntAt(i))
}

// At returns element i of an array or a dense attribute, or nil if there is none.
func (a *Attr) At(i int) *Attr {
	switch {
	case i < 0 || i >= a.Len():
		return nil
	case a.holdsBytes():
		return Scalar(a.typ.Elem().Part(), a.bitsAt(i))
	}
	return a.elems[i%len(a.elems)]
}

func expand[T any](a *Attr, at func(int) T) []T {
	if a.Len() == 0 {
		return nil
	}
	values := make([]T, a.Len())
	for i := range values {
		values[i] = at(i)
	}
	return values
}

// Ints returns every element of an array or of dense numbers. It expands a splat, so mind Len.
func (a *Attr) Ints() []int64 { return expand(a, a.IntAt) }

// Floats is like Ints.
func (a *Attr) Floats() []float64 { return expand(a, a.FloatAt) }

// Strings returns every element of an array of strings or symbols, or of dense strings.
func (a *Attr) Strings() []string { return expand(a, func(i int) string { return a.At(i).Str() }) }
