package controlflow

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var DropWhileShapeInvariantInDeviceCluster = pass.Pass{
	Name: "tf-drop-while-shape-invariant-in-device-cluster", Class: "DropWhileShapeInvariantInDeviceClusterPass",
	Roots: []string{"tf.While", "tf.WhileRegion"},
	On:    funcs.Func, Run: dropShapeInvariants,
	Summary: "Let shapes be inferred through loops in clusters",
	Doc: `shape_invariant says that a loop's values may change shape between iterations, and stops shape inference
		there. XLA needs fixed shapes anyway, so inside a cluster the attribute goes.`,
	Example: `
func.func @main() {
  "tf_device.cluster"() ({
    "tf.While"() {cond = @go_on, body = @step, is_stateless = false, shape_invariant} : () -> ()
    tf_device.return
  }) : () -> ()
  return
}
func.func private @go_on() -> tensor<i1>
func.func private @step()`,
}

var DecomposeReduceDataset = pass.Pass{
	Name: "tf-decompose-reduce-dataset", Class: "DecomposeReduceDatasetPass",
	On: funcs.Func, Run: decomposeReduceDataset,
	Roots:   []string{"tf.ReduceDataset"},
	Summary: "Spell a compiled ReduceDataset as a loop",
	Doc: `A Python for loop over a dataset arrives as ReduceDataset. Here it becomes an iterator and a loop that calls
		the reducing function, so that the function can be compiled while the iterator stays on the host.`,
	Example: `
func.func @main(%data: tensor<!tf_type.variant>, %sum: tensor<f32>) -> tensor<f32> {
  %0 = "tf.ReduceDataset"(%data, %sum) {f = @add, Targuments = [], Tstate = [f32], output_shapes = [#tf_type.shape<>], output_types = [f32], _xla_compile_device_type = "TPU"} : (tensor<!tf_type.variant>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @add(tensor<f32>, tensor<f32>) -> tensor<f32>`,
}

func dropShapeInvariants(c *pass.Context, fn *ir.Op) error {
	for _, loop := range fn.Find("tf.While", tf.WhileRegion) {
		switch {
		case loop.Enclosing(device.Cluster) == nil:
			c.Decline(loop, "drop shape_invariant", "it is in no cluster")
		case !loop.HasAttr("shape_invariant"):
			c.Decline(loop, "drop shape_invariant", "it has none")
		default:
			c.Rewrite("drop shape_invariant", loop)
			loop.RemoveAttr("shape_invariant")
		}
	}
	return nil
}

func decomposeReduceDataset(c *pass.Context, fn *ir.Op) error {
	const name = "decompose ReduceDataset"
	for _, op := range fn.Find("tf.ReduceDataset") {
		if !op.HasAttr(tf.CompileDeviceAttr) {
			c.Decline(op, name, "it is not marked for compilation")
			continue
		}
		reducer, states := analysis.SymbolsOf(fn).Resolve(op.Attr("f")), op.NumResults()
		others := op.NumOperands() - 1 - states
		if reducer == nil || others < 0 || len(funcs.Type(reducer).Inputs()) < states+others {
			return op.Errorf("needs a function that takes its state, an element and its other arguments")
		}
		c.Rewrite(name, op)
		inputs := funcs.Type(reducer).Inputs()
		reduceInLoop(op, inputs[states:len(inputs)-others])
	}
	return nil
}

func reduceInLoop(op *ir.Op, element []*ir.Type) {
	b, states, flag := ir.Before(op), op.NumResults(), ir.Tensor(ir.I1)
	described := []ir.NamedAttr{
		ir.Named("output_shapes", ir.Array(ir.Map(element, ir.Shape)...)),
		ir.Named("output_types", ir.Array(ir.Map(element, func(t *ir.Type) *ir.Attr { return ir.OfType(t.Elem()) })...)),
	}
	stateful := ir.MakeAttrs(ir.Named("is_stateless", ir.Bool(false)), ir.Named("_lower_using_switch_merge", ir.Bool(true)))
	iterator := b.Value("tf.AnonymousIteratorV3", nil, ir.Tensor(tf.Resource()), described...)
	b.Op("tf.MakeIterator", ir.Values(op.Input("input_dataset"), iterator), nil)
	carried := append(ir.Values(tf.Const(b, ir.Dense(flag, 1))), op.Operands()[1:]...)
	types := ir.TypesOf(carried)
	loop := b.Op(tf.WhileRegion, carried, types, stateful.With("parallel_iterations", ir.Int64(10))...)
	condition, body := loop.AddRegion().AddBlock(types...), loop.AddRegion().AddBlock(types...)
	ir.AtEnd(condition).Op(tf.Yield, condition.Args()[:1], nil)

	b = ir.AtEnd(body)
	state, others := body.Args()[1:1+states], body.Args()[1+states:]
	next := b.Value("tf.IteratorGetNextAsOptional", ir.Values(iterator), ir.Tensor(tf.Variant()), described...)
	more := b.Op("tf.OptionalHasValue", ir.Values(next), ir.Types(flag)).Results()
	branch := b.Op(tf.IfRegion, more, ir.TypesOf(state), stateful...)
	b.Op(tf.Yield, slices.Concat(more, branch.Results(), others), nil)

	b = ir.AtEnd(branch.AddRegion().AddBlock())
	call := b.Op(funcs.Call, slices.Concat(state, b.Op("tf.OptionalGetValue", ir.Values(next), element).Results(), others), ir.TypesOf(state),
		ir.Named("callee", op.Attr("f")))
	tf.CopyPlacement(op, call)
	b.Op(tf.Yield, call.Results(), nil)
	ir.AtEnd(branch.AddRegion().AddBlock()).Op(tf.Yield, state, nil)
	op.Replace(loop.Results()[1 : 1+states]...)
}
