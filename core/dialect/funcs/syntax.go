package funcs

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Syntax is all the text of a func.func, which other dialects borrow.
var Syntax = syntax.Part{
	Parse: parseFunc,
	Print: printFunc,
	Fits:  func(fn *ir.Op) bool { return Type(fn).Kind() == ir.FunctionKind && Name(fn) != "" },
}

func parseFunc(p *syntax.Parser, d *syntax.Draft) {
	if p.At("private") || p.At("public") || p.At("nested") {
		d.Set(ir.VisibilityAttr, ir.String(p.Word()))
	}
	d.Set(ir.SymbolNameAttr, ir.String(p.SymbolName()))
	var args []syntax.Arg
	named := 0
	p.List("(", ")", func() {
		if p.AtOperand() {
			args, named = append(args, p.Arg()), named+1
		} else {
			args = append(args, p.UnnamedArg())
		}
	})
	results := p.FunctionResults()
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

func printFunc(p *syntax.Printer, fn *ir.Op) {
	if visibility := fn.Attr(ir.VisibilityAttr); visibility != nil {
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
	p.KeywordAttrDict(fn.Attrs(), ir.SymbolNameAttr, ir.VisibilityAttr, typeAttr, argAttrsAttr, resultAttrsAttr)
	if fn.Body() != nil {
		p.Text(" ").Region(fn.Region(0), syntax.HideArgs)
	}
}
