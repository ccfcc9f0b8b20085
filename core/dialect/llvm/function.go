package llvm

import (
	"fmt"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// Func is the name of the dialect's function.
const Func = "llvm.func"

const (
	functionTypeAttr = "function_type"
	scaleRangeAttr   = "vscale_range"
	scaleRangeText   = "#llvm.vscale_range<minRange = %d : i32, maxRange = %d : i32>"
	comdatFormat     = " (`comdat` `(` $comdat^ `)`)? "
)

// Signature returns the types that a function declares. It has at most one result.
func Signature(fn *ir.Op) (inputs, results []*ir.Type) {
	if t := fn.Attr(functionTypeAttr).Type(); isFunction(t) {
		return inputsOf(t), resultsOf(t)
	}
	return nil, nil
}

func functionOps() []opspec.Op {
	text := syntax.Part{Parse: parseFunction, Print: printFunction, Fits: fitsText}
	return []opspec.Op{
		{
			Name:   Func,
			Format: "custom<Linkage> custom<Visibility> custom<UnnamedAddr> custom<Convention> custom<Function>",
			Custom: opspec.Directives{"Function": text},
			Verify: locally(checkFunction),
		},
		{Name: "llvm.return", Verify: locally(checkReturn)},
	}
}

func checkFunction(fn *ir.Op) error {
	inputs, results := Signature(fn)
	switch kind := wordOf(fn, linkage.attr); {
	case !isFunction(fn.Attr(functionTypeAttr).Type()):
		return fn.Errorf("needs an !llvm.func as '%s'", functionTypeAttr)
	case fn.HasAttr(argAttrsAttr) && fn.Attr(argAttrsAttr).Len() != len(inputs):
		return fn.Errorf("needs one entry in '%s' for each argument", argAttrsAttr)
	case fn.HasAttr(resultAttrsAttr) && fn.Attr(resultAttrsAttr).Len() != len(results):
		return fn.Errorf("needs one entry in '%s' for each result", resultAttrsAttr)
	case kind == "common":
		return fn.Errorf("cannot have common linkage")
	case fn.Body() != nil:
		return opspec.SameTypes(fn, "arguments", ir.TypesOf(fn.Body().Args()), "those that it declares", inputs)
	case kind != "external" && kind != "extern_weak":
		return fn.Errorf("has no body, so its linkage must be external or extern_weak")
	}
	return nil
}

func checkReturn(op *ir.Op) error {
	if !op.Parent().Is(Func) || !op.Parent().Def().Known {
		return nil
	}
	_, results := Signature(op.Parent())
	return opspec.SameTypes(op, "operands", op.OperandTypes(), "the function's results", results)
}

func fitsText(fn *ir.Op) bool {
	_, _, hasRange := scaleRange(fn)
	return checkFunction(fn) == nil && ir.SymbolName(fn) != "" && hasRange == fn.HasAttr(scaleRangeAttr)
}

func scaleRange(fn *ir.Op) (least, most int64, found bool) {
	if !fn.HasAttr(scaleRangeAttr) {
		return 0, 0, false
	}
	_, err := fmt.Sscanf(fn.Attr(scaleRangeAttr).Str(), scaleRangeText, &least, &most)
	return least, most, err == nil
}

func parseFunction(p *syntax.Parser, d *syntax.Draft) {
	d.Set(ir.SymbolNameAttr, ir.String(p.SymbolName()))
	s := parseSignature(p, d)
	d.Set(functionTypeAttr, ir.OfType(functionOf(typesOf(s.inputs), typesOf(s.results), s.variadic)))
	if p.AcceptAll(scaleRangeAttr, "(") {
		least := p.Int()
		p.Expect(",")
		d.Set(scaleRangeAttr, ir.Opaque(fmt.Sprintf(scaleRangeText, least, p.Int()), nil))
		p.Expect(")")
	}
	if p.AcceptAll("comdat", "(") {
		d.Set("comdat", p.Attr())
		p.Expect(")")
	}
	if p.Accept("attributes") {
		d.SetAll(p.Dict())
	}
	switch {
	case s.named > 0 && s.named < len(s.inputs):
		p.Reject(d, "must name all of its arguments, or none")
	case p.At("{"):
		p.Region(d, s.inputs[:s.named]...)
	default:
		d.Regions = append(d.Regions, &ir.Region{})
	}
}

func printFunction(p *syntax.Printer, fn *ir.Op) {
	inputs, results := Signature(fn)
	p.Text(" ").Attr(ir.Symbol(ir.SymbolName(fn))).Text("(")
	for i, t := range inputs {
		if fn.Body() != nil {
			p.Comma(i).Arg(fn.Body().Arg(i), attrsAt(fn, argAttrsAttr, i))
		} else {
			p.Comma(i).Type(t).AttrDict(attrsAt(fn, argAttrsAttr, i))
		}
	}
	if isVariadic(fn.Attr(functionTypeAttr).Type()) {
		p.Comma(len(inputs)).Text("...")
	}
	p.Text(")")
	if len(results) > 0 {
		printResult(p, fn, results[0])
	}
	if least, most, found := scaleRange(fn); found {
		p.Text(" vscale_range(").Int(least).Text(", ").Int(most).Text(")")
	}
	if fn.HasAttr("comdat") {
		p.Text(" comdat(").Attr(fn.Attr("comdat")).Text(")")
	}
	p.KeywordAttrDict(fn.Attrs(), ir.SymbolNameAttr, functionTypeAttr, argAttrsAttr, resultAttrsAttr, scaleRangeAttr,
		"comdat", linkage.attr, visibility.attr, unnamedAddr.attr, convention.attr)
	if fn.Body() != nil {
		p.Text(" ").Region(fn.Region(0), syntax.HideArgs)
	}
}
