package graph

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

const legacyExport = "legacy-graph-export"

var legacyOptions = []pass.Option{{Name: legacyExport, Kind: pass.BoolOption, Default: "true",
	Help: "Leave islands whole, and keep branches alive by control edges instead of marking them"}}

var ReplicateToIsland = pass.Pass{
	Name: "tf-replicate-to-island", Class: "ReplicateToIslandPass",
	On: funcs.Func, Run: expandReplicates, Options: legacyOptions,
	Roots:   []string{"tf_device.replicate"},
	Summary: "Write out each replica as islands of its own",
	Doc: `A GraphDef has no replicate op. Its body is copied for each replica, with that replica's operands, and with
		real devices in the place of aliases such as TPU_REPLICATED_CORE_0.`,
	ExampleOptions: "legacy-graph-export=false",
	Example: `
func.func @main(%a: tensor<f32>, %b: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0:2 = tf_executor.graph {
    %out:2, %c = tf_executor.island {
      %r:2 = tf_device.replicate([%a, %b] as %x: tensor<f32>) {n = 2 : i32} {
        %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
        tf_device.return %y : tensor<f32>
      }
      tf_executor.yield %r#0, %r#1 : tensor<f32>, tensor<f32>
    }
    tf_executor.fetch %out#0, %out#1 : tensor<f32>, tensor<f32>
  }
  return %0#0, %0#1 : tensor<f32>, tensor<f32>
}`,
}

var ParallelExecuteToIslands = pass.Pass{
	Name: "tf-parallel-execute-to-islands", Class: "ParallelExecuteToIslandsPass",
	On: funcs.Func, Run: expandParallels, Options: legacyOptions,
	Roots:   []string{"tf_device.parallel_execute"},
	Summary: "Turn each region of a parallel_execute into islands",
	Doc: `In a graph, nodes without an edge between them run side by side anyway. Each op remembers its branch in
		_parallel_execution_ids, so that no control edge is later drawn from one branch to another.`,
	ExampleOptions: "legacy-graph-export=false",
	Example: `
func.func @main() {
  tf_executor.graph {
    %c = tf_executor.island {
      "tf_device.parallel_execute"() ({
        "tf.OnHost"() : () -> ()
        tf_device.return
      }, {
        "tf.OnDevice"() : () -> ()
        tf_device.return
      }) : () -> ()
      tf_executor.yield
    }
    tf_executor.fetch
  }
  return
}`,
}

var LaunchToDeviceAttribute = pass.Pass{
	Name: "tf-launch-to-device-attribute", Class: "LaunchToDeviceAttributePass",
	On: funcs.Func, Run: dissolveLaunches, Options: legacyOptions,
	Summary: "Replace launches by device attributes",
	Doc: `Lifts the ops out of each tf_device.launch and writes its device on them, which is how a GraphDef says
		where an op runs.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf_device.launch"() ({
    %1 = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    tf_device.return %1 : tensor<f32>
  }) {device = "/device:CPU:0"} : () -> tensor<f32>
  return %0 : tensor<f32>
}`,
}

// islandsWrapping returns the islands whose one op has this name.
func islandsWrapping(fn *ir.Op, name string) []*ir.Op {
	return slices.DeleteFunc(fn.Find(executor.Island), func(island *ir.Op) bool { return !executor.Wrapped(island).Is(name) })
}

func expandReplicates(c *pass.Context, fn *ir.Op) error {
	c.OtherwiseRoots(fn, "write out replicas", "it is not alone in an island")
	for group, island := range islandsWrapping(fn, device.Replicate) {
		replicate := executor.Wrapped(island)
		c.Rewrite("write out replicas", replicate)
		n, returned := device.Replicas(replicate), replicate.Body().Last().OperandTypes()
		replicas := make([]*ir.Op, n)
		for r := range replicas {
			replicas[r] = executor.NewIsland(ir.Before(island), returned, island.Operands())
			mapping := ir.Mapping{}
			for i, argument := range replicate.Body().Args() {
				mapping[argument] = device.OperandFor(replicate, i, r)
			}
			for op := range replicate.Body().Ops() {
				ir.AtEnd(replicas[r].Body()).Clone(op, mapping)
			}
			if err := specialize(replicas[r], replicate.Attr("devices"), r); err != nil {
				return err
			}
			for i, output := range executor.Outputs(replicas[r]) {
				island.Result(i*n + r).ReplaceUses(output)
			}
		}
		finishBranches(c, island, replicas, fmt.Sprint("r", group))
	}
	return nil
}

