package tpu

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var PartitionedOpConversion = pass.Pass{
	Name: "tf-tpu-partitioned-op-conversion", Class: "TPUPartitionedOpConversionPass",
	On: funcs.Func, Run: upgradePartitionedOps,
	Roots:   []string{"tf.TPUPartitionedInput", "tf.TPUPartitionedOutput"},
	Summary: "Upgrade partitioned inputs and outputs to their V2 forms",
	Doc: `The older ops name one dimension along which a tensor is cut. The V2 ops give the number of parts along
		each dimension, and are the only ones that later passes know.`,
	Example: `
func.func @main(%a: tensor<4x3xf32>, %b: tensor<4x3xf32>) -> tensor<8x3xf32> {
  %0 = "tf.TPUPartitionedInput"(%a, %b) {partition_dim = 0} : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<8x3xf32>
  return %0 : tensor<8x3xf32>
}`,
}

var ReorderReplicatePartitionedInputs = pass.Pass{
	Name: "tf-tpu-reorder-replicate-partitioned-inputs", Class: "TPUReorderReplicateAndPartitionedInputsPass",
	On: funcs.Func, Run: replicateBeforePartitioning,
	Roots:   []string{"tf.TPUReplicatedInput", "tf.TPUPartitionedInputV2"},
	Summary: "Replicate each partition, instead of partitioning each replica",
	Doc: `Python joins the partitions of each replica, and then the replicas. Turned the other way round, each
		partition becomes an argument of the tf_device.replicate, and the partitions are joined inside it.`,
	Example: `
func.func @main(%a0: tensor<f32>, %a1: tensor<f32>, %b0: tensor<f32>, %b1: tensor<f32>) -> tensor<f32> {
  %a = "tf.TPUPartitionedInputV2"(%a0, %a1) {partition_dims = []} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %b = "tf.TPUPartitionedInputV2"(%b0, %b1) {partition_dims = []} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %0 = "tf.TPUReplicatedInput"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}`,
}

var ResourcePartition = pass.Pass{
	Name: "tf-tpu-resource-partition", Class: "TPUResourceReadsWritesPartitioningPass",
	On: funcs.Func, Run: partitionVariables,
	Roots:   []string{"tf_device.cluster_func", "tf.ReadVariableOp", "tf.AssignVariableOp"},
	Summary: "Read and write a partitioned variable part by part",
	Doc: `The handle that TPUPartitionedInputV2 makes of several variables does not exist at run time. A read of it
		becomes a read of each part, and an assignment becomes one for each part.`,
	Example: `
!var = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v0: !var, %v1: !var) {
  %v = "tf.TPUPartitionedInputV2"(%v0, %v1) {partition_dims = []} : (!var, !var) -> !var
  %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  %new = "tf_device.cluster_func"(%old) {func = @step, use_spmd_for_xla_partitioning = true} : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%v, %new) : (!var, tensor<f32>) -> ()
  return
}
func.func private @step(tensor<f32>) -> tensor<f32>`,
}

const (
	partitionDimsAttr = "partition_dims"
	packedAttr        = "is_packed"
)

func upgradePartitionedOps(c *pass.Context, fn *ir.Op) error {
	for _, op := range fn.Find("tf.TPUPartitionedInput", "tf.TPUPartitionedOutput") {
		t, axis := op.Input("inputs").Type(), op.Attr("partition_dim").IntOr(0)
		if held := tf.Subtypes(t); len(held) > 0 {
			t = held[0]
		}
		var counts []int
		switch {
		case !t.HasRank():
			return op.Errorf("needs an operand of known rank, not %s", t)
		case axis >= int64(t.Rank()):
			return op.Errorf("cannot cut %s along dimension %d", t, axis)
		case axis >= 0:
			counts = slices.Repeat([]int{1}, t.Rank())
			counts[axis] = max(op.NumOperands(), op.NumResults())
		}
		c.Rewrite("upgrade to V2", op)
		upgraded := ir.Before(op).Op(successors[op.Name()], op.Operands(), op.ResultTypes(),
			ir.Named(partitionDimsAttr, ir.IntArray(counts...)), ir.Named(shardingAttr, op.Attr(shardingAttr)))
		if upgraded.Is(partitionedInput) {
			upgraded.SetAttr(packedAttr, ir.Bool(false))
		}
		op.Replace(upgraded.Results()...)
	}
	return nil
}

