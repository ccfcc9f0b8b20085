// Package hlo reads and prints XLA's HLO text, as IR of the dialect hlo.
//
// A computation becomes a function, and the ENTRY is the only public one. Its parameters become arguments, and its
// ROOT is returned. The computation of a fusion becomes the fusion's region. Metadata becomes a location. Other
// attributes keep their names and their text, except that computations are symbols and literals are dense.
package hlo

import (
	"strings"

	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Notation is HLO text.
var Notation = &syntax.Notation{
	Starts: starts, Parse: parse, List: list, AsMLIR: asMLIR,
	TypeText:  func(t *ir.Type) string { return string(appendShape(nil, t)) },
	ParseType: func(text string) (*ir.Type, error) { return read(text, (*scanner).shape) },
	ParseAttr: parseAttr,
}

// argAttrs holds the attributes of the parameters, on a function and on a fusion.
const argAttrs = "arg_attrs"

func starts(text string) bool {
	word, _ := read(text[:min(len(text), 1<<16)], func(s *scanner) string {
		word := s.word()
		s.at = len(s.text)
		return word
	})
	return word == "HloModule" || word == "ENTRY"
}

func parseAttr(op *ir.Op, name, text string) (*ir.Attr, error) {
	switch {
	case op.Is(hlo.Constant) && name == hlo.ValueAttr && !strings.HasPrefix(text, "dense<"):
		return read(text, func(s *scanner) *ir.Attr { return s.literal(op.Result(0).Type()) })
	case op.Is(hlo.Constant) && name == hlo.ValueAttr, isStructural(name), namesComputations(name) && isMLIRSymbols(text):
		return syntax.ParseAttr(text)
	}
	return read(text, func(s *scanner) *ir.Attr { return s.attrValue(name, func(string, int) {}) })
}

func isMLIRSymbols(text string) bool { return strings.HasPrefix(strings.TrimPrefix(text, "["), "@") }

// asMLIR makes strings of the attributes that keep HLO's text.
func asMLIR(root *ir.Op) *ir.Op {
	copied := root.Program().Freeze().Thaw()
	copied.Trailer = &ir.Trailer{Source: root.Program().Trailer.Source}
	for op := range copied.Root().Walk() {
		op.SetAttrs(quotedAll(op.Attrs()))
	}
	return copied.Root()
}

func quotedAll(attrs ir.Attrs) ir.Attrs {
	return ir.Map(attrs, func(attr ir.NamedAttr) ir.NamedAttr { return ir.Named(attr.Name, quoted(attr.Value)) })
}

func quoted(attr *ir.Attr) *ir.Attr {
	switch attr.Kind() {
	case ir.OpaqueAttr:
		return ir.String(verbatim(attr))
	case ir.ArrayAttr:
		return ir.Array(ir.Map(attr.Elems(), quoted)...)
	case ir.DictAttr:
		return ir.Dict(quotedAll(attr.Entries())...)
	}
	return attr
}

// verbatim returns the text that an attribute was read from, without the type that an elided literal has.
func verbatim(attr *ir.Attr) string {
	if attr.Kind() == ir.OpaqueAttr {
		return attr.Str()
	}
	return attr.String()
}