// specialize writes one replica's devices and number into its copy of the body.
func specialize(island *ir.Op, devices *ir.Attr, replica int) error {
	for op := range island.Region(0).WalkPost() {
		switch {
		case op.Is("tf.EnqueueTPUEmbeddingSparseTensorBatch", "tf.EnqueueTPUEmbeddingRaggedTensorBatch", "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"):
			op.SetAttr("_xla_replica_id", ir.Int64(replica))
		case op.Is("tf._TPUDeviceOrdinalPlaceholder"):
			alias := tf.CoreAlias(int(op.Attr("logical_core").Int()))
			name, _ := tf.ParseDevice(devices.Get(alias).At(replica).Str())
			if name.ID < 0 {
				return op.Errorf("needs a numbered device for %s among the devices of its replicate", alias)
			}
			op.Replace(tf.Const(ir.Before(op), ir.Dense(op.Result(0).Type(), name.ID)))
		case op.Is(device.Launch) && devices.Get(tf.Device(op)) != nil:
			op.SetAttr(tf.DeviceAttr, devices.Get(tf.Device(op)).At(replica))
		}
	}
	return nil
}

func expandParallels(c *pass.Context, fn *ir.Op) error {
	c.OtherwiseRoots(fn, "write out branches", "it is not alone in an island")
	groups := map[*ir.Attr]int{} // each replica counts for itself, so that the copies of one op get the same number
	for _, island := range islandsWrapping(fn, device.ParallelExecute) {
		parallel := executor.Wrapped(island)
		group := groups[parallel.Attr(tf.ParallelIDsAttr)]
		groups[parallel.Attr(tf.ParallelIDsAttr)]++
		c.Rewrite("write out branches", parallel)
		var branches []*ir.Op
		outputs := executor.Outputs(island)
		for _, region := range parallel.Regions() {
			branch := executor.NewIsland(ir.Before(island), region.Entry().Last().OperandTypes(), island.Operands())
			for op := range region.Entry().Ops() {
				branch.Body().Append(op)
			}
			for _, output := range executor.Outputs(branch) {
				outputs[0].ReplaceUses(output)
				outputs = outputs[1:]
			}
			branches = append(branches, branch)
		}
		finishBranches(c, island, branches, fmt.Sprint("p", group))
	}
	return nil
}

// finishBranches puts the branches in the place of the island that they came from, whose outputs are unused by now.
func finishBranches(c *pass.Context, island *ir.Op, branches []*ir.Op, group string) {
	if outer := executor.Wrapped(island).Attr(tf.ParallelIDsAttr); outer != nil {
		group = outer.Str() + "," + group
	}
	if control := executor.Control(island); !control.Unused() {
		sink := executor.NewIsland(ir.Before(island), nil, controlsOf(branches))
		ir.AtEnd(sink.Body()).Op(executor.Yield, nil, nil)
		control.ReplaceUses(executor.Control(sink))
	}
	fetch := island.Block().Last()
	island.Erase()
	for i, branch := range branches {
		move.Retie(branch.Body(), executor.Yield)
		if c.Bool(legacyExport) {
			if branch.Unused() {
				fetch.AddOperands(executor.Control(branch))
			}
			continue
		}
		for op := range branch.Body().Ops() {
			op.SetAttr(tf.ParallelIDsAttr, ir.String(fmt.Sprint(group, ":", i)))
		}
		if branch.Body().Len() > 1 {
			split(branch)
		}
	}
}

func dissolveLaunches(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "dissolve launch", "it is no tf_device.launch, and in none")
	for _, launch := range fn.Find(device.Launch) {
		if err := device.CheckReturn(launch); err != nil {
			return err
		}
		c.Rewrite("dissolve launch", launch)
		for op := range launch.Region(0).Walk() {
			if !tf.Owns(op) || op.Is(tf.Yield) {
				continue
			}
			if own := op.Attr(tf.DeviceAttr); own != nil && (own.Kind() != ir.StringAttr || own.Str() != "" && own.Str() != tf.Device(launch)) {
				return launch.Errorf("is on %q, but holds a %s with device = %s", tf.Device(launch), op.Name(), own)
			}
			if op.SetAttr(tf.DeviceAttr, launch.Attr(tf.DeviceAttr)); launch.HasAttr(tf.ParallelIDsAttr) {
				op.SetAttr(tf.ParallelIDsAttr, launch.Attr(tf.ParallelIDsAttr))
			}
		}
		device.Dissolve(launch)
	}
	if !c.Bool(legacyExport) {
		splitAll(c, fn)
	}
	return nil
}
