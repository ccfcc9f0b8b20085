package memref

import (
	"fmt"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

const (
	global      = "memref.global"
	initialAttr = "initial_value"
)

var globalOp = opspec.Op{
	Name:   global,
	Format: "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` custom<Contents> attr-dict",
	Custom: opspec.Directives{"Contents": syntax.Part{
		Parse: parseContents, Print: printContents, Shows: []string{"type", initialAttr},
	}},
	Verify: opspec.Checks(opspec.Locally(checkGlobal)),
}

func parseContents(p *syntax.Parser, d *syntax.Draft) {
	t := p.Type()
	if !t.IsMemRef() || !t.IsStatic() {
		p.Refuse(d, "needs a memref of static shape, not %s", t)
	}
	d.Set("type", ir.OfType(t))
	switch {
	case !p.Accept("="):
	case p.Accept("uninitialized"):
		d.Set(initialAttr, ir.Unit)
	default:
		d.Set(initialAttr, p.Elements(ir.Tensor(t.Elem(), t.Shape()...)))
	}
}

func printContents(p *syntax.Printer, op *ir.Op) {
	p.Text(" ").Type(op.Attr("type").Type())
	switch initial := op.Attr(initialAttr); initial {
	case nil:
	case ir.Unit:
		p.Text(" = uninitialized")
	default:
		p.Text(" = ").Elements(initial)
	}
}

func checkGlobal(op *ir.Op) error {
	t, initial := op.Attr("type").Type(), op.Attr(initialAttr)
	alignment := op.Attr("alignment").IntOr(1)
	switch {
	case !t.IsMemRef() || !t.IsStatic():
		return op.Errorf("needs a memref of static shape, not %s", t)
	case alignment <= 0 || alignment&(alignment-1) != 0:
		return op.Errorf("needs a power of two as its alignment, not %d", alignment)
	case initial == nil || initial == ir.Unit:
		return nil
	case initial.Type().Elem() != t.Elem() || !ir.CompatibleShapes(initial.Type(), t):
		return op.Errorf("needs elements that fill %s as its initial value", t)
	}
	return nil
}

var getGlobal = opspec.Op{
	Name:   "memref.get_global",
	Verify: opspec.Checks(checkGetGlobal),
	Eval:   opspec.Prepared(prepareGetGlobal),
}

func checkGetGlobal(symbols opspec.Symbols, op *ir.Op) error {
	name := op.Attr("name")
	switch target := symbols.Symbol(op, name); {
	case target == nil && op.Program().Trailer.Dumped:
		return nil // A dump may show a function without its module.
	case !target.Is(global):
		return op.Errorf("refers to %s, but there is no such global", name)
	case target.Attr("type").Type() != op.Result(0).Type():
		return op.Errorf("gives %s, but %s is %s", op.Result(0).Type(), name, target.Attr("type").Type())
	}
	return nil
}

func prepareGetGlobal(op *ir.Op) (opspec.Evaluator, error) {
	name := op.Attr("name")
	for target := range ir.SymbolTableOf(op).Body().Ops() {
		if target.Is(global) && ir.SymbolName(target) == name.Str() && target.HasAttr(initialAttr) {
			key := fmt.Sprint(global, target.ID())
			return func(c *opspec.Call) (err error) {
				c.Out[0].Object = c.Machine.Global(key, func() (b opspec.Object) {
					b, err = newGlobal(c, target)
					return b
				})
				return err
			}, nil
		}
	}
	return nil, tensor.Unsupported(fmt.Sprintf("refers to %s, whose contents are defined elsewhere", name))
}

func newGlobal(c *opspec.Call, op *ir.Op) (opspec.Object, error) {
	t, initial := op.Attr("type").Type(), op.Attr(initialAttr)
	b, err := New(c, interp.Static, t, t.Shape())
	if err != nil {
		return nil, err
	}
	if initial == ir.Unit {
		return b, nil
	}
	contents, err := interp.Constant(c, initial)
	if err != nil {
		return nil, err
	}
	err = Fill(b, contents)
	if op.HasAttr("constant") {
		b.Memory.Protect()
	}
	return b, err
}