// partsOf returns what each core has of a partitioned input. Cores is 0 where the number is not known otherwise.
func partsOf(input *ir.Op, cores int) ([]*ir.Value, error) {
	switch packed := input.Attr(packedAttr).Bool(); {
	case packed && cores == 0:
		return nil, input.Errorf("is packed, but nothing says how many cores a replica has")
	case packed:
		return slices.Repeat(input.Operands()[:1], cores), nil
	case cores != 0 && input.NumOperands() != cores:
		return nil, input.Errorf("needs an operand for each of %d cores, but has %d", cores, input.NumOperands())
	}
	return input.Operands(), nil
}

func replicateBeforePartitioning(c *pass.Context, fn *ir.Op) error {
	cores := 0
	if metadata := fn.Find("tf.TPUReplicateMetadata"); len(metadata) > 0 {
		cores = int(min(max(metadata[0].Attr(coresAttr).IntOr(1), 0), 1<<16))
	}
	for _, replicated := range fn.Find(replicatedInput) {
		inputs := ir.Map(replicated.Operands(), (*ir.Value).Def)
		if others := slices.DeleteFunc(slices.Clone(inputs),
			func(op *ir.Op) bool { return op.Is(partitionedInput) }); len(others) == len(inputs) {
			c.Decline(replicated, "replicate each partition", "its operands are not partitioned")
			continue
		} else if len(others) > 0 {
			return replicated.Errorf("mixes operands that are partitioned with others")
		}
		c.Rewrite("replicate each partition", replicated)
		if err := transposeInputs(replicated, inputs, cores); err != nil {
			return err
		}
	}
	for _, input := range fn.Find(partitionedInput) {
		if input.Unused() {
			c.Rewrite("remove unused partitioned input", input)
			input.Erase()
		} else {
			c.Decline(input, "remove unused partitioned input", "it is still used")
		}
	}
	return nil
}

func transposeInputs(replicated *ir.Op, inputs []*ir.Op, cores int) error {
	first, b := inputs[0], ir.Before(replicated)
	if cores <= 0 && !first.Attr(packedAttr).Bool() {
		cores = first.NumOperands()
	}
	perCore := make([][]*ir.Value, cores)
	for _, input := range inputs {
		if input.Attr(packedAttr).Bool() != first.Attr(packedAttr).Bool() {
			return input.Errorf("must be packed if the first replica's input is, and only then")
		}
		parts, err := partsOf(input, cores)
		if err != nil {
			return err
		}
		if input.Attr(shardingAttr) != first.Attr(shardingAttr) {
			return replicated.Errorf("has operands whose %s differs", shardingAttr)
		}
		if input.Attr(partitionDimsAttr) != first.Attr(partitionDimsAttr) {
			return input.Errorf("is cut in another way than the first replica's input")
		}
		for core, part := range parts {
			perCore[core] = append(perCore[core], part)
		}
	}
	parts := ir.Map(perCore, func(replicas []*ir.Value) *ir.Value {
		packed := first.Attr(packedAttr).Bool() && len(slices.Compact(slices.Clone(replicas))) == 1
		if packed {
			replicas = replicas[:1]
		}
		return b.Value(replicatedInput, replicas, replicas[0].Type(),
			replicated.Attrs().With(packedAttr, ir.Bool(packed || replicated.Attr(packedAttr).Bool()))...)
	})
	replicated.Replace(b.From(first).Value(partitionedInput, parts, replicated.Result(0).Type(),
		first.Attrs().With(packedAttr, ir.Bool(false))...))
	return nil
}

