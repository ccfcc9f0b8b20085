package stablehlo

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// parseReduce reads `(%x init: %zero), ... [applies op] across dimensions = [0] : signature [reducer(a, b) ... {...}]`.
func (f flavor) parseReduce(p *syntax.Parser, d *syntax.Draft) {
	var inputs, initial []syntax.Ref
	for p.Accept("(") {
		inputs = append(inputs, p.Operand())
		p.Expect("init", ":")
		initial = append(initial, p.Operand())
		p.Expect(")")
		p.Accept(",")
	}
	d.Operands = append(inputs, initial...)
	applied := ""
	if p.Accept("applies") {
		applied = p.Word()
	}
	p.Expect("across", "dimensions", "=")
	d.Set("dimensions", f.vector(ir.I64, parseInts(p)))
	p.AttrDict(d)
	p.Expect(":")
	d.OperandTypes, d.Types = p.Signature()
	if applied != "" {
		f.buildReducer(p, d, applied)
		return
	}
	p.Expect("reducer")
	var first, second []syntax.Arg
	for p.Accept("(") {
		first = append(first, p.Arg())
		p.Expect(",")
		second = append(second, p.Arg())
		p.Expect(")")
	}
	p.Region(d, append(first, second...)...)
}

func (f flavor) buildReducer(p *syntax.Parser, d *syntax.Draft, applied string) {
	if len(d.OperandTypes) != 2 || !d.OperandTypes[0].IsTensor() {
		p.Reject(d, "can apply an op only to one tensor")
	}
	scalar, region := ir.Tensor(d.OperandTypes[0].Elem()), &ir.Region{}
	body := region.AddBlock(scalar, scalar)
	result := ir.AtEnd(body).Value(applied, body.Args(), scalar)
	p.Terminate(d, region, f.op("return"), result)
	d.Regions = append(d.Regions, region)
}

func fitsReduce(op *ir.Op) bool {
	kind := op.Attr("dimensions").Kind()
	return op.NumOperands() > 0 && op.NumOperands()%2 == 0 && (kind == ir.DenseAttr || kind == ir.DenseArrayAttr) &&
		len(op.Regions()) == 1 && len(op.Region(0).Blocks()) == 1 && len(op.Body().Args()) == op.NumOperands()
}

// appliedOp returns the op of a reducer that does nothing but apply it to its two arguments, or nil.
func (f flavor) appliedOp(op *ir.Op) *ir.Op {
	body := op.Body()
	if body.Len() != 2 || op.NumOperands() != 2 || !op.Operand(0).Type().IsTensor() {
		return nil
	}
	inner := body.First()
	if inner.Dialect() != string(f) || !inner.Has(ir.Commutative) || len(inner.Attrs()) > 0 || inner.NumResults() != 1 ||
		syntax.OnlyType(inner) != ir.Tensor(op.Operand(0).Type().Elem()) || !slices.Equal(inner.Operands(), body.Args()) ||
		!body.Last().Is(f.op("return")) || !slices.Equal(body.Last().Operands(), inner.Results()) {
		return nil
	}
	return inner
}

func (f flavor) printReduce(p *syntax.Printer, op *ir.Op) {
	count, inner := op.NumOperands()/2, f.appliedOp(op)
	for i := range count {
		p.Comma(i).Text("(").Value(op.Operand(i)).Text(" init: ").Value(op.Operand(count + i)).Text(")")
	}
	if inner != nil {
		p.Text(" applies " + inner.Name())
	}
	p.Text(" across dimensions = "+spellInts(op.Attr("dimensions").Ints())).AttrDict(op.Attrs(), "dimensions").Text(" : ").Signature(op)
	if inner != nil {
		return
	}
	p.Newline().Text(" reducer")
	for i := range count {
		p.Text("(").Arg(op.Body().Arg(i), nil).Text(", ").Arg(op.Body().Arg(count+i), nil).Text(") ")
	}
	p.Text(" ").Region(op.Region(0), syntax.HideArgs)
}

// parseWhile reads `(%iterArg = %x, ...) : types [attributes {...}] cond {...} do {...}`.
func parseWhile(p *syntax.Parser, d *syntax.Draft) {
	var names []syntax.Ref
	p.List("(", ")", func() {
		names = append(names, p.Operand())
		p.Expect("=")
		d.Operands = append(d.Operands, p.Operand())
	})
	if len(names) > 0 {
		p.Expect(":")
		if d.Types = p.Types(); len(d.Types) != len(names) {
			p.Reject(d, "has %d operands, but %d types for them", len(names), len(d.Types))
		}
	}
	if d.OperandTypes = d.Types; p.Accept("attributes") {
		p.AttrDict(d)
	}
	arguments := make([]syntax.Arg, len(names))
	for i, name := range names {
		arguments[i] = syntax.NamedArg(name, d.Types[i])
	}
	for _, word := range []string{"cond", "do"} {
		p.Expect(word)
		p.Region(d, arguments...)
	}
}

func fitsWhile(op *ir.Op) bool {
	types := op.OperandTypes()
	return len(op.Regions()) == 2 && slices.Equal(types, op.ResultTypes()) && !slices.ContainsFunc(op.Regions(), func(r *ir.Region) bool {
		return r.Entry() == nil || !slices.Equal(ir.TypesOf(r.Entry().Args()), types)
	})
}

func printWhile(p *syntax.Printer, op *ir.Op) {
	p.Text("(")
	for i, argument := range op.Region(1).Entry().Args() {
		p.Comma(i).Value(argument).Text(" = ").Value(op.Operand(i))
	}
	if p.Text(")"); op.NumOperands() > 0 {
		p.Text(" : ").Types(op.OperandTypes())
	}
	p.KeywordAttrDict(op.Attrs()).Newline().Text(" cond ").Region(op.Region(0), syntax.HideArgs)
	p.Text(" do ").Region(op.Region(1), syntax.HideArgs)
}
