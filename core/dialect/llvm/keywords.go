package llvm

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// wordOf returns the word for the value of an enum attribute, or "" if the op has none.
func wordOf(op *ir.Op, name string) string { return opspec.Of(op).Attr(name).Word(op.Attr(name)) }

// keyword is an enum that is written as a bare word. If the text has none, the attribute gets the one that is implied,
// which is printed only if it is spelt out.
type keyword struct {
	attr, implied string
	spelt         bool
}

var (
	linkage     = keyword{attr: "linkage", implied: "external"}
	visibility  = keyword{attr: "visibility_"}
	unnamedAddr = keyword{attr: "unnamed_addr"}
	convention  = keyword{attr: "CConv", implied: "ccc"}
	tailCall    = keyword{attr: "TailCallKind", implied: "none"}
)

// keywordDirectives let a format name the keywords.
var keywordDirectives = opspec.Directives{
	"Linkage": linkage.part(), "SpeltLinkage": keyword{linkage.attr, linkage.implied, true}.part(),
	"Visibility": visibility.part(), "UnnamedAddr": unnamedAddr.part(),
	"Convention": convention.part(), "TailCall": tailCall.part(),
}

func (k keyword) part() syntax.Part {
	fits := func(op *ir.Op) bool {
		attr := opspec.Of(op).Attr(k.attr)
		isKnown := slices.Contains(enumOf(attr).Words(), wordOf(op, k.attr))
		return !op.HasAttr(k.attr) && !attr.Required || isKnown && attr.Allows(op.Attr(k.attr))
	}
	return syntax.Part{Parse: k.parse, Print: k.print, Shows: []string{k.attr}, Fits: fits}
}

func enumOf(attr *opspec.Attr) *opspec.Enum {
	if attr.Enum != nil {
		return attr.Enum
	}
	return opspec.EnumNamed(attr.Kind)
}

func (k keyword) parse(p *syntax.Parser, d *syntax.Draft) {
	attr := opspec.OfDef(d.Def).Attr(k.attr)
	enum := enumOf(attr)
	number, _ := enum.Value(k.implied)
	if p.AtWord() && p.AtEnum(enum) {
		number = p.Enum(enum)
	}
	if attr.Number != nil {
		d.Set(k.attr, ir.Int(attr.Number, number))
	} else {
		d.Set(k.attr, ir.Opaque(attr.Kind+"<"+enum.Spell(number)+">", nil))
	}
}

func (k keyword) print(p *syntax.Printer, op *ir.Op) {
	if word := wordOf(op, k.attr); word != "" && (word != k.implied || k.spelt) {
		p.Text(" ").Text(word)
	}
}
