package executor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const defaultParallelIterations = 10

func init() {
	operands, attributes := syntax.OperandList, syntax.Attributes
	syntax.RegisterTypes("tf_executor", func(_ *syntax.Parser, name string) *ir.Type {
		return map[string]*ir.Type{"control": ControlType, "token": TokenType}[name]
	})
	syntax.Register(syntax.Format{Parse: parseGraph, Print: printGraph}, Graph)
	syntax.Register(IslandFormat("wraps", Yield, ControlType), Island)
	syntax.Register(syntax.Declare(syntax.TypedOperands, attributes), Fetch, Yield)
	syntax.Register(syntax.Declare(operands, nodeType(switchSignature), attributes), Switch)
	syntax.Register(syntax.Declare(operands, nodeType(mergeSignature), attributes), Merge)
	syntax.Register(syntax.Declare(operands, nodeType(passSignature), attributes), LoopCond, Exit)
	syntax.Register(syntax.Declare(operands, syntax.Literal(" frame"), syntax.StringAttr("frame_name"), frameOptions,
		nodeType(passSignature), attributes), Enter)
	syntax.Register(syntax.Declare(switchNOperands, nodeType(switchNSignature), attributes), SwitchN)
	syntax.Register(syntax.Declare(nodeType(sourceSignature), attributes), Source)
	syntax.Register(syntax.Declare(sinkOperands, attributes), Sink)
	syntax.Register(syntax.Declare(triggerOperands, attributes), ControlTrigger)
	syntax.NameResults(OutputsAndControl, Island, SwitchN)
	syntax.NameResults(syntax.Named("falseOutput", "trueOutput", "control"), Switch)
	syntax.NameResults(syntax.Named("output", "value_index", "control"), Merge)
	syntax.NameResults(syntax.Named("output", "token", "control"), Source)
	syntax.NameResults(syntax.Named("output", "control"), Enter, Exit, LoopCond)
}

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

var switchNOperands = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		d.Operands = p.Operands()
		p.Expect("of")
		outputs := p.Int()
		if outputs < 0 || outputs > 1<<16 {
			p.Reject(d, "cannot have %d outputs", outputs)
		}
		if d.Set("num_outs", ir.Int64(outputs)); p.At("(") {
			syntax.CallOperands.Parse(p, d)
		}
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		if p.Text(" ").Values(op.Operands()[:2]).Text(" of ").Int(int64(op.NumResults() - 1)); op.NumOperands() > 2 {
			p.Text(" (").Values(op.Operands()[2:]).Text(")")
		}
	},
	Shows: []string{"num_outs"},
}

var sinkOperands = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		p.Expect("[")
		d.AddOperands(TokenType, p.Operand())
		p.Expect("]")
		d.AddOperands(nil, p.Operand())
		if p.Accept(",") {
			d.AddOperands(ControlType, p.Operands()...)
		}
		p.Expect(":")
		d.OperandTypes[1] = p.Type()
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		p.Text("[").Value(op.Operand(0)).Text("] ").Values(op.Operands()[1:]).Text(" : ").Type(op.Operand(1).Type())
	},
}

var triggerOperands = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		d.AddOperands(ControlType, p.Operands()...)
		d.Types = ir.Types(ControlType)
	},
	Print: func(p *syntax.Printer, op *ir.Op) { p.Text(" ").Values(op.Operands()) },
}
