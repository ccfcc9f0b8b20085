package bytecode

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// bytePerBoolRelease is the first release of MLIR known to print a byte for each i1, and not a bit.
const bytePerBoolRelease = 23

// widestDecimal is the most bits of an integer that is spelt in decimal, which takes more than linear time.
const widestDecimal = 4096

func isNumber(t *ir.Type) bool { return t.IsInt() || t.IsFloat() || t == ir.Index }

// number reads a type, and then an integer or a float of that type.
func (c *cursor) number() *ir.Attr {
	t := c.typ()
	switch {
	case !isNumber(t):
		c.fail("a number cannot have the type %.80s", t)
	case t.Width() > 64:
		return c.wideNumber(t)
	case t.Width() <= 8:
		return ir.Scalar(t, uint64(c.byte()))
	}
	return ir.Scalar(t, uint64(c.int()))
}

func (c *cursor) f64() float64 { return math.Float64frombits(uint64(c.int())) }

// wideNumber reads words of 64 bits, the lowest first.
func (c *cursor) wideNumber(t *ir.Type) *ir.Attr {
	var bytes []byte
	for _, word := range list(c, c.int) {
		bytes = binary.LittleEndian.AppendUint64(bytes, uint64(word))
	}
	return ir.Opaque(c.spellWide(t, bytes), t)
}

func (c *cursor) spellWide(t *ir.Type, littleEndian []byte) string {
	slices.Reverse(littleEndian)
	value := new(big.Int).SetBytes(littleEndian)
	if value.BitLen() > t.Width() {
		c.fail("this number does not fit the type %s", t)
	}
	if t.IsFloat() || value.BitLen() > widestDecimal {
		return fmt.Sprintf("0x%X", value)
	}
	if !t.IsUnsigned() && value.BitLen() == t.Width() {
		value.Sub(value, new(big.Int).Lsh(big.NewInt(1), uint(t.Width())))
	}
	return value.String()
}

func (c *cursor) denseArray() *ir.Attr {
	elem, count, data := c.typ(), c.uint(), c.blob()
	if !isNumber(elem) || !elem.HasValues() || elem.Width() == 0 {
		c.fail("an array holds integers or floats, not %.80s", elem)
	}
	if !holds(data, int64(count), elem) {
		c.failAt(data.at, "%d bytes are not %d of %s", data.left(), count, elem)
	}
	return ir.DenseArrayRaw(elem, c.d.textOf(data))
}

// holds reports whether some bytes are so many elements.
func holds(data span, count int64, elem *ir.Type) bool {
	width := int64(max(1, elem.ByteWidth()))
	return data.left()%width == 0 && data.left()/width == count
}

func (c *cursor) staticType() *ir.Type {
	t := c.typ()
	if !t.IsStatic() {
		c.fail("dense elements need a type with a static shape, not %.80s", t)
	}
	return t
}

// dense reads a type, and the bytes of all its elements or of one.
func (c *cursor) dense() *ir.Attr {
	t, data := c.staticType(), c.blob()
	elem := t.Elem()
	switch {
	case elem == ir.I1:
		return c.denseBools(t, data)
	case !isNumber(elem.Part()) || elem.Width() == 0:
		return ir.Opaque(fmt.Sprintf(`dense<"0x%X">`, c.d.textOf(data)), t)
	case !holds(data, t.NumElements(), elem) && !holds(data, 1, elem):
		c.failAt(data.at, "%d bytes do not fit %.80s", data.left(), t)
	case !elem.HasValues():
		return c.denseWide(t, data)
	}
	return c.denseAt(t, data)
}

// denseAt leaves the bytes in the file if they are many.
func (c *cursor) denseAt(t *ir.Type, data span) *ir.Attr {
	if data.left() <= pageBytes/4 {
		return ir.DenseRaw(t, c.d.textOf(data))
	}
	attr, err := ir.DenseStored(t, c.d.stored(data))
	if err != nil {
		c.failAt(data.at, "the file cannot be read: %v", err)
	}
	return attr
}

func (c *cursor) denseWide(t *ir.Type, data span) *ir.Attr {
	raw := c.d.textOf(data)
	if t.Elem().IsInt() && holds(data, 1, t.Elem()) {
		return ir.Opaque("dense<"+c.spellWide(t.Elem(), []byte(raw))+">", t)
	}
	return ir.Opaque(fmt.Sprintf(`dense<"0x%X">`, raw), t)
}

// denseBools takes a bit for each element, a byte for each, or one byte for all.
func (c *cursor) denseBools(t *ir.Type, data span) *ir.Attr {
	raw, count := c.d.textOf(data), t.NumElements()
	var bools []byte
	switch size := data.left(); {
	case count == 0:
	case size == (count-1)/8+1:
		bools = make([]byte, count)
		for i := range bools {
			bools[i] = raw[i/8] >> (i % 8) & 1
		}
	case size == count || size == 1:
		bools = ir.Map([]byte(raw), func(b byte) byte { return min(b, 1) })
	default:
		c.failAt(data.at, "%d bytes do not fit %.80s", size, t)
	}
	if c.d.release >= bytePerBoolRelease {
		return ir.DenseBoolBytes(t, string(bools))
	}
	return ir.DenseRaw(t, string(bools))
}

func (c *cursor) denseStrings() *ir.Attr {
	t := c.staticType()
	if isNumber(t.Elem().Part()) || t.Elem().IsVector() {
		c.fail("strings cannot be the elements of %.80s", t)
	}
	count := uint64(t.NumElements())
	if isSplat := c.uint() != 0; isSplat {
		count = 1
	}
	return ir.DenseStrings(t, repeat(c.fitting(count), c.string)...)
}

func (c *cursor) sparse() *ir.Attr {
	t, indices, values := c.typ(), c.attrOf(ir.DenseAttr, "dense indices"), c.attr()
	if !strings.HasPrefix(values.String(), "dense<") {
		c.fail("expected dense values")
	}
	if indices.Len() == 0 {
		return ir.Opaque("sparse<>", t)
	}
	return ir.Opaque("sparse<"+spellIndices(indices)+", "+elementsOf(values)+">", t)
}

func elementsOf(dense *ir.Attr) string {
	return strings.TrimSuffix(strings.TrimPrefix(dense.Bare(), "dense<"), ">")
}

// spellIndices never spells them as bytes, which would lose their shape.
func spellIndices(indices *ir.Attr) string {
	if indices.IsSplat() || indices.Type().Rank() != 2 {
		return elementsOf(indices)
	}
	rows := slices.Collect(slices.Chunk(indices.Ints(), int(indices.Type().Dim(1))))
	return "[" + joined(rows, func(row []int64) string { return "[" + spellInts(row) + "]" }) + "]"
}
