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
	// Cases are the strings that are allowed, or the words for an integer's values.
	Cases []Case
	// Default is the text of the value that a missing attribute stands for. If Filled, new ops get it.
	Default string
	Filled  bool
}

// Case is one value of an enum.
type Case struct {
	Word  string
	Value int64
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
	if cases == "" {
		return
	}
	for i, entry := range strings.Split(cases, ",") {
		word, number, _ := strings.Cut(entry, "=")
		value, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			value = int64(i)
		}
		a.Cases = append(a.Cases, Case{word, value})
	}
}

// IsDenseArray reports whether the attribute is an array<...> of numbers.
func (a *Attr) IsDenseArray() bool { return a.Number != nil && strings.HasPrefix(a.Kind, "array<") }

// Word returns the name of an enum's value, or "".
func (a *Attr) Word(value *ir.Attr) string {
	for _, c := range a.Cases {
		if value.Kind() == ir.IntAttr && value.Int() == c.Value || value.Kind() == ir.StringAttr && value.Str() == c.Word {
			return c.Word
		}
	}
	return ""
}

// Allows reports whether the attribute may have this value.
func (a *Attr) Allows(value *ir.Attr) bool {
	switch {
	case a.IsDenseArray():
		return value.Kind() == ir.DenseArrayAttr && value.Type().Elem() == a.Number
	case a.Number != nil:
		isNumber := value.Kind() == ir.IntAttr || value.Kind() == ir.FloatAttr
		return isNumber && value.Type() == a.Number && (a.Cases == nil || a.Word(value) != "")
	case a.Cases != nil:
		isCase := func(c Case) bool { return c.Word == value.Str() }
		return value.Kind() == ir.StringAttr && slices.ContainsFunc(a.Cases, isCase)
	case a.Kind[0] == '#':
		return strings.HasPrefix(value.String(), strings.TrimSuffix(a.Kind, ">"))
	}
	kinds := attrKinds[a.Kind].kinds
	return kinds == nil || slices.Contains(kinds, value.Kind())
}

// describe says in words what Allows does.
func (a *Attr) describe() string {
	switch {
	case a.Number != nil && a.Cases != nil:
		spell := func(c Case) string { return fmt.Sprintf("%d (%s)", c.Value, c.Word) }
		return "an " + a.Kind + " of " + oneOf(ir.Map(a.Cases, spell))
	case a.Cases != nil:
		return oneOf(ir.Map(a.Cases, func(c Case) string { return strconv.Quote(c.Word) }))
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
