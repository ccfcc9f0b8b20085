package opspec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Attr is an attribute that belongs to an op's definition.
type Attr struct {
	Name     string
	Required bool
	// Kind is the word for it in the package's notation, less any cases.
	Kind string
	// Number is the type of a number of fixed type, or of the elements of an array<...>.
	Number *ir.Type
	// Enum has the strings that are allowed, or the words for an integer's values. It is nil for other attributes.
	Enum *Enum
	// Default is the text of the value that a missing attribute stands for. If Filled, new ops get it.
	Default string
	Filled  bool
}

type attrKind struct {
	words string
	kinds []ir.AttrKind
}

var attrKinds = map[string]attrKind{
	"any":    {},
	"unit":   {"a unit attribute", []ir.AttrKind{ir.UnitAttr}},
	"int":    {"an integer", []ir.AttrKind{ir.IntAttr}},
	"float":  {"a float", []ir.AttrKind{ir.FloatAttr}},
	"string": {"a string", []ir.AttrKind{ir.StringAttr}},
	"name":   {"a string", []ir.AttrKind{ir.StringAttr}},
	"symbol": {"a symbol", []ir.AttrKind{ir.SymbolAttr}},
	"type":   {"a type", []ir.AttrKind{ir.TypeAttr}},
	"array":  {"an array", []ir.AttrKind{ir.ArrayAttr}},
	"map":    {"an affine map", []ir.AttrKind{ir.AffineMapAttr}},
	"set":    {"an affine set", []ir.AttrKind{ir.AffineSetAttr}},
	"flag":   {"a unit attribute or false", []ir.AttrKind{ir.UnitAttr, ir.IntAttr}},
	"dict":   {"a dictionary", []ir.AttrKind{ir.DictAttr}},
	// Sparse and elided elements, and those in a resource, keep their text.
	"elements": {"elements, such as dense<0> : tensor<i32>", []ir.AttrKind{ir.DenseAttr, ir.DenseStringsAttr, ir.OpaqueAttr}},
}

var numberTypes = map[string]*ir.Type{
	"bool": ir.I1, "i1": ir.I1, "i8": ir.I8, "i16": ir.I16, "i32": ir.I32, "i64": ir.I64, "index": ir.Index,
	"f16": ir.F16, "f32": ir.F32, "f64": ir.F64,
}

// Attrs returns the attributes that a text in the package's notation lists. A mistake in it is a panic.
func Attrs(text string) (attrs []Attr) {
	for entry := range entries(text) {
		name, rest, _ := strings.Cut(entry, ": ")
		kind, rest, _ := strings.Cut(rest, " ")
		sign, value, _ := strings.Cut(rest, " ")
		attr := Attr{Default: value, Filled: sign == "="}
		name, isOptional := strings.CutSuffix(name, "?")
		attr.Name, attr.Required = name, !isOptional
		attr.setKind(kind)
		attrs = append(attrs, attr)
	}
	return attrs
}

func (a *Attr) setKind(text string) {
	kind, cases := splitCall(text)
	a.Kind = kind
	a.Number = numberTypes[strings.TrimSuffix(strings.TrimPrefix(kind, "array<"), ">")]
	if _, isKind := attrKinds[kind]; !isKind && a.Number == nil && !strings.HasPrefix(kind, "#") {
		panic(fmt.Sprintf("the attribute %s has the unknown kind %q", a.Name, text))
	}
	if strings.HasPrefix(cases, "#") {
		a.Enum = EnumNamed(cases)
	} else if cases != "" {
		a.Enum = &Enum{Cases: casesOf(cases)}
	}
}

// IsDenseArray reports whether the attribute is an array<...> of numbers.
func (a *Attr) IsDenseArray() bool { return a.Number != nil && strings.HasPrefix(a.Kind, "array<") }

// Allows reports whether the attribute may have this value.
func (a *Attr) Allows(value *ir.Attr) bool {
	switch {
	case a.IsDenseArray():
		return value.Kind() == ir.DenseArrayAttr && value.Type().Elem() == a.Number
	case a.Number != nil:
		isNumber := value.Kind() == ir.IntAttr || value.Kind() == ir.FloatAttr
		return isNumber && value.Type() == a.Number && (a.Enum == nil || a.Enum.has(value.Int()))
	case a.Enum != nil:
		isCase := func(c Case) bool { return c.Word == value.Str() }
		return value.Kind() == ir.StringAttr && slices.ContainsFunc(a.Enum.Cases, isCase)
	case a.Kind[0] == '#':
		return strings.HasPrefix(value.String(), strings.TrimSuffix(a.Kind, ">"))
	}
	kinds := attrKinds[a.Kind].kinds
	return kinds == nil || slices.Contains(kinds, value.Kind())
}

// Describe says in words what Allows does.
func (a *Attr) Describe() string {
	switch {
	case a.Number != nil && a.Enum != nil:
		spell := func(c Case) string { return fmt.Sprintf("%d (%s)", c.Value, c.Word) }
		return "an " + a.Kind + " of " + oneOf(ir.Map(a.Enum.Cases, spell))
	case a.Enum != nil:
		return oneOf(ir.Map(a.Enum.Cases, func(c Case) string { return strconv.Quote(c.Word) }))
	case a.Kind == "bool":
		return "true or false"
	case a.Number != nil && !a.IsDenseArray():
		return "a number of type " + a.Kind
	case a.Number != nil || a.Kind[0] == '#':
		return "an attribute of the kind " + a.Kind
	}
	return attrKinds[a.Kind].words
}

// Attr returns the attribute of a name, or nil.
func (s *Op) Attr(name string) *Attr {
	for i := range s.Attrs {
		if s.Attrs[i].Name == name {
			return &s.Attrs[i]
		}
	}
	return nil
}
