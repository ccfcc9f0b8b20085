package tflite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// strangers begins the name of an operator or a type for which MLIR has none.
const strangers = "tflite."

// operator is one that is being turned into an op.
type operator struct {
	table    table
	code     table
	options  options
	name     string
	loc      ir.Loc
	operands []*ir.Value
}

// operator adds the op of one, behind those of its constants.
func (g *graph) operator(t table, outputs []int) *ir.Op {
	o := &operator{table: t, options: optionsOf(t), loc: g.location(outputs...)}
	o.code = g.codes.get(g.codes.check(t, t.int(operatorCode, u32)))
	o.name = opName(o)
	for _, index := range t.ints(operatorInputs, i32) {
		if index != leftOut {
			g.tensors.check(t, index)
		}
		o.operands = append(o.operands, g.valueOf(int(index)))
	}
	g.completeOperands(o)
	op := g.add(o.name, o.loc, o.operands, ir.Map(outputs, g.typeOf))
	if op.Dialect() == "stablehlo" {
		g.completeStableHLO(op, o.options)
	} else {
		op.SetAttrs(ir.MakeAttrs(slices.Concat(op.Attrs(), o.options.attrs(op.Def()))...))
		g.complete(op, o)
	}
	return op
}

func opName(o *operator) string {
	// The field of one byte is all that old files have. It stops at 127.
	code := max(o.code.int(codeOldBuiltin, i8), o.code.int(codeBuiltin, i32))
	builtin := strings.ToLower(caseName("BuiltinOperator", code))
	name := "tfl." + builtin
	if rest, isStableHLO := strings.CutPrefix(builtin, "stablehlo_"); isStableHLO {
		name = "stablehlo." + rest
	}
	switch {
	case builtin == "":
		return fmt.Sprint(strangers, "builtin_", uint32(code))
	case builtin == "if":
		return "tf.If"
	case builtin == "lstm" && o.options.values.Get("kernel_type").Str() == "BASIC":
		return "tfl.basic_lstm"
	case !ir.Lookup(name).Known:
		return strangers + builtin
	}
	return name
}

// completeOperands adds what a file may leave out.
func (g *graph) completeOperands(o *operator) {
	if o.name == "tfl.reshape" {
		g.completeReshape(o)
	}
	runs := ir.Lookup(o.name).Operands
	isOpen := func(run ir.Run) bool { return run.Arity != ir.One }
	if len(o.operands) < len(runs) && !slices.ContainsFunc(runs, isOpen) {
		o.operands = append(o.operands, slices.Repeat(ir.Values(g.noValue(o.loc)), len(runs)-len(o.operands))...)
	}
}

// completeReshape makes a vector of the new shape, which old files have as an option or as a matrix.
func (g *graph) completeReshape(o *operator) {
	var shape *ir.Attr
	switch {
	case len(o.operands) == 1:
		shape = o.options.get("new_shape")
	case len(o.operands) == 2 && o.operands[1].Type().Rank() > 1 && o.operands[1].Def().Is(plainConstant):
		shape = o.operands[1].Def().Attr("value")
	}
	if shape == nil || shape.Kind() == ir.DenseStringsAttr {
		return
	}
	g.spend(o.table.at, int64(shape.Len())*i32.bytes)
	o.operands = ir.Values(o.operands[0], g.constantOf(o.loc, ir.DenseVector(ir.I32, shape.Ints()...), nil).Result(0))
}

var intermediateAttrs = []string{
	"input_to_input_intermediate", "input_to_forget_intermediate", "input_to_cell_intermediate",
	"input_to_output_intermediate", "effective_hidden_scale_intermediate",
}

// complete gives an op the attributes and regions that are no plain options.
func (g *graph) complete(op *ir.Op, o *operator) {
	callee := func(option string) string { return g.callee(o.table, o.options.get(option).Int()) }
	switch o.name {
	case "tfl.quantize":
		if op.NumResults() > 0 {
			op.SetAttr("qtype", ir.OfType(op.Result(0).Type()))
		}
	case "tfl.custom":
		g.completeCustom(op, o)
	case "tfl.call_once":
		op.SetAttr("session_init_function", ir.String(callee("init_subgraph_index")))
	case "tf.If":
		op.SetAttr("then_branch", ir.Symbol(callee("then_subgraph_index")))
		op.SetAttr("else_branch", ir.Symbol(callee("else_subgraph_index")))
		op.SetAttr("is_stateless", ir.Bool(false))
	case "tfl.while":
		for _, option := range []string{"cond_subgraph_index", "body_subgraph_index"} {
			callee(option)
			g.loops = append(g.loops, loopRegion{op.AddRegion(), o.table, int(o.options.get(option).Int())})
		}
	case "tfl.lstm":
		op.AddRegion()
		g.addIntermediates(op, o)
	case "tfl.unidirectional_sequence_lstm":
		g.addIntermediates(op, o)
	}
}

func (g *graph) addIntermediates(op *ir.Op, o *operator) {
	tensors := g.indexes(o.table, operatorIntermediates)
	types := ir.Map(tensors, g.intermediateType)
	if len(types) != len(intermediateAttrs) {
		if len(types) > 0 {
			op.SetAttr("tfl.intermediates", ir.Array(ir.Map(types, ir.OfType)...))
		}
		return
	}
	for i, t := range types {
		op.SetAttr(intermediateAttrs[i], ir.OfType(t))
	}
}
