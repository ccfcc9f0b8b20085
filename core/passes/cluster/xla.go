package cluster

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var XLAValidateInputs = pass.Pass{
	Name: "tf-xla-validate-inputs", Class: "XlaValidateInputsPass", On: pass.Module, Run: validateEntries,
	Summary: "Check the entry functions for the non-replicated bridge",
	Doc: `The non-replicated bridge looks for compiled calls by walking down from the entry functions. So no entry
		function may be called by another function, or be marked for compilation itself.`,
	Example: `func.func @main() attributes {tf.entry_function = {}, _xla_compile_device_type = "CPU"} { return }`,
}

var XLAClusterFormation = pass.Pass{
	Name: "tf-xla-cluster-formation", Class: "XlaClusterFormationPass", On: pass.Module, Run: formXLAClusters,
	Roots:   []string{"tf.StatefulPartitionedCall", "tf.PartitionedCall"},
	Summary: "Wrap each outermost compiled call in a cluster",
	Doc: `A function with jit_compile=True arrives as a call marked _xla_compile_device_type. The outermost such
		calls become clusters; the callees of the unmarked calls above them are kept from being inlined.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> attributes {tf.entry_function = {}} {
  %0 = "tf.StatefulPartitionedCall"(%x) {f = @step, _xla_compile_device_type = "GPU", config = "", config_proto = "", executor_type = ""} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @step(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }`,
}

var XLARewrite = pass.Pass{
	Name: "tf-xla-rewrite", Class: "XlaRewritePass", On: pass.Module, Run: rewriteToXLALaunch,
	Roots:   []string{"tf_device.cluster_func"},
	Summary: "Turn cluster calls into XlaLaunch",
	Doc: `tf.XlaLaunch compiles a function for the CPU or GPU and runs it. It wants the resources after all other
		arguments, so the call's operands and the function's arguments are put in that order.`,
	Example: `
func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<f32>) -> tensor<f32> {
  %0 = "tf_device.cluster_func"(%v, %x) {func = @step} : (tensor<!tf_type.resource>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @step(%v: tensor<!tf_type.resource>, %x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }`,
}

func entriesOf(module *ir.Op) []*ir.Op {
	return slices.DeleteFunc(funcs.In(module), func(fn *ir.Op) bool { return !tf.IsEntry(fn) })
}

func validateEntries(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "validate", "this pass only checks, and changes nothing")
	uses := analysis.SymbolsOf(module).UsesByName()
	for _, fn := range entriesOf(module) {
		if slices.ContainsFunc(uses[funcs.Name(fn)], func(use analysis.SymbolUse) bool { return use.User.Enclosing(funcs.Func) != nil }) {
			return fn.Errorf("is an entry function, but another function calls it")
		}
		if fn.HasAttr(tf.CompileDeviceAttr) {
			return fn.Errorf("is an entry function, and cannot be marked for compilation; mark a call instead")
		}
	}
	return nil
}

func formXLAClusters(c *pass.Context, module *ir.Op) error {
	c.OtherwiseRoots(module, formCluster, "no entry function reaches it outside a compiled call")
	symbols := analysis.SymbolsOf(module)
	var reached ir.Set[*ir.Op]
	reached.AddAll(entriesOf(module)...)
	for i := 0; i < reached.Len(); i++ {
		for _, use := range analysis.SymbolUses(reached.Items()[i]) {
			call, callee := use.User, symbols.Resolve(use.Reference)
			isCall := call.Is("tf.StatefulPartitionedCall", "tf.PartitionedCall")
			switch {
			case callee == nil:
				return call.Errorf("refers to %s, which is not defined", use.Reference)
			case isCall && call.HasAttr(tf.CompileDeviceAttr):
				c.Rewrite(formCluster, call)
				wrapCompiledCall(call, callee)
				continue
			case isCall:
				c.Decline(call, formCluster, "it has no %s", tf.CompileDeviceAttr)
				c.Rewrite("keep callee from being inlined", call)
				callee.SetAttr("tf._noinline", ir.Bool(true))
			}
			reached.Add(callee)
		}
	}
	return nil
}

func wrapCompiledCall(call, callee *ir.Op) {
	cluster := ir.Before(call).Op(device.Cluster, nil, call.ResultTypes(),
		ir.Named(outlinedNameAttr, ir.String(funcs.Name(callee))), ir.Named("allow_soft_placement", ir.Bool(true)))
	tf.CopyPlacement(call, cluster)
	call.ReplaceUses(cluster.Results()...)
	cluster.AddRegion().AddBlock().Append(call)
	device.EndWith(cluster.Body(), call.Results()...)
}

func resourcesLast(values []*ir.Value) (sorted []*ir.Value, others int) {
	rank := func(value *ir.Value) int {
		if tf.IsResource(value.Type()) {
			return 1
		}
		return 0
	}
	sorted = slices.SortedStableFunc(slices.Values(values), func(a, b *ir.Value) int { return cmp.Compare(rank(a), rank(b)) })
	others, _ = slices.BinarySearchFunc(sorted, 1, func(value *ir.Value, target int) int { return rank(value) - target })
	return sorted, others
}

func rewriteToXLALaunch(c *pass.Context, module *ir.Op) error {
	symbols := analysis.SymbolsOf(module)
	for _, call := range module.Find(device.ClusterFunc) {
		c.Rewrite("launch with XLA", call)
		callee := symbols.Callee(call)
		if callee.Body() == nil {
			return call.Errorf("calls a function that has no body")
		}
		arguments := slices.Clone(callee.Body().Args())
		if sorted, _ := resourcesLast(arguments); !slices.Equal(sorted, arguments) {
			for _, argument := range sorted {
				argument.ReplaceUses(callee.Body().AddArg(argument.Type()))
			}
			callee.Body().EraseArgs(func(i int) bool { return i < len(arguments) })
			funcs.SyncType(callee)
		}
		operands, others := resourcesLast(call.Operands())
		launch := ir.Before(call).Op("tf.XlaLaunch", operands, call.ResultTypes(), ir.Named("function", call.Attr("func")),
			ir.Named(ir.OperandSegmentsAttr, ir.Segments(0, others, len(operands)-others)))
		tf.CopyPlacement(call, launch)
		call.Replace(launch.Results()...)
	}
	return nil
}
