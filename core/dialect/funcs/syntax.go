package funcs

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func init() {
	syntax.Register(Format(), Func)
	syntax.Register(syntax.Declare(syntax.Attributes, syntax.TypedOperands), Return)
	syntax.Register(syntax.Declare(syntax.SymbolAttr("callee"), syntax.CallOperands, syntax.Attributes, syntax.FunctionalType), Call)
	syntax.Register(syntax.Declare(syntax.Attributes, syntax.SymbolAttr("value"), syntax.OneType(1)), "func.constant")
	syntax.NameResults(syntax.Named("f"), "func.constant")
	syntax.Register(syntax.Format{Parse: parseIndirectCall, Print: printIndirectCall}, "func.call_indirect")
}

// Format is the syntax of func.func, which other dialects borrow.
func Format() syntax.Format {
	return syntax.Format{Parse: parseFunc, Print: printFunc, DefaultDialect: "func"}
}

func parseFunc(p *syntax.Parser, d *syntax.Draft) {
	if p.At("private") || p.At("public") || p.At("nested") {
		d.Set(dialect.VisibilityAttr, ir.String(p.Word()))
	}
	d.Set(dialect.SymbolNameAttr, ir.String(p.SymbolName()))
	var args, results []syntax.Arg
	named := 0
	p.List("(", ")", func() {
		if p.AtOperand() {
			args, named = append(args, p.Arg()), named+1
		} else {
			args = append(args, unnamed(p))
		}
	})
	if p.Accept("->") {
		if p.At("(") {
			p.List("(", ")", func() { results = append(results, unnamed(p)) })
		} else {
			results = []syntax.Arg{{Type: p.Type()}}
		}
	}
	if p.Accept("attributes") {
		d.SetAll(p.Dict())
	}
	typeOf, attrsOf := func(a syntax.Arg) *ir.Type { return a.Type }, func(a syntax.Arg) ir.Attrs { return a.Attrs }
	d.SetAll(ir.MakeAttrs(ir.Named(typeAttr, ir.OfType(ir.Function(ir.Map(args, typeOf), ir.Map(results, typeOf)))),
		ir.Named(argAttrsAttr, dictArray(ir.Map(args, attrsOf))), ir.Named(resultAttrsAttr, dictArray(ir.Map(results, attrsOf)))))
	switch {
	case named > 0 && named < len(args):
		p.Reject(d, "must name all of its arguments, or none")
	case !p.At("{"):
		d.Regions = append(d.Regions, &ir.Region{})
	case p.Region(d, args[:named]...).Entry() == nil:
		p.Reject(d, "has an empty body")
	}
}

func unnamed(p *syntax.Parser) syntax.Arg {
	arg := syntax.Arg{Type: p.Type()}
	if p.At("{") {
		arg.Attrs = p.Dict()
	}
	if p.Accept("loc") {
		p.Bracketed()
	}
	return arg
}

func printFunc(p *syntax.Printer, fn *ir.Op) {
	if visibility := fn.Attr(dialect.VisibilityAttr); visibility != nil {
		p.Text(" ").Text(visibility.Str())
	}
	p.Text(" ").Attr(Ref(fn)).Text("(")
	for i, t := range Type(fn).Inputs() {
		if p.Comma(i); fn.Body() != nil {
			p.Arg(fn.Body().Arg(i), ArgAttrs(fn, i))
		} else {
			p.Type(t).AttrDict(ArgAttrs(fn, i))
		}
	}
	p.Text(")")
	switch results := Type(fn).Results(); {
	case len(results) == 1 && results[0].Kind() != ir.FunctionKind && len(ResultAttrs(fn, 0)) == 0:
		p.Text(" -> ").Type(results[0])
	case len(results) > 0:
		p.Text(" -> (")
		for i, t := range results {
			p.Comma(i).Type(t).AttrDict(ResultAttrs(fn, i))
		}
		p.Text(")")
	}
	p.KeywordAttrDict(fn.Attrs(), dialect.SymbolNameAttr, dialect.VisibilityAttr, typeAttr, argAttrsAttr, resultAttrsAttr)
	if fn.Body() != nil {
		p.Text(" ").Region(fn.Region(0), syntax.HideArgs)
	}
}

func parseIndirectCall(p *syntax.Parser, d *syntax.Draft) {
	d.Operands = append(d.Operands, p.Operand())
	syntax.CallOperands.Parse(p, d)
	p.AttrDict(d)
	p.Expect(":")
	callee := p.Type()
	d.OperandTypes, d.Types = append(ir.Types(callee), callee.Inputs()...), callee.Results()
}

func printIndirectCall(p *syntax.Printer, op *ir.Op) {
	p.Text(" ").Value(op.Operand(0)).Text("(").Values(op.Operands()[1:]).Text(")").AttrDict(op.Attrs()).Text(" : ").Type(op.Operand(0).Type())
}
