package tensor

import (
	"math"
	"unsafe"

	"github.com/passlens/passlens/core/ir"
)

// storage names the Go type in which elements are kept.
type storage uint8

const (
	nothing storage = iota
	text
	floats32
	floats64
	brainFloats // the upper half of a float32
	codedFloats // the bits of any other float, as ir encodes them, in a uint8
	codedFloats16
	codedFloats32
	ints8
	ints16
	ints32
	ints64
	uints8
	uints16
	uints32
	uints64
)

var storageSizes = [...]int64{
	nothing: 1, text: 1,
	floats32: 4, floats64: 8, brainFloats: 2, codedFloats: 1, codedFloats16: 2, codedFloats32: 4,
	ints8: 1, ints16: 2, ints32: 4, ints64: 8,
	uints8: 1, uints16: 2, uints32: 4, uints64: 8,
}

func (s storage) size() int64 { return storageSizes[s] }

func (s storage) isFloat() bool { return s >= floats32 && s < ints8 }

func (s storage) isInt() bool { return s >= ints8 }

func storageOf(elem *ir.Type) storage {
	switch {
	case elem == ir.F32:
		return floats32
	case elem == ir.F64:
		return floats64
	case elem == ir.BF16:
		return brainFloats
	case elem.IsFloat() && elem.HasValues():
		return codedFloats + sizeClass(elem)
	case IsText(elem):
		return text
	case !isStoredAsInteger(elem):
		return nothing
	case isUnsigned(elem):
		return uints8 + sizeClass(elem)
	}
	return ints8 + sizeClass(elem)
}

func isStoredAsInteger(elem *ir.Type) bool {
	return IsInteger(elem) && elem.HasValues() || IsQuantized(elem) && !elem.IsShaped()
}

// sizeClass is 0 for a type that fits a byte, and one more for each doubling.
func sizeClass(elem *ir.Type) (class storage) {
	for 8<<class < min(elem.Width(), 64) {
		class++
	}
	return class
}

func isUnsigned(elem *ir.Type) bool {
	return elem == ir.I1 || elem.IsUnsigned() || IsQuantized(elem) && !elem.Quant().Signed
}

// allocate returns zeroed bytes that are aligned for any element.
func allocate(size int64) []byte {
	words := make([]uint64, (size+7)/8)
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), size)
}

type element interface {
	int | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// elements views the buffer of t as numbers of one Go type. Like ir's dense attributes, it is little-endian, as are
// WebAssembly and every processor that Passlens is built for.
func elements[T element](t *Tensor) []T {
	var one T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(t.bytes))), len(t.bytes)/int(unsafe.Sizeof(one)))
}

// convert fills to from the start of from.
func convert[To, From element](to []To, from []From) {
	for i, x := range from[:len(to)] {
		to[i] = To(x)
	}
}

func converted[To, From element](from []From) []To {
	to := make([]To, len(from))
	convert(to, from)
	return to
}

// loadFloats fills a list with the numbers of t from an offset on.
func (t *Tensor) loadFloats(at int64, to []float64) {
	switch t.storage {
	case floats32:
		convert(to, elements[float32](t)[at:])
	case floats64:
		convert(to, elements[float64](t)[at:])
	case brainFloats:
		for i, bits := range elements[uint16](t)[at:][:len(to)] {
			to[i] = float64(math.Float32frombits(uint32(bits) << 16))
		}
	case codedFloats, codedFloats16, codedFloats32:
		for i := range to {
			to[i] = decode(t.Elem, t.bits(at+int64(i)))
		}
	case uints64:
		convert(to, elements[uint64](t)[at:])
	default:
		for i := range to {
			to[i] = float64(t.Int(at + int64(i)))
		}
	}
}

