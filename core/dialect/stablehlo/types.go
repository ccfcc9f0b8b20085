package stablehlo

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// typeDirectives are those of each op that has none of its own.
var typeDirectives = opspec.Directives{
	"OneType": oneType, "SelectTypes": selectTypes, "ComplexType": complexType, "TupleType": tupleType,
	"Pairwise": pairwise, "Arrow": arrowTypes,
}

// shortType is a signature that has a short spelling when brief returns its types. Expand undoes that.
func shortType(brief func(*ir.Op) []*ir.Type, expand func(d *syntax.Draft, types []*ir.Type) bool) syntax.Part {
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) {
			if p.Expect(":"); p.At("(") {
				d.OperandTypes, d.Types = p.Signature()
			} else if !expand(d, p.Types()) {
				p.Reject(d, "needs a whole signature, such as (tensor<f32>) -> tensor<f32>")
			}
		},
		Print: func(p *syntax.Printer, op *ir.Op) {
			if p.Text(" : "); op.NumResults() == 1 && brief(op) != nil {
				p.Types(brief(op))
			} else {
				p.Signature(op)
			}
		},
	}
}

var oneType = shortType(func(op *ir.Op) []*ir.Type {
	if t := syntax.OnlyType(op); t != nil {
		return ir.Types(t)
	}
	return nil
}, func(d *syntax.Draft, types []*ir.Type) bool {
	d.SetOneType(types[0], 1)
	return len(types) == 1
})

var selectTypes = shortType(func(op *ir.Op) []*ir.Type {
	if types, result := op.OperandTypes(), op.Result(0).Type(); len(types) == 3 && types[1] == result && types[2] == result {
		return types[:2]
	}
	return nil
}, func(d *syntax.Draft, types []*ir.Type) bool {
	value := types[len(types)-1]
	d.OperandTypes, d.Types = ir.Types(types[0], value, value), ir.Types(value)
	return len(types) == 2
})

// partsOf returns the type of a complex tensor's real part, or nil.
func partsOf(t *ir.Type) *ir.Type {
	if !t.IsTensor() || t.Elem().Kind() != ir.ComplexKind {
		return nil
	}
	return t.WithElem(t.Elem().Part())
}

var complexType = shortType(func(op *ir.Op) []*ir.Type {
	if part := partsOf(op.Result(0).Type()); slices.Equal(op.OperandTypes(), ir.Types(part, part)) {
		return op.ResultTypes()
	}
	return nil
}, func(d *syntax.Draft, types []*ir.Type) bool {
	part := partsOf(types[0])
	d.OperandTypes, d.Types = ir.Types(part, part), types
	return len(types) == 1 && part != nil
})

var tupleType = shortType(func(op *ir.Op) []*ir.Type {
	if op.Result(0).Type() == ir.Tuple(op.OperandTypes()...) {
		return op.ResultTypes()
	}
	return nil
}, func(d *syntax.Draft, types []*ir.Type) bool {
	d.OperandTypes, d.Types = types[0].Params(), types
	return len(types) == 1 && types[0].Kind() == ir.TupleKind
})

// pairwise is ` %a, %b : a, b` for an op whose results are like its operands, or `()`.
var pairwise = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		if p.Accept("(") {
			p.Expect(")")
			return
		}
		d.Operands, d.OperandTypes = p.TypedOperands(d)
		d.Types = d.OperandTypes
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		if op.NumOperands() == 0 {
			p.Text("()")
		} else {
			p.Text(" ").TypedValues(op.Operands())
		}
	},
	Fits: func(op *ir.Op) bool { return slices.Equal(op.OperandTypes(), op.ResultTypes()) },
}

// arrowTypes is ` : a, b -> c` or ` : a -> (b, c)`.
var arrowTypes = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		p.Expect(":")
		d.OperandTypes = p.Types()
		p.Expect("->")
		d.Types = p.ResultTypes()
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		p.Text(" : ").Types(op.OperandTypes()).Text(" -> ").Text(string(ir.AppendResultTypes(nil, op.ResultTypes())))
	},
	Fits: func(op *ir.Op) bool { return op.NumOperands() > 0 },
}

// constantSyntax is ` dense<1> : type`, or the generic form if the result has another type than the value, as a quantized one has.
var constantSyntax = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		if p.Accept("(") {
			p.Expect(")")
			p.GenericTail(d)
			return
		}
		p.AttrDict(d)
		value := p.Attr()
		if value.Type() == nil {
			p.Reject(d, "needs a value with a type")
		}
		d.Set("value", value)
		d.Types = ir.Types(value.Type())
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		if value := op.Attr("value"); value.Type() == op.Result(0).Type() {
			p.AttrDict(op.Attrs(), "value").Text(" ").Attr(value)
		} else {
			p.GenericTail(op)
		}
	},
	Fits: func(op *ir.Op) bool { return op.NumOperands() == 0 && op.NumResults() == 1 && op.HasAttr("value") },
}
