package llvm

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const (
	argAttrsAttr    = "arg_attrs"
	resultAttrsAttr = "res_attrs"
)

// signature is the text that functions and calls share: types, each of which may have attributes.
type signature struct {
	inputs, results []syntax.Arg
	// named counts the inputs that have a name.
	named    int
	variadic bool
}

func parseSignature(p *syntax.Parser, d *syntax.Draft) (s signature) {
	p.List("(", ")", func() {
		switch {
		case s.variadic:
			p.Failf("nothing may follow '...'")
		case p.AcceptEllipsis():
			s.variadic = true
		case p.AtOperand():
			s.inputs, s.named = append(s.inputs, p.Arg()), s.named+1
		default:
			s.inputs = append(s.inputs, p.UnnamedArg())
		}
	})
	s.results = p.FunctionResults()
	if len(s.results) > 1 {
		p.Reject(d, "has %d results, but may have only one", len(s.results))
	}
	setDictionaries(d, argAttrsAttr, s.inputs)
	setDictionaries(d, resultAttrsAttr, s.results)
	return s
}

func setDictionaries(d *syntax.Draft, name string, args []syntax.Arg) {
	if slices.ContainsFunc(args, func(arg syntax.Arg) bool { return len(arg.Attrs) > 0 }) {
		d.Set(name, ir.Array(ir.Map(args, func(arg syntax.Arg) *ir.Attr { return ir.Dict(arg.Attrs...) })...))
	}
}

func typesOf(args []syntax.Arg) []*ir.Type {
	return ir.Map(args, func(arg syntax.Arg) *ir.Type { return arg.Type })
}

func attrsAt(op *ir.Op, list string, i int) ir.Attrs { return op.Attr(list).At(i).Entries() }

func printResult(p *syntax.Printer, op *ir.Op, t *ir.Type) {
	if attrs := attrsAt(op, resultAttrsAttr, 0); len(attrs) > 0 {
		p.Text(" -> (").Type(t).AttrDict(attrs).Text(")")
	} else {
		p.Text(" -> ").Type(t)
	}
}
