package tensor

import (
	"unsafe"

	"github.com/passlens/passlens/core/ir"
)

// FromAttr returns the elements of a dense attribute, or nil if it is of another kind or type. It expands a splat.
// The tensor must not be changed, since it may share them with the attribute.
func FromAttr(a *ir.Attr) *Tensor {
	elem, shape := a.Type().Elem(), a.Type().Shape()
	switch {
	case a.Kind() == ir.DenseStringsAttr && IsText(elem):
		return OfStrings(elem, shape, a.Strings()...)
	case a.Kind() != ir.DenseAttr || !Holds(elem) || IsText(elem):
		return nil
	}
	raw := a.Raw()
	t := &Tensor{Elem: elem, Shape: shape, storage: storageOf(elem)}
	start, size := unsafe.StringData(raw), t.storage.size()
	isAligned := uintptr(unsafe.Pointer(start))%uintptr(size) == 0
	if a.IsSplat() || !isAligned || !t.fillsStorage() || int64(len(raw)) != t.Len()*size {
		return FromBytes(elem, shape, raw)
	}
	t.bytes = unsafe.Slice(start, len(raw))
	return t
}

// FromBytes reads numbers in the form that ir.DenseRaw takes: the bytes of every element, or those of one for all.
func FromBytes(elem *ir.Type, shape []int64, raw string) *Tensor {
	t := Zeros(elem, shape...)
	filled := 0
	if t.fillsStorage() {
		filled = copy(t.bytes, raw)
	} else {
		filled = t.readNarrow(raw)
	}
	repeatStart(t.bytes, filled)
	return t
}

// readNarrow reads numbers that do not fill their storage, and returns how many bytes of that it has written.
func (t *Tensor) readNarrow(raw string) int {
	width := int64(max(1, t.Elem.ByteWidth()))
	count := min(t.Len(), int64(len(raw))/width)
	for i := range count {
		var bits uint64
		for k := range width {
			bits |= uint64(raw[i*width+k]) << (8 * k)
		}
		if t.storage.isInt() {
			t.SetInt(i, int64(bits))
		} else {
			t.setBits(i, bits)
		}
	}
	return int(count * t.storage.size())
}

// Bytes returns the numbers of t in the form that FromBytes reads.
func (t *Tensor) Bytes() string {
	if t.fillsStorage() {
		return string(t.bytes)
	}
	var raw []byte
	for i := range t.Stored() {
		raw = ir.AppendElement(raw, t.Elem, t.bits(i))
	}
	return string(raw)
}

// Attr returns t as a dense attribute, or nil if it is a handle, a list or quantized.
func (t *Tensor) Attr() *ir.Attr {
	switch {
	case t.storage == nothing || IsQuantized(t.Elem):
		return nil
	case t.storage == text:
		return ir.DenseStrings(t.Type(), t.Strings...)
	}
	return ir.DenseRaw(t.Type(), t.Bytes())
}
