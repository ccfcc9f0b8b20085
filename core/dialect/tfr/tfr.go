// Package tfr is the dialect in which TensorFlow defines composite ops in terms of others.
package tfr

import (
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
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

func init() {
	define := func(name string, traits ir.Trait, format *syntax.Format) {
		if ir.Define(ir.OpDef{Name: name, Dialect: "tfr", Known: true, Traits: traits}); format != nil {
			syntax.Register(*format, name)
		}
	}
	define(Func, ir.IsolatedFromAbove, new(funcs.Format()))
	define(Call, 0, new(syntax.Declare(syntax.SymbolAttr("callee"), syntax.CallOperands, syntax.Attributes, syntax.FunctionalType)))
	define("tfr.return", ir.Pure|ir.Terminator, new(syntax.Declare(syntax.Attributes, syntax.TypedOperands)))
	define(Constant, ir.Pure, &syntax.Format{Parse: parseConstant, Print: printConstant,
		Fits: func(op *ir.Op) bool { return op.HasAttr("value") && op.NumResults() == 1 }})
	define(GetElement, ir.Pure, new(syntax.Declare(subscript, syntax.Attributes, syntax.FunctionalType)))
	define(Cast, ir.Pure, nil)
	define(BuildList, ir.Pure, nil)
}

var subscript = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		d.Operands = append(d.Operands, p.Operand())
		p.List("[", "]", func() { d.Operands = append(d.Operands, p.Operand()) })
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		p.Text(" ").Value(op.Operand(0)).Text("[").Value(op.Operand(1)).Text("]")
	},
	Fits: func(op *ir.Op) bool { return op.NumOperands() == 2 },
}

func parseConstant(p *syntax.Parser, d *syntax.Draft) {
	d.Set("value", p.Attr())
	p.AttrDict(d)
	p.Expect("->")
	d.Types = ir.Types(p.Type())
}

func printConstant(p *syntax.Printer, op *ir.Op) {
	p.Text(" ").Attr(op.Attr("value")).AttrDict(op.Attrs(), "value").Text(" -> ").Type(op.Result(0).Type())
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
