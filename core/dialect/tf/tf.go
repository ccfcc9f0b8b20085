// Package tf is TensorFlow's main dialect, with the types and attributes of tf_type.
package tf

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// DeviceAttr names the device on which an op runs.
const DeviceAttr = "device"

// Owns reports whether op is of this dialect.
func Owns(op *ir.Op) bool { return op.Dialect() == "tf" }

// Device returns the device that op is placed on, or "".
func Device(op *ir.Op) string { return op.Attr(DeviceAttr).Str() }

// Const builds a tf.Const of dense elements.
func Const(b ir.Builder, value *ir.Attr) *ir.Value {
	return b.Value("tf.Const", nil, value.Type(), ir.Named("value", value))
}

// Syntax returns the text of the types and attributes of tf_type, which were once in tf.
func Syntax() syntax.Dialect {
	return syntax.Dialect{
		Name:      "tf_type",
		ParseType: parseType,
		ParseAttrs: map[string]func(*syntax.Parser) *ir.Attr{
			"shape": func(p *syntax.Parser) *ir.Attr { return ir.Shape(p.Shape()) },
			"func":  parseFuncAttr,
		},
		Respell: respellTensorProto,
		Renamed: map[string]string{
			"!tf.":            "!tf_type.",
			"#tf.shape":       "#tf_type.shape",
			"#tf.func":        "#tf_type.func",
			"#tf.placeholder": "#tf_type.placeholder",
		},
	}
}

// respellTensorProto writes the hex digits of a serialized tensor as capitals, as TensorFlow does.
func respellTensorProto(text string) string {
	const opening = `#tf_type<tensor_proto : "0x`
	if digits, isProto := strings.CutPrefix(text, opening); isProto {
		return opening + strings.ToUpper(digits)
	}
	return text
}

func parseFuncAttr(p *syntax.Parser) *ir.Attr {
	p.Expect("<")
	name := p.Attr()
	p.Expect(",")
	attrs := ir.Dict(p.Dict()...)
	p.Expect(">")
	return ir.Func(name, attrs)
}
