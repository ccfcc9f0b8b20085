package bytecode

import (
	"fmt"

	"github.com/passlens/passlens/core/ir"
)

// The codes of the builtin attributes.
const (
	arrayCode = iota
	dictCode
	stringCode
	typedStringCode
	flatSymbolCode
	symbolCode
	typeCode
	unitCode
	integerCode
	floatCode
	callSiteCode
	placeCode
	fusedCode
	fusedWithMetadataCode
	namedLocationCode
	unknownLocationCode
	denseResourceCode
	denseArrayCode
	denseCode
	denseStringsCode
	sparseCode
	distinctCode
	rangeCode
)

// builtinAttr returns nil for a code that it does not know.
func (c *cursor) builtinAttr() *ir.Attr {
	switch code := c.uint(); code {
	case arrayCode:
		return ir.Array(list(c, c.attr)...)
	case dictCode:
		return c.dict()
	case stringCode:
		return ir.String(c.string())
	case typedStringCode:
		return ir.TypedString(c.string(), c.typ())
	case flatSymbolCode:
		return ir.Symbol(c.stringAttr())
	case symbolCode:
		nested := func() string { return c.attrOf(ir.SymbolAttr, "a symbol").Str() }
		return ir.Symbol(c.stringAttr(), list(c, nested)...)
	case typeCode:
		return ir.OfType(c.typ())
	case unitCode:
		return ir.Unit
	case integerCode, floatCode:
		return c.number()
	case denseResourceCode:
		t := c.typ()
		key := *pick(c, c.d.handles, c.uint(), "resource")
		c.spend(int64(len(key)))
		return ir.Opaque("dense_resource<"+string(ir.AppendName(nil, key))+">", t)
	case denseArrayCode:
		return c.denseArray()
	case denseCode:
		return c.dense()
	case denseStringsCode:
		return c.denseStrings()
	case sparseCode:
		return c.sparse()
	case distinctCode:
		return c.distinct()
	default:
		return c.builtinLocation(code)
	}
}

func (c *cursor) dict() *ir.Attr {
	return ir.Dict(list(c, func() ir.NamedAttr { return ir.Named(c.stringAttr(), c.attr()) })...)
}

// distinct numbers the attributes as they are met, since the file tells them apart only by their places.
func (c *cursor) distinct() *ir.Attr {
	inner := ""
	if referenced := c.attr(); referenced != ir.Unit {
		inner = referenced.String()
	}
	c.d.distincts++
	return ir.Opaque(fmt.Sprintf("distinct[%d]<%s>", c.d.distincts-1, inner), nil)
}

var unknownLocation = ir.Location(ir.PlainLocation, "unknown")

func (c *cursor) location() *ir.Attr { return c.attrOf(ir.LocationAttr, "a location") }

func (c *cursor) builtinLocation(code uint64) *ir.Attr {
	switch code {
	case callSiteCode:
		return ir.Location(ir.CallSiteLocation, "", c.location(), c.location())
	case placeCode:
		return c.place(c.stringAttr(), repeat(2, c.uint))
	case rangeCode:
		return c.place(c.stringAttr(), list(c, c.uint))
	case fusedCode:
		return ir.Location(ir.FusedLocation, "", list(c, c.location)...)
	case fusedWithMetadataCode:
		parts, metadata := list(c, c.location), c.attr().String()
		c.spend(int64(len(metadata)))
		return ir.Location(ir.FusedLocation, metadata, parts...)
	case namedLocationCode:
		name, child := c.stringAttr(), c.location()
		if child == unknownLocation {
			return ir.Location(ir.NamedLocation, name)
		}
		return ir.Location(ir.NamedLocation, name, child)
	case unknownLocationCode:
		return unknownLocation
	}
	return nil
}

// place takes the first line and column, and then the last column, or the last line and column.
func (c *cursor) place(file string, numbers []uint64) *ir.Attr {
	var start [2]uint64
	copy(start[:], numbers)
	text := fmt.Appendf(ir.AppendQuoted(nil, file), ":%d:%d", start[0], start[1])
	switch len(numbers) {
	case 0, 1, 2:
	case 3:
		text = fmt.Appendf(text, " to :%d", numbers[2])
	case 4:
		text = fmt.Appendf(text, " to %d:%d", numbers[2], numbers[3])
	default:
		c.fail("a range of a file has at most 4 numbers, not %d", len(numbers))
	}
	return ir.Location(ir.PlainLocation, string(text))
}
