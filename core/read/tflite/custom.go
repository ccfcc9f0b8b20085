package tflite

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// completeCustom keeps the bytes of a custom operator's options, and adds what they say as attributes.
func (g *graph) completeCustom(op *ir.Op, o *operator) {
	code := o.code.string(codeCustom)
	data := g.data(o.table, operatorCustomOptions, operatorCustomOffset, operatorCustomSize)
	op.SetAttr("custom_code", ir.String(code))
	op.SetAttr("custom_option", g.blob(data, constBytes))
	if data.size > maxHeldBytes {
		return
	}
	// An operator may keep any bytes here, so those that are no flexbuffer are no fault.
	if options, err := parseFlexbuffer(g.bytes(data)); err == nil {
		addOptions(op, options.Entries())
	}
}

func constBytes(bytes string) *ir.Attr {
	return ir.Opaque(fmt.Sprintf(`#tfl<const_bytes : "0x%X">`, bytes), nil)
}

// addOptions adds attributes that a file has named. Those that would be taken for the op's own get a prefix.
func addOptions(op *ir.Op, options ir.Attrs) {
	renamed := ir.Map(options, func(option ir.NamedAttr) ir.NamedAttr {
		if op.Def().IsProperty(option.Name) || option.Name == ir.SymbolNameAttr {
			option.Name = "option." + option.Name
		}
		return option
	})
	op.SetAttrs(ir.MakeAttrs(slices.Concat(renamed, op.Attrs())...))
}
