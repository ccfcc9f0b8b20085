package resource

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

var TPUResourceReadForWrite = pass.Pass{
	Name: "tf-tpu-resource-read-for-write", Class: "TPUResourceReadForWritePass",
	On: pass.Module, Run: readWrittenVariables,
	Roots:   []string{"tf.AssignVariableOp"},
	Summary: "Pass in each variable that a cluster only writes",
	Doc: `A TPU program updates a variable in place only if that variable is an input too. So a variable that is
		written but never read gets a read, and the function an argument that it ignores.`,
	Example: `
func.func @main(%v: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) {
  %0 = "tf_device.cluster_func"(%x) {func = @step} : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%v, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}
func.func private @step(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }`,
}

var MarkInputOutputAliases = pass.Pass{
	Name: "tf-device-mark-input-output-aliases", Class: "MarkInputOutputAliasesPass",
	On: pass.Module, Run: markAliases,
	Roots:   []string{"tf_device.cluster_func"},
	Summary: "Mark which result may reuse which argument's memory",
	Doc: `Where a cluster reads a variable and one of its results is assigned to the same variable, the argument gets
		tf.aliasing_output. XLA then writes the result over the argument, and the variable is not held twice.`,
	Example: `
func.func @main(%v: tensor<!tf_type.resource<tensor<f32>>>) {
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  %new = "tf_device.cluster_func"(%old) {func = @step} : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  return
}
func.func private @step(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }`,
}

var TPUParallelExecuteSinkResourceWrite = pass.Pass{
	Name: "tf-tpu-parallel-execute-sink-resource-write", Class: "TPUParallelExecuteSinkResourceWritePass",
	On: funcs.Func, Run: sinkWrites,
	Roots:   []string{"tf.AssignVariableOp"},
	Summary: "Assign variables inside the branch that computes their value",
	Doc: `An assignment behind a parallel_execute waits for all of its branches. Inside the branch that gives its
		value it waits for that one alone.`,
	Example: `
func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<f32>) {
  %0 = "tf_device.parallel_execute"() ({ tf_device.return %x : tensor<f32> }, { tf_device.return }) : () -> tensor<f32>
  "tf.AssignVariableOp"(%v, %0) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
  return
}`,
}

// onlyAssign returns the assignment that is a value's only use, also from behind a parallel_execute, or nil.
func onlyAssign(value *ir.Value) *ir.Op {
	user := value.OnlyUser()
	if user.Is(device.Return) && user.Parent().Is(device.ParallelExecute) {
		user = device.RegionResults(user.Parent(), user.Block().Region().Index())[value.Uses()[0].Index].OnlyUser()
	}
	if user.Is(tf.AssignVariable) {
		return user
	}
	return nil
}

func readWrittenVariables(c *pass.Context, module *ir.Op) error {
	c.OtherwiseRoots(module, "add read", "it is not the only user of a result of a cluster_func")
	symbols := analysis.SymbolsOf(module)
	for _, call := range module.Find(device.ClusterFunc) {
		fn := symbols.Callee(call)
		for _, result := range call.Results() {
			assign := result.OnlyUser()
			if !assign.Is(tf.AssignVariable) || fn.Body() == nil {
				continue
			}
			handle := assign.Input("resource")
			if slices.ContainsFunc(handle.Users(), func(user *ir.Op) bool {
				feeds := slices.Contains(user.Users(), call) ||
					call.Parent().Is(device.Replicate) && slices.Contains(user.Users(), call.Parent())
				return user.Is(tf.ReadVariable) && feeds ||
					user.Is(tf.AssignVariable) && user != assign && user.Input("value").Def() == call
			}) {
				c.Decline(assign, "add read", "the cluster reads the variable already, or writes it twice")
				continue
			}
			c.Rewrite("add read", assign)
			call.AddOperands(tf.Read(ir.Before(call), handle, result.Type()))
			fn.Body().AddArg(result.Type())
			funcs.SyncType(fn)
		}
	}
	return nil
}

func markAliases(c *pass.Context, module *ir.Op) error {
	const name = "mark aliases"
	symbols := analysis.SymbolsOf(module)
	for _, call := range module.Find(device.ClusterFunc) {
		inputs, outputs := map[*ir.Value][]int{}, map[*ir.Value][]int{}
		for i, operand := range call.Operands() {
			if read := operand.Def(); read.Is(tf.ReadVariable) && operand.HasOneUse() {
				inputs[read.Input("resource")] = append(inputs[read.Input("resource")], i)
			} else if read.Is(tf.ReadVariable) {
				c.Decline(read, name, "something else uses the value that it reads")
			}
		}
		for i, result := range call.Results() {
			if assign := onlyAssign(result); assign != nil {
				outputs[assign.Input("resource")] = append(outputs[assign.Input("resource")], i)
			}
		}
		aliases, ambiguous := map[int]*ir.Attr{}, false
		for handle, at := range inputs {
			if ambiguous = ambiguous || len(at) > 1 || len(outputs[handle]) > 1; len(outputs[handle]) > 0 {
				aliases[at[0]] = ir.Int64(outputs[handle][0])
			}
		}
		if fn := symbols.Callee(call); ambiguous || fn == nil {
			c.Decline(call, name, "it reads or writes one variable twice")
		} else {
			c.Otherwise(call, name, "no unmarked argument is a variable that it both reads and writes")
			c.Rewrite(name, call)
			funcs.UpdateArgAttrs(fn, func(i int, attrs ir.Attrs) ir.Attrs {
				return attrs.With(tf.AliasingOutputAttr, cmp.Or(aliases[i], attrs.Get(tf.AliasingOutputAttr)))
			})
		}
	}
	return nil
}

func sinkWrites(c *pass.Context, fn *ir.Op) error {
	const name = "sink assignment"
	c.OtherwiseRoots(fn, name, "it is not the only user of a result of a parallel_execute beside it")
	for _, parallel := range fn.Find(device.ParallelExecute) {
		for r, region := range parallel.Regions() {
			end, results := region.Entry().Last(), slices.Clone(device.RegionResults(parallel, r))
			sunk := make([]bool, len(results))
			for i, result := range results {
				assign := result.OnlyUser()
				if !assign.Is(tf.AssignVariable) || assign.Input("value") != result ||
					assign.Block() != parallel.Block() {
					continue
				}
				if maker := assign.Input("resource").Def(); maker != nil && maker.Block() == parallel.Block() &&
					!maker.IsBefore(parallel) {
					c.Decline(assign, name, "its handle does not exist before the parallel_execute")
					continue
				}
				c.Rewrite(name, assign)
				assign.MoveBefore(end)
				assign.SetInput("value", end.Operand(i))
				sunk[i] = true
			}
			if slices.Contains(sunk, true) {
				first := results[0].Index()
				end.EraseOperands(func(i int) bool { return sunk[i] })
				parallel.EraseResults(func(i int) bool { return i >= first && i < first+len(sunk) && sunk[i-first] })
			}
		}
	}
	return nil
}
