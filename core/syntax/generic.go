package syntax

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// propertiesAttr holds the properties of an unknown op whole, if they are no dictionary or share a name with an
// attribute.
const propertiesAttr = "<properties>"

// UndecodedAttr is the property that has the bytes of all others, if bytecode has them in a way that is not known.
const UndecodedAttr = "passlens.undecoded"

// DumpedOp makes an op as its generic form in a dump does. The properties may be nil. The state has all the rest.
func DumpedOp(name string, properties *ir.Attr, state ir.State) *ir.Op {
	d := Draft{Def: ir.Lookup(name), Types: state.Types, Successors: state.Successors, Regions: state.Regions}
	d.Operands = make([]Ref, len(state.Operands))
	if properties != nil && properties.Kind() != ir.DictAttr {
		d.Def = ir.LookupWithProperties(name, nil)
		d.Set(propertiesAttr, properties)
	}
	d.setGeneric(properties.Entries(), state.Attrs, true)
	state.Def, state.Attrs = d.Def, d.Attrs
	return ir.NewOp(state)
}

// setGeneric gives the draft what its generic form has in <{...}> and in {...}, and settles its definition.
func (d *Draft) setGeneric(properties, attrs ir.Attrs, isDump bool) {
	if d.Def.Known {
		own := d.Attrs
		d.SetAll(properties)
		d.SetAll(attrs)
		if d.form != nil || !d.isGenericMisfit(isDump) {
			return
		}
		d.Def, d.Attrs = ir.LookupWithProperties(d.Def.Name, nil), own
	}
	if len(properties) > 0 {
		if slices.ContainsFunc(properties, func(a ir.NamedAttr) bool { return attrs.Get(a.Name) != nil }) {
			properties = ir.MakeAttrs(ir.Named(propertiesAttr, ir.Dict(properties...)))
		} else {
			names := ir.Map(properties, func(a ir.NamedAttr) string { return a.Name })
			d.Def = ir.LookupWithProperties(d.Def.Name, names)
		}
	}
	d.SetAll(properties)
	d.SetAll(attrs)
}
