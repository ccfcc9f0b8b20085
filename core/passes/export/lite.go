// Package export has the small passes that restate ops in the terms of the runtime that will receive them.
package export

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var LegalizeVariablesTF = pass.Pass{
	Name: "tfl-legalize-variables-tf", Class: "LegalizeVariablesPass", On: pass.Module, Run: legalizeVariables,
	Summary: "Turn TensorFlow's variable ops into TFLite's",
	Doc: `Handles, reads and assignments become tfl ops if TFLite's variables can hold the element type. A module with
		tfl._legalize_tfl_variables = false is left alone.`,
	Example: `
!var = tensor<!tf_type.resource<tensor<4xf32>>>
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %v = "tf.VarHandleOp"() {container = "", shared_name = "last"} : () -> !var
  %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %x) : (!var, tensor<4xf32>) -> ()
  return %old : tensor<4xf32>
}`,
}

var LegalizeRandom = pass.Pass{
	Name: "tfl-legalize-random", Class: "LegalizeJaxRandomPass", On: funcs.Func, Run: legalizeRandom,
	Roots:   []string{"func.func"},
	Summary: "Replace JAX's random number generators by TFLite's",
	Doc: `JAX computes random numbers by hundreds of integer ops. The body of a function named
		tfl_wrapped_jax_random_uniform or tfl_wrapped_jax_random_normal becomes one call of TFLite's own generator.`,
	Example: `
func.func @tfl_wrapped_jax_random_uniform(%key: tensor<2xui32>) -> tuple<tensor<2xf32>> {
  %0 = stablehlo.convert %key : (tensor<2xui32>) -> tensor<2xf32>
  %1 = stablehlo.tuple %0 : tuple<tensor<2xf32>>
  return %1 : tuple<tensor<2xf32>>
}`,
}

var RaiseCustomOps = pass.Pass{
	Name: "tfl-raise-custom-ops", Class: "RaiseCustomOpsPass", On: funcs.Func, Run: wrapCustomOps,
	Summary: "Wrap the ops that later passes must not touch",
	Doc: `Each unknown op, or else each that the option names, moves into a tfl.custom_tf. Folding does not
		look inside, which keeps a FakeQuant of a constant alive until tfl-prepare-tf reads its range.`,
	Options: []pass.Option{
		{Name: "test-raise-tf-targets", Kind: pass.ListOption, Help: "Ops to wrap in place of the unknown ones"},
	},
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.MyOwnOp"(%x) {level = 3} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`,
}

var FoldConstantsToSubgraph = pass.Pass{
	Name: "tfl-fold-constants-to-subgraph", Class: "FoldConstantsToSubgraphPass",
	On: pass.Module, Run: copyConstantsToCallees,
	Roots:   []string{"tfl.pseudo_const", "tfl.pseudo_qconst", "arith.constant"},
	Summary: "Copy constant arguments into the functions that take them",
	Doc: `When a model is cut into a function for each accelerator, constants stay with the caller. An accelerator's
		compiler needs shapes, axes and biases as constants, so each function gets its own copies.`,
	Options: []pass.Option{{Name: "fold-all-constants", Kind: pass.BoolOption, Default: "false", Help: "Copy all constants, not only those stored as i32"}},
	Example: `
func.func @main(%x: tensor<2x2xf32>) -> tensor<4xf32> {
  %shape = arith.constant dense<4> : tensor<1xi32>
  %0 = call @on_gpu(%x, %shape) : (tensor<2x2xf32>, tensor<1xi32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @on_gpu(%x: tensor<2x2xf32>, %shape: tensor<1xi32>) -> tensor<4xf32> {
  %0 = "tfl.reshape"(%x, %shape) : (tensor<2x2xf32>, tensor<1xi32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`,
}

func legalizeVariables(c *pass.Context, module *ir.Op) error {
	if wanted := module.Attr("tfl._legalize_tfl_variables"); wanted != nil && !wanted.Bool() {
		c.Otherwise(module, "legalize variable op", "the module's tfl._legalize_tfl_variables is false")
		return nil
	}
	legalize := func(from, to string, held func(*ir.Op) []*ir.Type) rewrite.Pattern {
		return rewrite.On("legalize variable op", func(r *rewrite.Rewriter, op *ir.Op) bool {
			if types := held(op); len(types) == 0 || !fitsLiteVariable(types[len(types)-1].Elem()) {
				return r.Decline("TFLite's variables cannot hold its type")
			}
			if op.NumOperands() > 0 {
				return r.ReplaceWithOp(to, op.Operands())
			}
			return r.ReplaceWithOp(to, nil, ir.Named("container", ir.String(op.Attr("container").Str())), ir.Named("shared_name", ir.String(op.Attr("shared_name").Str())))
		}, from)
	}
	return pass.Applying([]rewrite.Pattern{
		legalize("tf.VarHandleOp", "tfl.var_handle", func(op *ir.Op) []*ir.Type { return tf.Subtypes(op.Result(0).Type()) }),
		legalize(tf.ReadVariable, "tfl.read_variable", (*ir.Op).ResultTypes),
		legalize(tf.AssignVariable, "tfl.assign_variable", (*ir.Op).OperandTypes),
	})(c, module)
}