// storeFloats rounds numbers to the float type of t, and writes them from an offset on.
func (t *Tensor) storeFloats(at int64, from []float64) {
	switch t.storage {
	case floats32:
		convert(elements[float32](t)[at:][:len(from)], from)
	case floats64:
		convert(elements[float64](t)[at:][:len(from)], from)
	case brainFloats:
		to := elements[uint16](t)[at:]
		for i, x := range from {
			to[i] = brainBits(x)
		}
	case codedFloats, codedFloats16, codedFloats32:
		for i, x := range from {
			t.setBits(at+int64(i), encode(t.Elem, x))
		}
	default:
		Failf("needs floats, but got %s", t.Type())
	}
}

// loadInts fills a list with the integers of t from an offset on.
func (t *Tensor) loadInts(at int64, to []int64) {
	switch t.storage {
	case ints8:
		convert(to, elements[int8](t)[at:])
	case ints16:
		convert(to, elements[int16](t)[at:])
	case ints32:
		convert(to, elements[int32](t)[at:])
	case ints64, uints64:
		convert(to, elements[int64](t)[at:])
	case uints8:
		convert(to, elements[uint8](t)[at:])
	case uints16:
		convert(to, elements[uint16](t)[at:])
	case uints32:
		convert(to, elements[uint32](t)[at:])
	default:
		Failf("needs integers, but got %s", t.Type())
	}
}

// storeInts wraps integers to the type of t, and writes them from an offset on. It may change from.
func (t *Tensor) storeInts(at int64, from []int64) {
	if !t.fillsStorage() {
		t.wrap(from)
	}
	switch t.storage {
	case ints8, uints8:
		convert(elements[int8](t)[at:][:len(from)], from)
	case ints16, uints16:
		convert(elements[int16](t)[at:][:len(from)], from)
	case ints32, uints32:
		convert(elements[int32](t)[at:][:len(from)], from)
	case ints64, uints64:
		convert(elements[int64](t)[at:][:len(from)], from)
	default:
		Failf("needs integers, but got %s", t.Type())
	}
}

// fillsStorage is false for types such as i1 and i4, which are narrower than what they are kept in.
func (t *Tensor) fillsStorage() bool { return int64(t.Elem.Width()) == 8*t.storage.size() }

func (t *Tensor) wrap(values []int64) {
	spare := max(0, 64-t.Elem.Width())
	for i, x := range values {
		if t.storage >= uints8 {
			values[i] = int64(uint64(x) << spare >> spare)
		} else {
			values[i] = x << spare >> spare
		}
	}
}

// bits returns what is stored for element i.
func (t *Tensor) bits(i int64) (bits uint64) {
	size := t.storage.size()
	for k, b := range t.bytes[i*size : (i+1)*size] {
		bits |= uint64(b) << (8 * k)
	}
	return bits
}

func (t *Tensor) setBits(i int64, bits uint64) {
	size := t.storage.size()
	for k := range size {
		t.bytes[i*size+k] = byte(bits >> (8 * k))
	}
}

func signBit(elem *ir.Type) uint64 { return 1 << (elem.Width() - 1) }

// decode and encode keep the sign of a NaN, where the type has NaNs of both signs.
func decode(elem *ir.Type, bits uint64) float64 {
	x := elem.FloatFromBits(bits)
	if !math.IsNaN(x) {
		return x
	}
	const quietNaN = 0x7ff8 << 48
	isNegative := bits > signBit(elem)
	return math.Float64frombits(quietNaN | uint64(truth(isNegative))<<63)
}

func encode(elem *ir.Type, x float64) uint64 {
	bits := elem.FloatToBits(x)
	if math.IsNaN(x) && math.Signbit(x) {
		return bits | signBit(elem)
	}
	return bits
}

// brainBits keeps the upper half of a float32, with ties to even.
func brainBits(x float64) uint16 {
	bits := math.Float32bits(float32(x))
	if math.IsNaN(x) {
		const sign, quietNaN = 0x8000, 0x7fc0
		return uint16(bits>>16)&sign | quietNaN
	}
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}

func roundBF16(x float64) float64 { return float64(math.Float32frombits(uint32(brainBits(x)) << 16)) }
