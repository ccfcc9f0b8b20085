package tflite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tfl"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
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
	options, err := parseFlexbuffer(g.bytes(data))
	if err != nil {
		return
	}
	addOptions(op, options.Entries())
	if strings.HasPrefix(code, "Flex") && options.Len() == 2 {
		g.completeFlex(op, options.At(1).Str())
	}
}

// completeFlex names the op of TensorFlow that a custom one runs, and adds its attributes. If its node cannot be read,
// it stays an ordinary custom op.
func (m *model) completeFlex(op *ir.Op, nodeDef string) {
	if m.flexNodes == nil {
		m.flexNodes = graphdef.NewLoneNodes(m.file.Size())
	}
	attrs, name, err := m.flexNodes.Attrs(read.Section(nodeDef))
	if err == nil {
		addOptions(op, attrs)
		op.SetAttr(tfl.FlexAttr, ir.String("tf."+name))
	}
}

func constBytes(bytes string) *ir.Attr {
	return ir.Opaque(fmt.Sprintf(`#tfl<const_bytes : "0x%X">`, bytes), nil)
}

// addOptions adds attributes that a file has named. Those that would be taken for the op's own get a prefix.
func addOptions(op *ir.Op, options ir.Attrs) {
	renamed := ir.Map(options, func(option ir.NamedAttr) ir.NamedAttr {
		if op.Def().IsProperty(option.Name) || option.Name == ir.SymbolNameAttr || option.Name == tfl.FlexAttr {
			option.Name = "option." + option.Name
		}
		return option
	})
	op.SetAttrs(ir.MakeAttrs(slices.Concat(renamed, op.Attrs())...))
}
