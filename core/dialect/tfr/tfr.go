// Package tfr is the dialect in which TensorFlow defines composite ops in terms of others.
package tfr

import (
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// The ops of the dialect. A Func without a body declares the signature of a TensorFlow op.
const (
	Func       = "tfr.func"
	Call       = "tfr.call"
	Cast       = "tfr.cast"
	Constant   = "tfr.constant"
	BuildList  = "tfr.build_list"
	GetElement = "tfr.get_element"
)

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	one, many := opspec.Named("result"), opspec.Named("values...")
	ops := []opspec.Op{
		{
			Name: Func, Regions: opspec.Named("body"), Traits: ir.IsolatedFromAbove, DefaultDialect: "func",
			Format: "custom<Function>", Custom: opspec.Directives{"Function": funcs.Syntax},
		},
		{
			Name: Call, Operands: many, Results: opspec.Named("results..."), Attrs: opspec.Attrs("callee: symbol"),
			Format: funcs.CallFormat,
		},
		{Name: "tfr.return", Operands: many, Traits: ir.Pure | ir.Terminator, Format: funcs.ReturnFormat},
		{
			Name: Constant, Results: one, Attrs: opspec.Attrs("value: any"), Traits: ir.Pure,
			Format: "$value attr-dict `->` type($result)",
		},
		{
			Name: GetElement, Operands: opspec.Named("list; index"), Results: one, Traits: ir.Pure,
			Format: "$list `[` $index `]` attr-dict `:` functional-type(operands, results)",
		},
		{Name: Cast, Operands: opspec.Named("input"), Results: one, Traits: ir.Pure},
		{Name: BuildList, Operands: many, Results: one, Traits: ir.Pure},
	}
	return dialect.Dialect{Specs: opspec.Dialect{Name: "tfr", Ops: ops}}
}

// Kind splits a type such as !tfr.tensor_list<N, T> into its kind and the names of the attributes that it depends on.
// The kind is "" for a type of another dialect.
func Kind(t *ir.Type) (kind string, names []string) {
	text, owned := strings.CutPrefix(t.String(), "!tfr.")
	if !owned {
		return "", nil
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("<>, ", r) })
	return words[0], words[1:]
}
