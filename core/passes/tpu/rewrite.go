// Package tpu has the passes that shard TPU clusters and lower them to the ops that compile and run them.
package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var Rewrite = pass.Pass{
	Name: "tf-tpu-rewrite", Class: "TPURewritePass", On: pass.Module, Run: rewriteClusters,
	Roots:   []string{device.ClusterFunc, "tf.TPUCompilationResult", partitionedInput, partitionedOutput},
	Summary: "Turn each cluster call into compile and execute ops",
	Doc: `The cluster's function is printed into an attribute of tf._TPUCompileMlir, next to metadata on its arguments,
		shardings and devices. A tf.TPUExecute then runs the compiled program on each logical core; sharded inputs are
		split in front of those, and sharded outputs put together behind them.`,
	Options: []pass.Option{{Name: "tpu-compile-metadata-debug", Kind: pass.BoolOption, Default: "false", Help: "Write the metadata as text"}},
	Example: `
module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:a/replica:0/task:0/device:CPU:0", "/job:a/replica:0/task:0/device:TPU_SYSTEM:0", "/job:a/replica:0/task:0/device:TPU:0"]} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf_device.cluster_func"(%x) {func = @step, _replication_info = "step", _xla_compile_device_type = "TPU", num_cores_per_replica = 1, step_marker_location = "", topology = "", device_assignment = [], input_sharding_configuration = [""], output_sharding_configuration = [""], use_spmd_for_xla_partitioning = false} : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Relu"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}`,
}

const (
	compileOp         = "tf._TPUCompileMlir"
	executeOp         = "tf.TPUExecute"
	executeAndUpdate  = "tf.TPUExecuteAndUpdateVariables"
	partitionedInput  = "tf.TPUPartitionedInputV2"
	partitionedOutput = "tf.TPUPartitionedOutputV2"
	replicatedInput   = "tf.TPUReplicatedInput"

	coresAttr           = "num_cores_per_replica"
	spmdAttr            = "use_spmd_for_xla_partitioning"
	shardingAttr        = "_XlaSharding"
	inputShardingsAttr  = "input_sharding_configuration"
	outputShardingsAttr = "output_sharding_configuration"
	dynamicArgsAttr     = "_dynamic_arg_index"
)

// lowering is the state of rewriting one cluster_func.
type lowering struct {
	call      *ir.Op
	replicate *ir.Op
	// outer is the call, or the parallel_execute in which it runs beside its host's work.
	outer           *ir.Op
	devices         *tpu.Assignment
	cores           int
	inputs, outputs []tpu.Sharding
}

func rewriteClusters(c *pass.Context, module *ir.Op) error {
	symbols, statusReads := analysis.SymbolsOf(module), module.Find("tf.TPUCompilationResult")
	lowered := false
	for _, call := range module.Find(device.ClusterFunc) {
		if err := tf.CheckCompilationAttrs(call); err != nil {
			return err
		}
		if call.Attr(tf.CompileDeviceAttr).Str() != "TPU" {
			c.Decline(call, "compile and execute", "it is not marked for a TPU")
			continue
		}
		c.Rewrite("compile and execute", call)
		if !call.HasAttr(spmdAttr) {
			return call.Errorf("needs the attribute %s", spmdAttr)
		}
		l, err := planLowering(call)
		if err != nil {
			return err
		}
		lowered = true
		compile, err := l.compile(symbols, c.Bool("tpu-compile-metadata-debug"))
		if err != nil {
			return err
		}
		l.checkStatus(compile, statusReads)
		if err := l.execute(compile.Results()[1:]); err != nil {
			return err
		}
	}
	for _, op := range slices.Concat(statusReads, module.Find(partitionedOutput), module.Find(partitionedInput)) {
		if op.Is(partitionedOutput, partitionedInput) && !lowered {
			c.Decline(op, "remove placeholder", "the module has no TPU cluster")
			continue
		}
		c.Rewrite("remove placeholder", op)
		if !op.Unused() {
			return op.Errorf("is still used, but belongs to no TPU cluster")
		}
		op.Erase()
	}
	return nil
}

