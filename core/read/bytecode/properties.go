package bytecode

import (
	"fmt"
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// properties returns those of an op, mostly as a dictionary. If no layout fits, that has their bytes.
func (r *opReader) properties(op opName) *ir.Attr {
	index := r.uint()
	bytes := *pick(r.cursor, r.d.properties, index, "set of properties")
	c := &cursor{span: bytes, d: r.d, within: "set of properties", index: int(index)}
	if properties := c.propertiesOf(op); properties != nil {
		return properties
	}
	c.spend(bytes.left())
	return ir.Dict(ir.Named(syntax.UndecodedAttr, ir.String(fmt.Sprintf("0x%X", r.d.textOf(bytes)))))
}

func (c *cursor) propertiesOf(op opName) *ir.Attr {
	spec := opspec.Find(op.name)
	if !op.isRegistered && spec == nil {
		return c.attr()
	}
	if !op.isRegistered {
		return tried(c, func(c *cursor) *ir.Attr { return c.attrOf(ir.DictAttr, "a dictionary") })
	}
	for _, candidate := range layoutsFor(op.name, c.d.release) {
		if properties := tried(c, func(c *cursor) *ir.Attr { return c.laidOut(candidate, spec) }); properties != nil {
			return properties
		}
	}
	return nil
}

// laidOut reads properties by a layout. Their kinds must fit the spec, or it is not the layout of the file.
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
	if spec != nil && slices.ContainsFunc(properties, func(p ir.NamedAttr) bool { return isOfWrongKind(p, spec) }) {
		c.fail("a property is of the wrong kind")
	}
	return ir.Dict(properties...)
}

func isOfWrongKind(property ir.NamedAttr, spec *opspec.Op) bool {
	attr := spec.Attr(property.Name)
	return attr != nil && property.Value != nil && !attr.Allows(property.Value)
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
