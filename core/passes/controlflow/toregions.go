// Package controlflow has the passes on branches, loops and calls.
package controlflow

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var FunctionalControlFlowToRegions = pass.Pass{
	Name: "tf-functional-control-flow-to-regions", Class: "FunctionalControlFlowToRegionsPass",
	On: pass.Module, Run: toRegions,
	Roots:   []string{"tf.If", "tf.Case", "tf.While", "tf.GeneratorDataset"},
	Summary: "Give branches and loops regions instead of functions",
	Doc: `tf.If, tf.Case and tf.While name functions. Their region forms hold a call of each, which the inliner then
		expands. A region can use values from outside, so ops can be moved in and out of it freely.`,
	Options: []pass.Option{{Name: "allow-passthrough-args", Kind: pass.BoolOption, Default: "false",
		Help: "Let a loop's condition yield its arguments too"}},
	Example: `
func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.If"(%p, %x) {then_branch = @yes, else_branch = @no, is_stateless = true} : (tensor<i1>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @yes(tensor<f32>) -> tensor<f32>
func.func private @no(tensor<f32>) -> tensor<f32>`,
}

const (
	generator       = "tf.GeneratorDataset"
	generatorRegion = "tf.GeneratorDatasetRegion"
	thenNameAttr    = "_then_func_name"
	elseNameAttr    = "_else_func_name"
)

var generatorFunctions = []string{"init_func", "next_func", "finalize_func"}

func toRegions(c *pass.Context, module *ir.Op) error {
	symbols := analysis.SymbolsOf(module)
	for _, op := range module.Find("tf.If", "tf.Case", "tf.While", generator) {
		c.Rewrite("give regions", op)
		references := tf.Branches(op)
		if op.Is(generator) {
			references = ir.Map(generatorFunctions, op.Attr)
		}
		functions := ir.Map(references, symbols.Resolve)
		if at := slices.Index(functions, nil); at >= 0 {
			return op.Errorf("refers to %s, which is not defined", references[at])
		}
		var made *ir.Op
		switch op.Name() {
		case "tf.While":
			made = loopWithRegions(op, functions, c.Bool("allow-passthrough-args"))
		case generator:
			made = generatorWithRegions(op, functions)
		default:
			made = branchWithRegions(op, functions)
		}
		tf.CopyPlacement(op, made)
		op.Replace(made.Results()...)
	}
	return nil
}

func toBool(b ir.Builder, value *ir.Value) *ir.Value {
	if value.Type() == ir.Tensor(ir.I1) {
		return value
	}
	return b.Value("tf.ToBool", ir.Values(value), ir.Tensor(ir.I1))
}

// callIn ends a block with a call and a yield of its results, and returns the yield.
func callIn(block *ir.Block, fn *ir.Op, arguments []*ir.Value) *ir.Op {
	b, signature := ir.AtEnd(block), funcs.Type(fn)
	arguments = slices.Clone(arguments)
	for i, argument := range arguments {
		arguments[i] = tf.CastTo(b, argument, signature.Inputs()[i])
	}
	return b.Op(tf.Yield, b.Op(funcs.Call, arguments, signature.Results(), ir.Named("callee", funcs.Ref(fn))).Results(), nil)
}

func branchWithRegions(op *ir.Op, functions []*ir.Op) *ir.Op {
	name, selectorName := "tf.CaseRegion", "branch_index"
	if op.Is("tf.If") {
		name, selectorName = tf.IfRegion, "cond"
	}
	b, selector := ir.Before(op), op.Input(selectorName)
	attrs := ir.Lookup(name).PropertiesIn(op.Attrs())
	if op.Is("tf.If") {
		selector = toBool(b, selector)
		if selector != op.Input("cond") {
			tf.CopyPlacement(op, selector.Def())
		}
		attrs = attrs.With(thenNameAttr, ir.String(funcs.Name(functions[0]))).With(elseNameAttr, ir.String(funcs.Name(functions[1])))
	}
	made := b.Op(name, ir.Values(selector), op.ResultTypes(), attrs...)
	for _, fn := range functions {
		callIn(made.AddRegion().AddBlock(), fn, op.Inputs("input"))
	}
	return made
}

func loopAttrs(op *ir.Op, name string) ir.Attrs {
	return ir.Lookup(name).PropertiesIn(op.Attrs()).With("parallel_iterations", ir.Int64(op.Attr("parallel_iterations").IntOr(10)))
}

func loopWithRegions(op *ir.Op, functions []*ir.Op, yieldArguments bool) *ir.Op {
	made := ir.Before(op).Op(tf.WhileRegion, op.Operands(), op.ResultTypes(), loopAttrs(op, tf.WhileRegion)...)
	condition, body := made.AddRegion().AddBlock(funcs.Type(functions[0]).Inputs()...), made.AddRegion().AddBlock(funcs.Type(functions[1]).Inputs()...)
	yield := callIn(condition, functions[0], condition.Args())
	if yield.SetOperand(0, toBool(ir.Before(yield), yield.Operand(0))); yieldArguments {
		yield.AddOperands(condition.Args()...)
	}
	callIn(body, functions[1], body.Args())
	return made
}

func generatorWithRegions(op *ir.Op, functions []*ir.Op) *ir.Op {
	made := ir.Before(op).Op(generatorRegion, op.Operands(), op.ResultTypes(), ir.Lookup(generatorRegion).PropertiesIn(op.Attrs())...)
	made.SetAttr(ir.OperandSegmentsAttr, op.Attr(ir.OperandSegmentsAttr))
	for _, fn := range functions {
		block := made.AddRegion().AddBlock(funcs.Type(fn).Inputs()...)
		callIn(block, fn, block.Args())
	}
	return made
}