func planLowering(call *ir.Op) (l *lowering, err error) {
	l = &lowering{call: call, outer: call, replicate: call.Enclosing(device.Replicate), cores: int(call.Attr(coresAttr).Int())}
	if parallel := call.Enclosing(device.ParallelExecute); parallel != nil {
		if l.outer = parallel; call.Parent() != parallel {
			return nil, call.Errorf("is inside a parallel_execute, but not directly")
		}
	}
	replicas := 1
	if l.replicate != nil {
		replicas = device.Replicas(l.replicate)
	}
	if l.devices, err = tpu.Assign(call, replicas); err != nil {
		return nil, err
	}
	if l.inputs, err = shardingsIn(call, inputShardingsAttr, call.NumOperands()); err != nil {
		return nil, err
	}
	l.outputs, err = shardingsIn(call, outputShardingsAttr, call.NumResults())
	return l, err
}

func shardingsIn(call *ir.Op, name string, count int) (shardings []tpu.Sharding, err error) {
	list := call.Attr(name)
	if list.Kind() != ir.ArrayAttr || list.Len() != count {
		return nil, call.Errorf("needs a list of %d shardings as its %s", count, name)
	}
	for i, elem := range list.Elems() {
		sharding, ok := tpu.ParseSharding(elem.Str())
		if !ok || elem.Kind() != ir.StringAttr {
			return nil, call.Errorf("has %s at index %d of %s, which is no sharding", elem, i, name)
		}
		shardings = append(shardings, sharding)
	}
	return shardings, nil
}

// checkStatus lets the program's readers of the status see it first, and then asserts that compiling went well.
func (l *lowering) checkStatus(compile *ir.Op, statusReads []*ir.Op) {
	b, status := ir.Before(l.outer).From(l.call), compile.Result(0)
	for _, read := range statusReads {
		if read.Attr("_tpu_compilation_status") != l.call.Attr(tf.ReplicationAttr) {
			continue
		}
		status = tf.Identity(b, status)
		status.Def().SetAttr(tf.DeviceAttr, ir.String(l.devices.Compiler))
		read.Result(0).ReplaceUsesIf(compile.Result(0), func(use ir.Use) bool {
			user := compile.Block().Ancestor(use.Op)
			return user != nil && compile.IsBefore(user)
		})
	}
	device.WrapInLaunch(b.Op("tf.TPUCompileSucceededAssert", ir.Values(status), nil), l.devices.Compiler)
	for _, placeholder := range l.outer.Find("tf._XlaCompileMlirPlaceholderProgramKey") {
		placeholder.Replace(compile.Result(1))
	}
}

func (l *lowering) coreDevice(core int) string {
	if l.replicate != nil {
		return tf.CoreAlias(core)
	}
	return l.devices.Cores[0][core].String()
}

func (l *lowering) nameDevices() {
	var aliases ir.Attrs
	for core := range l.cores {
		var cores, hosts []string
		for _, replica := range l.devices.Cores {
			cores, hosts = append(cores, replica[core].String()), append(hosts, replica[core].Host().String())
		}
		aliases = aliases.With(tf.CoreAlias(core), ir.StringArray(cores...)).With(tf.HostAlias(core), ir.StringArray(hosts...))
	}
	l.replicate.SetAttr("devices", ir.Dict(aliases...))
}

func (l *lowering) execute(programs []*ir.Value) error {
	if l.replicate != nil {
		l.nameDevices()
	}
	if l.cores > 1 {
		return l.executeOnCores(programs)
	}
	operands := ir.Map(l.call.Operands(), func(value *ir.Value) *ir.Value {
		if value.Def().Is(partitionedInput) && value.Def().NumOperands() == 1 {
			return value.Def().Input("inputs")
		}
		return value
	})
	for _, result := range l.outer.Results() {
		if user := result.OnlyUser(); user.Is(partitionedOutput) && user.NumResults() == 1 {
			user.Replace(result)
		}
	}
	execute := ir.Before(l.call).Op(executeOp, append(operands, programs[0]), l.call.ResultTypes())
	l.call.Replace(device.WrapInLaunch(execute, l.coreDevice(0)).Results()...)
	if l.outer != l.call && len(l.outer.Regions()) == 1 {
		device.Dissolve(l.outer)
	}
	return nil
}
