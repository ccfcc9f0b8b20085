package executor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const (
	defaultParallelIterations = 10
	maxOutputs                = 1 << 16
)

// signature gives the types of a node's data operands and of its results, when the text has only the one type t.
type signature func(t *ir.Type, attrs ir.Attrs) (data, results []*ir.Type)

var predicateType, indexType = ir.Tensor(ir.I1), ir.Tensor(ir.I32)

func switchSignature(t *ir.Type, _ ir.Attrs) (data, results []*ir.Type) {
	return ir.Types(t, predicateType), ir.Types(t, t, ControlType)
}

func switchNSignature(t *ir.Type, attrs ir.Attrs) (data, results []*ir.Type) {
	return ir.Types(t, indexType), withControl(slices.Repeat(ir.Types(t), int(attrs.Get("num_outs").Int())))
}

func mergeSignature(t *ir.Type, _ ir.Attrs) (data, results []*ir.Type) {
	return ir.Types(t, t), ir.Types(t, indexType, ControlType)
}

func passSignature(t *ir.Type, _ ir.Attrs) (data, results []*ir.Type) {
	return ir.Types(t), ir.Types(t, ControlType)
}

func sourceSignature(t *ir.Type, _ ir.Attrs) (data, results []*ir.Type) {
	return nil, ir.Types(t, TokenType, ControlType)
}

// nodeType is ` : type` where the signature fits, and otherwise a function type. Operands past the types are controls.
func nodeType(short signature) syntax.Part {
	parse := func(p *syntax.Parser, d *syntax.Draft) {
		p.Expect(":")
		t := p.Type()
		if p.At(",") {
			p.Reject(d, "takes one type, or a function type")
		}
		if outputs := d.Attrs.Get("num_outs").Int(); outputs < 0 || outputs > maxOutputs {
			p.Reject(d, "cannot have %d outputs", outputs)
		}
		if t.Kind() == ir.FunctionKind {
			d.OperandTypes, d.Types = t.Inputs(), t.Results()
		} else {
			d.OperandTypes, d.Types = short(t, d.Attrs)
		}
		for len(d.OperandTypes) < len(d.Operands) {
			d.OperandTypes = withControl(d.OperandTypes)
		}
	}
	print := func(p *syntax.Printer, op *ir.Op) {
		t := op.Result(0).Type()
		if data, results := short(t, op.Attrs()); slices.Equal(data, ir.TypesOf(DataOperands(op))) && slices.Equal(results, op.ResultTypes()) {
			p.Text(" : ").Type(t)
		} else {
			p.Text(" : ").Signature(op)
		}
	}
	return syntax.Part{Parse: parse, Print: print}
}

var frameOptions = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		iterations := int64(defaultParallelIterations)
		if p.Accept("parallel_iterations") {
			iterations = p.Int()
		}
		d.Set("parallel_iterations", ir.Int64(iterations))
		d.Set("is_constant", ir.Bool(p.Accept("constant")))
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		if iterations := op.Attr("parallel_iterations").IntOr(defaultParallelIterations); iterations != defaultParallelIterations {
			p.Text(" parallel_iterations ").Int(iterations)
		}
		if op.Attr("is_constant").Bool() {
			p.Text(" constant ")
		}
	},
	Shows: []string{"parallel_iterations", "is_constant"},
}