func partitionVariables(c *pass.Context, fn *ir.Op) error {
	c.OtherwiseRoots(fn, "partition variable", "it passes no partitioned variable to or from an SPMD cluster")
	for _, call := range fn.Find(device.ClusterFunc) {
		if !call.Attr(spmdAttr).Bool() {
			c.Decline(call, "partition variable", "it does not use SPMD")
			continue
		}
		outer := call
		if call.Parent().Is(device.ParallelExecute) {
			outer = call.Parent()
		}
		for _, result := range outer.Results() {
			if assign := result.OnlyUser(); assign.Is(tf.AssignVariable) &&
				isPartitionedVariable(assign.Input("resource")) {
				c.Rewrite("partition assignment", assign)
				if err := partitionAssign(assign, call, ir.After(outer).From(assign)); err != nil {
					return err
				}
			}
		}
		for _, operand := range call.Operands() {
			if read := operand.Def(); read.Is(tf.ReadVariable) && !read.Erased() &&
				isPartitionedVariable(read.Input("resource")) {
				c.Rewrite("partition read", read)
				if err := partitionRead(read, call); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func isPartitionedVariable(handle *ir.Value) bool {
	return handle.Def().Is(partitionedInput) &&
		!slices.ContainsFunc(handle.Def().OperandTypes(), func(t *ir.Type) bool { return len(tf.Subtypes(t)) != 1 })
}

func isOnCompositeDevice(handle *ir.Value) bool {
	owner := handle.Block().Parent()
	if !handle.IsArg() || !owner.Is(funcs.Func) {
		return false
	}
	return strings.Contains(funcs.ArgAttrs(owner, handle.Index()).Get(tf.ArgDeviceAttr).Str(), "COMPOSITE")
}

func heldBy(handle *ir.Value) *ir.Type { return tf.Subtypes(handle.Type())[0] }

func partitionAssign(assign, call *ir.Op, b ir.Builder) error {
	input := assign.Input("resource").Def()
	handles, err := partsOf(input, int(call.Attr(coresAttr).Int()))
	if err != nil {
		return err
	}
	output := b.Op(partitionedOutput, ir.Values(assign.Input("value")), ir.Map(handles, heldBy),
		ir.Named(partitionDimsAttr, input.Attr(partitionDimsAttr)), ir.Named(shardingAttr, input.Attr(shardingAttr)))
	for core, handle := range handles {
		tf.Assign(ir.Before(assign), handle, output.Result(core))
	}
	assign.Erase()
	return nil
}

func partitionRead(read, call *ir.Op) error {
	input, b := read.Input("resource").Def(), ir.Before(read)
	if _, err := partsOf(input, int(call.Attr(coresAttr).Int())); err != nil {
		return err
	}
	reads := ir.Mapping{}
	for _, handle := range input.Operands() {
		if reads[handle] == nil {
			reads[handle] = tf.Read(b, handle, heldBy(handle))
		}
	}
	parts := reads.GetAll(input.Operands())
	whole := b.Value(partitionedInput, parts, read.Result(0).Type(), input.Attrs().Without("N", tf.DeviceAttr)...)
	sharding, _ := tpu.ParseSharding(input.Attr(shardingAttr).Str())
	for _, use := range read.Result(0).Uses() {
		switch {
		case use.Op.Is(device.ClusterFunc):
			use.Set(whole)
		case sharding.Kind() != tpu.Replicated:
			return input.Errorf("is a variable that the host uses too, which works only with a replicated sharding")
		case slices.ContainsFunc(input.Operands(), isOnCompositeDevice):
			return input.Errorf("is a variable that the host uses too, so it cannot be packed on a COMPOSITE device")
		default:
			use.Set(parts[0])
		}
	}
	if read.Erase(); input.Unused() {
		input.Erase()
	}
	return nil
}

// successors has the ops that cut along one dimension, with those that took their place.
var successors = map[string]string{
	"tf.TPUPartitionedInput": partitionedInput, "tf.TPUPartitionedOutput": partitionedOutput,
}

func isPartitioning(op *ir.Op) bool {
	return successors[op.Name()] != "" || op.Is(partitionedInput, partitionedOutput)
}
