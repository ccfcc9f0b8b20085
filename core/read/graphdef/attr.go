package graphdef

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

const placeholderOpening = "#tf_type.placeholder<"

// convertAll returns attributes under their names after a prefix. Those of a function F that is named go in as F.NAME.
func (im *Importer) convertAll(prefix string, all attrs) (converted []ir.NamedAttr) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		value := all[name]
		switch {
		case name == "":
			value.Failf("an attribute has no name")
		case name == "_output_shapes": // the types say it
		case value.Which() != "func":
			converted = append(converted, ir.Named(prefix+name, im.convert(value)))
		case value.Message("func").Text("name") != "":
			reference := value.Message("func")
			converted = append(converted, ir.Named(prefix+name, im.reference(reference)))
			converted = append(converted, im.convertAll(prefix+name+".", attrsOf(reference))...)
		}
	}
	return converted
}

// reference returns the symbol for a NameAttrList. That may also name an op, whose gradient is asked for.
func (im *Importer) reference(m *proto.Message) *ir.Attr {
	if fn := im.instance(m.Text("name"), attrsOf(m)); fn != nil {
		return funcs.Ref(fn)
	}
	return ir.Symbol(m.Text("name"))
}

// convert returns the attribute for an AttrValue.
func (im *Importer) convert(value *proto.Message) *ir.Attr {
	g := im.graph
	if g.values[value] != nil {
		return g.values[value]
	}
	references := value.Message("list").Messages("func")
	if len(references) == 0 {
		g.values[value] = g.plainValue(value)
		return g.values[value]
	}
	g.Spend(value, len(references))
	return ir.Array(ir.Map(references, func(m *proto.Message) *ir.Attr {
		if own := attrsOf(m); len(own) > 0 {
			return ir.Func(im.reference(m), ir.Dict(im.convertAll("", own)...))
		}
		return im.reference(m)
	})...)
}

func (g *Graph) plainValue(value *proto.Message) *ir.Attr {
	switch field := value.Which(); field {
	case "":
		return ir.Unit
	case "list":
		return g.list(value.Message(field))
	case "s":
		return ir.String(value.Text(field))
	case "shape":
		return shapeAttr(value.Message(field))
	case "tensor":
		return g.tensor(value.Message(field))
	case "placeholder":
		return ir.Opaque(placeholderOpening+ir.String(value.Text(field)).String()+">", nil)
	default:
		return numberAttr(value, field, value.Int(field))
	}
}

func shapeAttr(shape *proto.Message) *ir.Attr { return ir.Shape(shaped(ir.F32, shape)) }

func numberAttr(at *proto.Message, field string, bits int64) *ir.Attr {
	switch field {
	case "f":
		return ir.Scalar(ir.F32, uint64(bits))
	case "b":
		return ir.Bool(bits != 0)
	case "type":
		if bits == 0 {
			return ir.OfType(ir.None) // DT_INVALID, with which an attribute says that it is not used
		}
		return ir.OfType(elemOf(at, bits))
	}
	return ir.Int64(bits)
}

func (g *Graph) list(m *proto.Message) *ir.Attr {
	elems := ir.Map(m.Texts("s"), ir.String)
	for _, field := range []string{"i", "f", "b", "type"} {
		for bits := range m.Ints(field) {
			elems = append(elems, numberAttr(m, field, bits))
		}
	}
	elems = append(elems, ir.Map(m.Messages("shape"), shapeAttr)...)
	return ir.Array(append(elems, ir.Map(m.Messages("tensor"), g.tensor)...)...)
}
