package tf

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const (
	resourceName = "tf_type.resource"
	variantName  = "tf_type.variant"
)

// String is the element type of string tensors.
var String = ir.DialectType("tf_type.string")

// Resource returns the element type of a handle to something of these types.
func Resource(subtypes ...*ir.Type) *ir.Type { return ir.DialectType(resourceName, subtypes...) }

// Variant returns the element type of a container of these types.
func Variant(subtypes ...*ir.Type) *ir.Type { return ir.DialectType(variantName, subtypes...) }

// IsResource reports whether t, or its element type, is a resource handle.
func IsResource(t *ir.Type) bool { return t.Elem().Name() == resourceName }

// IsVariant reports whether t, or its element type, is a variant.
func IsVariant(t *ir.Type) bool { return t.Elem().Name() == variantName }

// Subtypes returns what a resource or variant, or a tensor of them, is known to hold.
func Subtypes(t *ir.Type) []*ir.Type {
	if IsResource(t) || IsVariant(t) {
		return t.Elem().Params()
	}
	return nil
}

// DropSubtypes returns t without what its resources or variants hold.
func DropSubtypes(t *ir.Type) *ir.Type {
	if len(Subtypes(t)) == 0 {
		return t
	}
	return t.WithElem(ir.DialectType(t.Elem().Name()))
}

// referents maps the name of each reference type, less "ref", to the type that it refers to.
var referents = map[string]*ir.Type{
	"f32": ir.F32, "f64": ir.F64, "half": ir.F16, "bfloat16": ir.BF16, "bool": ir.I1,
	"int4": ir.IntType(4), "int8": ir.I8, "int16": ir.I16, "int32": ir.I32, "int64": ir.I64,
	"uint4": ir.UnsignedType(4), "uint8": ir.UI8, "uint16": ir.UI16, "uint32": ir.UI32, "uint64": ir.UI64,
	"complex64": ir.ComplexType(ir.F32), "complex128": ir.ComplexType(ir.F64),
	"float8e4m3fn": ir.FloatType("f8E4M3FN"), "float8e5m2": ir.FloatType("f8E5M2"), "float8e4m3fnuz": ir.FloatType("f8E4M3FNUZ"),
	"float8e4m3b11fnuz": ir.FloatType("f8E4M3B11FNUZ"), "float8e5m2fnuz": ir.FloatType("f8E5M2FNUZ"),
	"string": String, "resource": Resource(), "variant": Variant(),
	"qint8": ir.DialectType("tf_type.qint8"), "qint16": ir.DialectType("tf_type.qint16"), "qint32": ir.DialectType("tf_type.qint32"),
	"quint8": ir.DialectType("tf_type.quint8"), "quint16": ir.DialectType("tf_type.quint16"),
}

func referent(name string) *ir.Type {
	if name, isRef := strings.CutSuffix(strings.TrimPrefix(name, "tf_type."), "ref"); isRef {
		return referents[name]
	}
	return nil
}

// IsRef reports whether t, or its element type, is a reference such as !tf_type.f32ref.
func IsRef(t *ir.Type) bool { return referent(t.Elem().Name()) != nil }

// DropRef returns t with the element type that its references refer to.
func DropRef(t *ir.Type) *ir.Type {
	if elem := referent(t.Elem().Name()); elem != nil {
		return t.WithElem(elem)
	}
	return t
}

func parseType(p *syntax.Parser, name string) *ir.Type {
	var subtypes []*ir.Type
	if (name == "resource" || name == "variant") && p.At("<") {
		p.List("<", ">", func() { subtypes = append(subtypes, p.Type()) })
	}
	if referents[name].Name() == "" && referent(name) == nil && !slices.Contains([]string{"control", "tensor"}, name) {
		return nil
	}
	return ir.DialectType("tf_type."+name, subtypes...)
}

// Merge returns the most precise type that both a and b can be cast to, or nil if they contradict each other.
// A reference counts as what it refers to.
func Merge(a, b *ir.Type) *ir.Type {
	if a == b {
		return a
	}
	if !a.IsTensor() || !b.IsTensor() || !ir.CompatibleShapes(a, b) {
		return nil
	}
	elem := mergeElements(DropRef(a.Elem()), DropRef(b.Elem()))
	switch {
	case elem == nil:
		return nil
	case !a.HasRank():
		return b.WithElem(elem)
	case !b.HasRank():
		return a.WithElem(elem)
	}
	shape := slices.Clone(a.Shape())
	for i, size := range b.Shape() {
		shape[i] = max(shape[i], size)
	}
	return ir.Tensor(elem, shape...)
}

func mergeElements(a, b *ir.Type) *ir.Type {
	switch {
	case a == b:
		return a
	case DropSubtypes(a) != DropSubtypes(b):
		return nil
	case len(b.Params()) == 0 || IsVariant(a):
		return a
	case len(a.Params()) == 0:
		return b
	case len(a.Params()) != len(b.Params()):
		return nil
	}
	subtypes := make([]*ir.Type, len(a.Params()))
	for i := range subtypes {
		if subtypes[i] = Merge(a.Params()[i], b.Params()[i]); subtypes[i] == nil {
			return nil
		}
	}
	return ir.DialectType(a.Name(), subtypes...)
}

// CastCompatible reports whether a value of one type could also be of the other.
func CastCompatible(a, b *ir.Type) bool { return Merge(a, b) != nil }

// BroadcastCompatible reports whether two types have compatible elements and shapes that broadcast.
func BroadcastCompatible(a, b *ir.Type) bool {
	if DropSubtypes(DropRef(a.Elem())) != DropSubtypes(DropRef(b.Elem())) {
		return false
	}
	_, ok := ir.BroadcastShapes(a.Shape(), b.Shape())
	return ok
}
