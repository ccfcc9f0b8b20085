// Package tf is TensorFlow's main dialect, with the types and attributes of tf_type.
package tf

import (
	"strings"

	"github.com/passlens/passlens/core/dialect"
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

func init() {
	syntax.NameResults(syntax.Named("cst"), "tf.Const")
	syntax.RegisterTypes("tf_type", parseType)
	syntax.RegisterAttr("tf_type.shape", func(p *syntax.Parser) *ir.Attr { return ir.Shape(p.Shape()) })
	syntax.RegisterAttr("tf_type.func", parseFuncAttr)
	syntax.RespellAttrs("tf_type", respellTensorProto)
	dialect.RegisterMaterializer("tf", func(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
		return b.Op("tf.Const", nil, ir.Types(t), ir.Named("value", value))
	})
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
