package tflite

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// options are those of a builtin operator. Each field is an attribute of the same name, or its default.
type options struct {
	table
	values ir.Attrs
}

// optionsOf reads them from one of two unions, each of which is a kind followed by a table.
func optionsOf(operator table) options {
	union, slot := "BuiltinOptions", operatorOptions
	if operator.int(slot, u8) == 0 {
		union, slot = "BuiltinOptions2", operatorOptions2
	}
	o := options{table: operator.table(slot + 1)}
	var values []ir.NamedAttr
	for _, field := range fieldsOf(caseName(union, operator.int(slot, u8))) {
		values = append(values, ir.Named(field.name, o.read(field)))
	}
	o.values = ir.MakeAttrs(values...)
	if !o.exists() {
		o.table = table{source: operator.source, at: operator.at}
	}
	return o
}

func (o options) read(field optionField) *ir.Attr {
	stored := storedAs[field.kind]
	switch {
	case field.kind == "string":
		return ir.String(o.string(field.slot))
	case !field.isVector:
		return o.scalar(field, o.intOr(field.slot, stored, field.missing))
	case field.kind == "u8":
		return nil // a flexbuffer, which is read from the table
	}
	return ir.Array(ir.Map(o.ints(field.slot, stored), func(value int64) *ir.Attr { return o.scalar(field, value) })...)
}

func (o options) scalar(field optionField, value int64) *ir.Attr {
	switch {
	case field.enum == "TensorType":
		return ir.OfType(elementType(value))
	case field.enum != "":
		word := caseName(field.enum, value)
		if word == "" {
			o.failf("its option %s has the unknown value %d", field.name, value)
		}
		return ir.String(word)
	case field.kind == "bool":
		return ir.Bool(value != 0)
	case field.kind == "f32":
		return ir.Scalar(ir.F32, uint64(value))
	case field.kind == "i64" || field.isVector:
		return ir.Int64(value)
	}
	return ir.Int32(value)
}

// get returns an option that the operator must have.
func (o options) get(name string) *ir.Attr {
	value := o.values.Get(name)
	if value == nil {
		o.failf("it lacks the option %s", name)
	}
	return value
}

// enumAttrs names the dialect's attribute for each option whose case is not kept as a string.
var enumAttrs = map[string]string{"kernel_type": "#tfl<lstm_kernel_type_attr ", "mode": "#tfl<mirror_pad_attr "}

// attrs returns those that the spec of an op has. An unknown op gets all.
func (o options) attrs(def *ir.OpDef) (attrs []ir.NamedAttr) {
	if !def.Known {
		return o.values
	}
	for _, attr := range opspec.OfDef(def).Attrs {
		value := o.values.Get(attr.Name)
		if prefix := enumAttrs[attr.Name]; prefix != "" && value != nil {
			value = ir.Opaque(prefix+value.Str()+">", nil)
		}
		if value == nil && attr.Required && len(o.values) == 0 {
			value = zeroOf(attr)
		}
		attrs = append(attrs, ir.Named(attr.Name, value))
	}
	return attrs
}

// zeroOf returns what the runtime takes for an option of an operator that has none, or nil.
func zeroOf(attr opspec.Attr) *ir.Attr {
	switch {
	case attr.Enum != nil:
		return ir.String(attr.Enum.Cases[0].Word)
	case attr.Kind == "bool":
		return ir.Bool(false)
	case attr.Number != nil:
		return ir.Scalar(attr.Number, 0)
	}
	return nil
}
