package tflite

import (
	"bytes"
	"io"
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

// The kinds of value in a flexbuffer.
const (
	flexNull, flexInt, flexUint, flexFloat, flexKey, flexString = 0, 1, 2, 3, 4, 5
	flexIndirectInt, flexIndirectFloat, flexMap, flexVector     = 6, 8, 9, 10
	// From flexInts on there is a vector for each kind from flexInt on. Then come the tuples: of two ints, uints or
	// floats, and so for three and four.
	flexInts, flexStrings, flexFirstTuple, flexLastTuple = 11, 15, 16, 24
	flexBlob, flexBool, flexBools                        = 25, 26, 36
)

// flexbuffer reads the format without a schema in which custom operators keep their options.
type flexbuffer struct {
	*source
	depth int
}

// flexValue is where a value lies, or the offset that leads back to it.
type flexValue struct {
	at, width int64
	kind      int64
	// innerWidth is that of the numbers to which an offset leads.
	innerWidth int64
}

// parseFlexbuffer returns a map as a dictionary, a vector as an array, a blob as a string, and null as a unit. An error
// is a *read.Fault with an offset into the data.
func parseFlexbuffer(data []byte) (root *ir.Attr, err error) {
	const perByte = 64
	size := int64(len(data))
	f := flexbuffer{source: newSource(io.NewSectionReader(bytes.NewReader(data), 0, size))}
	f.allowance = perByte * size
	err = read.Catch(func() {
		width := f.width(size - 1)
		root = f.attr(f.typed(size-2-width, width, size-2))
	})
	return root, err
}

func (f *flexbuffer) width(at int64) int64 { return f.checkWidth(at, f.int(at, u8)) }

func (f *flexbuffer) checkWidth(at, width int64) int64 {
	if width != 1 && width != 2 && width != 4 && width != 8 {
		f.failf(at, "numbers cannot be %d bytes wide", width)
	}
	return width
}

// typed returns a value whose kind is in a byte of its own.
func (f *flexbuffer) typed(at, width, typeAt int64) flexValue {
	packed := f.int(typeAt, u8)
	return flexValue{at: at, width: width, kind: packed >> 2, innerWidth: 1 << (packed & 3)}
}

func (f *flexbuffer) uint(at, width int64) int64 { return f.int(at, number{bytes: width}) }

// back returns the place to which an offset leads.
func (f *flexbuffer) back(at, width int64) int64 { return f.span(at, at-f.uint(at, width), 0).at }

// count returns the number in front of a vector or a string, whose elements must lie within the buffer.
func (f *flexbuffer) count(start, width int64) int64 {
	return f.span(start, start, f.uint(start-width, width)).size
}

func (f *flexbuffer) attr(v flexValue) *ir.Attr {
	switch v.kind {
	case flexNull:
		return ir.Unit
	case flexBool:
		return ir.Bool(f.uint(v.at, v.width) != 0)
	case flexInt:
		return ir.Int64(f.int(v.at, number{v.width, true}))
	case flexUint:
		return unsigned(f.uint(v.at, v.width))
	case flexFloat:
		return f.float(v)
	}
	f.depth++
	if f.depth > syntax.MaxNesting/2 { // the op and its regions nest too
		f.failf(v.at, "the options nest too deep")
	}
	defer func() { f.depth-- }()
	return f.indirect(v.kind, f.back(v.at, v.width), v.innerWidth)
}

func unsigned(bits int64) *ir.Attr {
	if bits < 0 {
		return ir.Int(ir.UnsignedType(64), bits)
	}
	return ir.Int64(bits)
}

// float returns an f32 if that holds the number. Its width is that of its widest neighbor, and so says nothing.
func (f *flexbuffer) float(v flexValue) *ir.Attr {
	bits := f.uint(v.at, v.width)
	if v.width < 4 {
		f.failf(v.at, "a float cannot be %d bytes wide", v.width)
	}
	if v.width == 4 {
		return ir.Scalar(ir.F32, uint64(bits))
	}
	if value := math.Float64frombits(uint64(bits)); float64(float32(value)) == value {
		return ir.Float(ir.F32, value)
	}
	return ir.Scalar(ir.F64, uint64(bits))
}

func (f *flexbuffer) indirect(kind, start, width int64) *ir.Attr {
	switch {
	case kind == flexKey:
		return ir.String(f.key(start))
	case kind == flexString || kind == flexBlob:
		return ir.String(string(f.bytes(span{start, f.count(start, width)})))
	case kind >= flexIndirectInt && kind <= flexIndirectFloat:
		return f.attr(flexValue{at: start, width: width, kind: kind - flexIndirectInt + flexInt})
	case kind == flexMap:
		return f.dictionary(start, width)
	case kind == flexVector:
		return ir.Array(f.mixed(start, width)...)
	case kind >= flexInts && kind <= flexStrings:
		// The width of a string's length is not stored here, so it is read as a key.
		return ir.Array(f.uniform(min(kind-flexInts+flexInt, flexKey), start, width, f.count(start, width))...)
	case kind >= flexFirstTuple && kind <= flexLastTuple:
		return ir.Array(f.uniform((kind-flexFirstTuple)%3+flexInt, start, width, (kind-flexFirstTuple)/3+2)...)
	case kind != flexBools:
		f.failf(start, "a value is of the unknown kind %d", kind)
	}
	return ir.Array(f.uniform(flexBool, start, width, f.count(start, width))...)
}

func (f *flexbuffer) key(start int64) string {
	end := start
	for f.int(end, u8) != 0 {
		end++
	}
	return string(f.bytes(span{start, end - start}))
}

func (f *flexbuffer) uniform(kind, start, width, count int64) (elements []*ir.Attr) {
	for i := range count {
		elements = append(elements, f.attr(flexValue{at: start + i*width, width: width, kind: kind}))
	}
	return elements
}

// mixed reads a vector whose elements are followed by their kinds.
func (f *flexbuffer) mixed(start, width int64) (elements []*ir.Attr) {
	count := f.count(start, width)
	for i := range count {
		elements = append(elements, f.attr(f.typed(start+i*width, width, start+count*width+i)))
	}
	return elements
}

// dictionary reads a mixed vector, in front of whose count are the offset of its keys and their width.
func (f *flexbuffer) dictionary(start, width int64) *ir.Attr {
	values := f.mixed(start, width)
	keyWidth := f.checkWidth(start, f.uint(start-2*width, width))
	keys := f.uniform(flexKey, f.back(start-3*width, width), keyWidth, int64(len(values)))
	entries := make([]ir.NamedAttr, len(keys))
	for i, key := range keys {
		if key.Str() == "" {
			f.failf(start, "an option has no name")
		}
		entries[i] = ir.Named(key.Str(), values[i])
	}
	return ir.Dict(entries...)
}
