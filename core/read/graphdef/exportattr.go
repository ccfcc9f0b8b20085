package graphdef

import (
	"encoding/hex"
	"math"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// ownAttrs returns those of a function or an argument that came from TensorFlow, under the names that they have there.
func ownAttrs(all ir.Attrs) (own ir.Attrs) {
	for _, attr := range all {
		if name, isOwn := strings.CutPrefix(attr.Name, "tf."); isOwn {
			own = append(own, ir.Named(name, attr.Value))
		}
	}
	return own
}

// addAttrs fills the field attr of a message. One that is named F.NAME belongs to the function that F names.
func (x *exporter) addAttrs(m *proto.Message, op *ir.Op, all ir.Attrs) {
	inner := map[string]ir.Attrs{}
	var own ir.Attrs
	for _, attr := range all {
		if owner, name, isNested := strings.Cut(attr.Name, "."); isNested && all.Get(owner).Kind() == ir.SymbolAttr {
			inner[owner] = append(inner[owner], ir.Named(name, attr.Value))
		} else {
			own = append(own, attr)
		}
	}
	for _, attr := range own {
		value := m.Inner("attr").AddText("key", attr.Name).Inner("value")
		switch a := attr.Value; a.Kind() {
		case ir.UnitAttr:
		case ir.SymbolAttr:
			x.addValue(value, op, ir.Named(attr.Name, ir.Func(a, ir.Dict(inner[attr.Name]...))))
		case ir.ArrayAttr, ir.DenseArrayAttr:
			x.addList(value.Inner("list"), op, attr)
		default:
			if name, isPlaceholder := placeholderName(a); isPlaceholder {
				value.AddText("placeholder", name)
			} else {
				x.addValue(value, op, attr)
			}
		}
	}
}

func placeholderName(a *ir.Attr) (name string, isPlaceholder bool) {
	quoted, isPlaceholder := strings.CutPrefix(a.Str(), placeholderOpening+`"`)
	name, _ = ir.Unescape(strings.TrimSuffix(quoted, `">`))
	return name, isPlaceholder && a.Kind() == ir.OpaqueAttr
}

func (x *exporter) addList(list *proto.Message, op *ir.Op, attr ir.NamedAttr) {
	first := ""
	for i := range attr.Value.Len() {
		field := x.addValue(list, op, ir.Named(attr.Name, attr.Value.At(i)))
		if i > 0 && field != first {
			refuse(op, "its attribute '%s' lists values of several kinds", attr.Name)
		}
		first = field
	}
}

// addValue sets the field of an AttrValue, or adds to that of a list, and returns its name.
func (x *exporter) addValue(m *proto.Message, op *ir.Op, attr ir.NamedAttr) (field string) {
	switch a := attr.Value; {
	case a.Kind() == ir.StringAttr:
		m.AddText("s", a.Str())
		return "s"
	case a.Kind() == ir.IntAttr && a.Type() == ir.I1:
		m.AddInt("b", a.Int()&1)
		return "b"
	case a.Kind() == ir.IntAttr:
		m.AddInt("i", a.Int())
		return "i"
	case a.Kind() == ir.FloatAttr:
		m.AddInt("f", int64(math.Float32bits(float32(a.Float()))))
		return "f"
	case a.Kind() == ir.TypeAttr && (numberOf(a.Type()) != 0 || a.Type() == ir.None):
		m.AddInt("type", numberOf(a.Type()))
		return "type"
	case a.Kind() == ir.ShapeAttr:
		setShape(m.Inner("shape"), a.Type())
		return "shape"
	case a.Kind() == ir.SymbolAttr:
		m.Inner("func").AddText("name", x.functionName(a))
		return "func"
	case a.Kind() == ir.FuncAttr:
		x.addAttrs(m.Inner("func").AddText("name", x.functionName(a.Elems()[0])), op, a.Elems()[1].Entries())
		return "func"
	case a.Kind() == ir.DenseAttr, a.Kind() == ir.DenseStringsAttr:
		setTensor(m.Inner("tensor"), op, a)
		return "tensor"
	case a.Kind() == ir.OpaqueAttr && strings.HasPrefix(a.Str(), mangledOpening):
		m.AddMessage("tensor", unmangled(op, a))
		return "tensor"
	}
	refuse(op, "TensorFlow has no attributes like its '%s'", attr.Name)
	return ""
}

func setShape(m *proto.Message, t *ir.Type) {
	if !t.HasRank() {
		m.AddInt("unknown_rank", 1)
	}
	for _, size := range t.Shape() {
		m.Inner("dim").AddInt("size", size)
	}
}

func setTensor(m *proto.Message, op *ir.Op, a *ir.Attr) {
	t := a.Type()
	number := dataTypeOf(op, t)
	setShape(m.AddInt("dtype", number).Inner("tensor_shape"), t)
	switch field := dataTypes[number%refOffset].values; {
	case t.NumElements() == 0:
	case a.Kind() == ir.DenseStringsAttr && field != "string_val":
		refuse(op, "it has strings as the elements of a %s", t)
	case a.Kind() == ir.DenseStringsAttr && a.IsSplat():
		m.AddText(field, a.At(0).Str())
	case a.Kind() == ir.DenseStringsAttr:
		for _, text := range a.Strings() {
			m.AddText(field, text)
		}
	case !a.IsSplat():
		var raw strings.Builder
		for piece := range a.RawPieces() {
			raw.Write(piece)
		}
		m.AddText("tensor_content", raw.String())
	case field == "float8_val":
		m.AddText(field, a.Raw())
	case t.Elem() == ir.I1:
		m.AddInt(field, a.IntAt(0)&1)
	case t.Elem().IsInt():
		m.AddInt(field, a.IntAt(0))
	default:
		// The bytes of a float, or of the two in a complex number, are its bits.
		for raw, width := a.Raw(), t.Elem().Part().ByteWidth(); raw != ""; raw = raw[width:] {
			var bits int64
			for i := range width {
				bits |= int64(raw[i]) << (8 * i)
			}
			m.AddInt(field, bits)
		}
	}
}

func unmangled(op *ir.Op, a *ir.Attr) *proto.Message {
	digits, _, _ := strings.Cut(strings.TrimPrefix(a.Str(), mangledOpening), `"`)
	text, _ := hex.DecodeString(digits) // what is no tensor fails below
	m, err := proto.Try(func() *proto.Message {
		return proto.Parse("TensorProto", strings.TrimPrefix(string(text), mangledPrefix))
	})
	if err != nil || !m.Has("dtype") {
		refuse(op, "its tensor_proto holds no tensor")
	}
	return m
}