func fitsLiteVariable(elem *ir.Type) bool {
	if q := quant.Of(elem); q != nil {
		return q.Bits == 8 || q.Bits == 16
	}
	return slices.Contains(ir.Types(ir.F32, ir.F64, ir.I1, ir.I8, ir.UI8, ir.I32, ir.UI32, ir.I64, ir.ComplexType(ir.F32), ir.ComplexType(ir.F64)), elem)
}

func legalizeRandom(c *pass.Context, fn *ir.Op) error {
	code := map[string]string{"tfl_wrapped_jax_random_uniform": "RandomUniform", "tfl_wrapped_jax_random_normal": "RandomStandardNormal"}[funcs.Name(fn)]
	if code == "" {
		c.Decline(fn, "use TFLite's generator", "its name is not that of one of JAX's generators")
		return nil
	}
	results := funcs.Type(fn).Results()
	if len(results) != 1 || results[0].Kind() != ir.TupleKind || len(results[0].Params()) != 1 || !results[0].Params()[0].IsStatic() || fn.Region(0).Branches() {
		return fn.Errorf("must be one block that returns a tuple of one tensor of static shape")
	}
	c.Rewrite("use TFLite's generator", fn)
	old, end, t := fn.Body().WithoutTerminator(), fn.Body().Last(), results[0].Params()[0]
	b, shape := ir.Before(end), ir.DenseVector(ir.I32, t.Shape()...)
	numbers := b.Value("tfl.custom", ir.Values(b.Value("stablehlo.constant", nil, shape.Type(), ir.Named("value", shape))), t,
		ir.Named("custom_code", ir.String(code)), ir.Named("custom_option", ir.Opaque(`#tfl<const_bytes : "0x">`, nil)))
	end.SetOperands(b.Value("stablehlo.tuple", ir.Values(numbers), results[0]))
	for _, op := range slices.Backward(old) {
		op.Erase()
	}
	return nil
}

func wrapCustomOps(c *pass.Context, fn *ir.Op) error {
	const wrapperName = "tfl.custom_tf"
	targets := c.List("test-raise-tf-targets")
	for _, op := range slices.Collect(fn.Region(0).WalkPost()) {
		if op.Enclosing(wrapperName) != nil || !op.Is(targets...) && (op.Def().Known || len(targets) > 0) {
			c.Decline(op, "wrap custom op", "it is a known op, not among the targets, or wrapped already")
			continue
		}
		c.Rewrite("wrap custom op", op)
		wrapper := ir.Before(op).Op(wrapperName, op.Operands(), op.ResultTypes(), op.Attrs()...)
		body := wrapper.AddRegion().AddBlock(op.OperandTypes()...)
		op.ReplaceUses(wrapper.Results()...)
		body.Append(op)
		op.SetOperands(body.Args()...)
		ir.After(op).Op("tfl.yield", op.Results(), nil)
	}
	return nil
}

func copyConstantsToCallees(c *pass.Context, module *ir.Op) error {
	c.OtherwiseRoots(module, "copy into callee", "the first call of no function passes it for an argument in use")
	calls := map[*ir.Attr][]*ir.Op{}
	for _, call := range module.Find(funcs.Call) {
		calls[call.Attr("callee")] = append(calls[call.Attr("callee")], call)
	}
	for _, fn := range funcs.In(module) {
		callers := calls[funcs.Ref(fn)]
		if len(callers) == 0 || fn.Body() == nil {
			continue
		}
		for i, argument := range fn.Body().Args() {
			source := callers[0].Operand(i).Def()
			switch {
			case !source.Is("tfl.pseudo_const", "tfl.pseudo_qconst", "arith.constant") || argument.Unused():
			case slices.ContainsFunc(callers, func(call *ir.Op) bool {
				return !call.Operand(i).Def().Is(source.Name()) || call.Operand(i).Def().Attr("value") != source.Attr("value")
			}):
				c.Decline(source, "copy into callee", "other calls of @%s pass something else", funcs.Name(fn))
			case !c.Bool("fold-all-constants") && source.Attr("value").Type().Elem() != ir.I32:
				c.Decline(source, "copy into callee", "it is not stored as i32, and fold-all-constants is off")
			default:
				c.Rewrite("copy into callee", source, fn)
				argument.ReplaceUses(ir.AtStart(fn.Body()).Clone(source, nil).Result(0))
			}
		}
	}
	return nil
}
