package syntax

import (
	"regexp"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

const (
	stringPattern = `"(?:[^"\\]|\\.)*"`
	symbolPattern = `@(?:[\w$.]+|` + stringPattern + `)`
)

var stringOrReference = regexp.MustCompile(stringPattern + `|` + symbolPattern + `(?:::` + symbolPattern + `)*`)

// MapSymbols returns an attribute with each symbol reference in it replaced by what f gives. That includes those in
// text that is not understood: the attributes and types of unknown dialects, and a FormAttr.
func MapSymbols(attr ir.NamedAttr, f func(*ir.Attr) *ir.Attr) *ir.Attr {
	if attr.Name == FormAttr && attr.Value.Kind() == ir.StringAttr {
		return mapInText(attr.Value, attr.Value.Str(), f, ir.String)
	}
	return mapSymbols(attr.Value, f)
}

func mapSymbols(attr *ir.Attr, f func(*ir.Attr) *ir.Attr) *ir.Attr {
	mapped := attr
	switch attr.Kind() {
	case ir.SymbolAttr:
		return f(attr)
	case ir.FuncAttr:
		return ir.Func(mapSymbols(attr.At(0), f), mapSymbols(attr.At(1), f))
	case ir.OpaqueAttr:
		return mapInText(attr, attr.Str(), f, func(text string) *ir.Attr { return ir.Opaque(text, attr.Type()) })
	case ir.TypeAttr:
		return mapInText(attr, attr.String(), f, func(text string) *ir.Attr {
			if t, err := ParseType(text); err == nil {
				return ir.OfType(t)
			}
			return attr
		})
	case ir.ArrayAttr:
		for i, elem := range attr.Elems() {
			if next := mapSymbols(elem, f); next != elem {
				elems := append([]*ir.Attr(nil), mapped.Elems()...)
				elems[i] = next
				mapped = ir.Array(elems...)
			}
		}
	case ir.DictAttr:
		for _, entry := range attr.Entries() {
			if next := mapSymbols(entry.Value, f); next != entry.Value {
				mapped = ir.Dict(mapped.Entries().With(entry.Name, next)...)
			}
		}
	}
	return mapped
}

// mapInText maps the references in the text of attr, and calls rebuild if that changed it.
func mapInText(attr *ir.Attr, text string, f func(*ir.Attr) *ir.Attr, rebuild func(string) *ir.Attr) *ir.Attr {
	if !strings.Contains(text, "@") {
		return attr
	}
	mapped := stringOrReference.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '"' {
			return found
		}
		reference, err := ParseAttr(found)
		if err != nil {
			return found
		}
		if next := f(reference); next != reference {
			return next.String()
		}
		return found
	})
	if mapped == text {
		return attr
	}
	return rebuild(mapped)
}

// SymbolsNamed returns the first name of each reference in an op's attributes and its own text.
func SymbolsNamed(node *ir.Node) (names []string) {
	own := node.Attrs.Get("sym_name").Str()
	for _, attr := range node.Attrs {
		MapSymbols(attr, func(reference *ir.Attr) *ir.Attr {
			if attr.Name != FormAttr || reference.Str() != own {
				names = append(names, reference.Str())
			}
			return reference
		})
	}
	return names
}
