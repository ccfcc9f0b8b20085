package bytecode

import (
	"fmt"
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// properties returns those of an op, mostly as a dictionary. If no layout fits, that has their bytes.
func (r *opReader) properties(op opName) *ir.Attr {
	index := r.uint()
	bytes := *pick(r.cursor, r.d.properties, index, "set of properties")
	c := &cursor{span: bytes, d: r.d, within: "set of properties", index: int(index)}
	if !op.isRegistered {
		return c.attr()
	}
	for _, candidate := range layoutsFor(op.name, r.d.release) {
		read := func(c *cursor) *ir.Attr { return c.laidOut(candidate, opspec.Find(op.name)) }
		if properties := tried(c, read); properties != nil {
			return properties
		}
	}
	c.spend(bytes.left())
	return ir.Dict(ir.Named(syntax.UndecodedAttr, ir.String(fmt.Sprintf("0x%X", r.d.textOf(bytes)))))
}

// laidOut reads properties by a layout. Unless that is known to be the writer's, their kinds must fit the spec.
func (c *cursor) laidOut(l layout, spec *opspec.Op) *ir.Attr {
	var properties []ir.NamedAttr
	var later []field
	for _, f := range l.fields {
		if f.kind == segmentsField && c.d.version >= withSparseSegments {
			later = append(later, f)
		} else {
			properties = append(properties, ir.Named(f.name, c.field(f)))
		}
	}
	for _, f := range later {
		properties = append(properties, ir.Named(f.name, c.segments(f.size)))
	}
	if spec != nil && l.distance(c.d.release) > 0 {
		for _, property := range properties {
			attr := spec.Attr(property.Name)
			if attr != nil && property.Value != nil && !attr.Allows(property.Value) {
				c.fail("%s is of the wrong kind", property.Name)
			}
		}
	}
	return ir.Dict(properties...)
}

func (c *cursor) field(f field) *ir.Attr {
	switch f.kind {
	case optionalField:
		return c.optionalAttr()
	case enumField:
		return ir.Int32(int64(c.uint()))
	case flagField:
		if c.bool() {
			return ir.Unit
		}
		return ir.Bool(false)
	case segmentsField:
		return c.attrOf(ir.DenseArrayAttr, "the sizes of segments")
	default:
		return c.attr()
	}
}

// segments reads the first of some numbers, or else those that are not zero, each with its index in its low bits.
func (c *cursor) segments(size int) *ir.Attr {
	sizes := make([]int, size)
	count, isSparse := c.flagged()
	var indexBits uint64
	if isSparse && count > 0 {
		indexBits = c.uint()
	}
	for i := range c.fitting(count) {
		index, value := uint64(i), c.uint()
		if isSparse {
			index, value = value&(1<<indexBits-1), value>>indexBits
		}
		if value > math.MaxInt32 {
			c.fail("a segment cannot have %d values", value)
		}
		*pick(c, sizes, index, "segment") = int(value)
	}
	return ir.Segments(sizes...)
}
