package llvm

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const (
	globalName     = "llvm.mlir.global"
	aliasName      = "llvm.mlir.alias"
	globalTypeAttr = "global_type"
	symbolAttr     = "global_name"

	globalKeywords = "custom<SpeltLinkage> custom<Visibility> (`thread_local` $thread_local_^)? custom<UnnamedAddr> "
)

func globalOps() []opspec.Op {
	return []opspec.Op{
		{
			Name:  globalName,
			Attrs: opspec.Attrs("sym_name: name"),
			Format: globalKeywords + "(`constant` $constant^)? $sym_name `(` ($value^)? `)`" + comdatFormat +
				"custom<Rest>",
			Custom: opspec.Directives{"Rest": syntax.Part{Parse: parseGlobal, Print: printGlobal, Fits: hasGlobalType}},
			Verify: locally(checkGlobal),
		},
		{
			Name:   aliasName,
			Attrs:  opspec.Attrs("sym_name: name"),
			Format: globalKeywords + "$sym_name attr-dict `:` $alias_type $initializer",
		},
		{
			Name: "llvm.mlir.addressof", Verify: opspec.Checks(checkAddress), Eval: evalAddress, Cost: opspec.Free,
			Gives: func(op *ir.Op) *ir.Attr { return op.Attr("global_name") },
		},
		{Name: "llvm.intr.threadlocal.address", Eval: passOn},
	}
}

func hasGlobalType(op *ir.Op) bool { return op.Attr(globalTypeAttr).Kind() == ir.TypeAttr }

func stringType(text *ir.Attr) *ir.Type { return arrayOf(int64(len(text.Str())), ir.I8) }

func parseGlobal(p *syntax.Parser, d *syntax.Draft) {
	p.AttrDict(d)
	if initial := d.Attrs.Get(valueAttr); initial.Kind() == ir.StringAttr && !p.At(":") {
		d.Set(globalTypeAttr, ir.OfType(stringType(initial)))
	} else {
		p.Expect(":")
		d.Set(globalTypeAttr, ir.OfType(p.Type()))
	}
	if p.At("{") {
		p.Region(d)
	} else {
		d.Regions = append(d.Regions, &ir.Region{})
	}
}

// printGlobal writes the dictionary itself, since that has the address space even where it is the default.
func printGlobal(p *syntax.Printer, op *ir.Op) {
	p.AttrDict(op.Attrs(), ir.SymbolNameAttr, globalTypeAttr, valueAttr, "constant", "comdat", "thread_local_",
		linkage.attr, visibility.attr, unnamedAddr.attr)
	if op.Attr(valueAttr).Kind() != ir.StringAttr {
		p.Text(" : ").Attr(op.Attr(globalTypeAttr))
	}
	if op.Body() != nil {
		p.Text(" ").Region(op.Region(0), syntax.WholeRegion)
	}
}

func checkGlobal(op *ir.Op) error {
	t, initial := op.Attr(globalTypeAttr).Type(), op.Attr(valueAttr)
	switch {
	case initial.Kind() == ir.StringAttr && t != stringType(initial):
		return op.Errorf("needs the type %s for its string, not %s", stringType(initial), t)
	case op.Body() == nil || op.Body().Last() == nil:
		return nil
	case initial != nil:
		return op.Errorf("cannot have both a value and a region")
	}
	last := op.Body().Last()
	return opspec.SameTypes(last, "operands", last.OperandTypes(), "the global's types", ir.Types(t))
}

func checkAddress(symbols opspec.Symbols, op *ir.Op) error {
	if target := symbols.Symbol(op, op.Attr(symbolAttr)); !target.Is(globalName, aliasName, Func) {
		return op.Errorf("refers to %s, but there is no such global or function", op.Attr(symbolAttr))
	}
	return nil
}

var evalAddress = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	var address value
	return func(c *opspec.Call) (err error) {
		if address.Bits == 0 {
			l := linkerOf(c)
			address.Bits, err = l.addressOf(c, l.symbols(op).Resolve(op.Attr(symbolAttr)))
		}
		c.Out[0] = address
		return err
	}, nil
})
