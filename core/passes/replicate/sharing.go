package replicate

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var AnnotateParameterReplication = pass.Pass{
	Name: "tf-annotate-parameter-replication", Class: "AnnotateParameterReplicationPass",
	On: pass.Module, Run: annotateShared,
	Roots:   []string{"tf_device.cluster_func"},
	Summary: "Mark the arguments that are the same on all replicas",
	Doc: `Values from outside the replicate and mirrored variables are equal on every replica. Knowing that, XLA can
		split the work on them, such as a weight update, among the replicas.`,
	Example: `
func.func @main(%a: tensor<f32>, %b: tensor<f32>, %shared: tensor<f32>) {
  tf_device.replicate([%a, %b] as %x: tensor<f32>) {n = 2 : i32} {
    "tf_device.cluster_func"(%x, %shared) {func = @step} : (tensor<f32>, tensor<f32>) -> ()
    tf_device.return
  }
  return
}
func.func private @step(%x: tensor<f32>, %shared: tensor<f32>) { return }`,
}

var XLABroadcast = pass.Pass{
	Name: "tf-xla-broadcast", Class: "XlaBroadcastPass", On: funcs.Func, Run: broadcastOnDevices,
	Roots:   []string{"tf_device.cluster"},
	Summary: "Send a shared input to one replica, and on from there",
	Doc: `The links between TPUs are much faster than those from the host. With four replicas or more, a value that
		all need goes to the first only. The others get zeros, and an all-reduce inside the cluster adds them up.`,
	Example: `
module attributes {tf.devices = ["/job:a/replica:0/task:0/device:TPU_SYSTEM:0", "/job:a/replica:0/task:0/device:TPU:0", "/job:a/replica:0/task:0/device:TPU:1", "/job:a/replica:0/task:0/device:TPU:2", "/job:a/replica:0/task:0/device:TPU:3"]} {
  func.func @main(%shared: tensor<8xf32>) {
    tf_device.replicate {n = 4 : i32} {
      "tf_device.cluster"() ({
        %0 = "tf.Exp"(%shared) : (tensor<8xf32>) -> tensor<8xf32>
        tf_device.return
      }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> ()
      tf_device.return
    }
    return
  }
}`,
}

func annotateShared(c *pass.Context, module *ir.Op) error {
	symbols := analysis.SymbolsOf(module)
	for _, call := range module.Find(device.ClusterFunc) {
		replicate, fn := call.Enclosing(device.Replicate), symbols.Callee(call)
		if replicate == nil || fn == nil {
			c.Decline(call, "mark shared arguments", "it is in no replicate")
			continue
		}
		if takes := len(funcs.Type(fn).Inputs()); takes > call.NumOperands() {
			return call.Errorf("passes %d values to a function that takes %d", call.NumOperands(), takes)
		}
		c.Otherwise(call, "mark shared arguments", "no unmarked argument is the same on all replicas")
		c.Rewrite("mark shared arguments", call)
		mirrored := replicate.Attr(tf.MirroredAttr).Ints()
		funcs.UpdateArgAttrs(fn, func(i int, attrs ir.Attrs) ir.Attrs {
			source := call.Operand(i)
			for source.Def().Is("tf.Identity", "tf.IdentityN", tf.ReadVariable) {
				source = source.Def().Operand(source.Index())
			}
			if !replicate.Region(0).Defines(source) || source.IsArg() && slices.Contains(mirrored, int64(source.Index())) {
				return attrs.With(tf.SameOnAllReplicasAttr, ir.Bool(true))
			}
			return attrs
		})
	}
	return nil
}

func broadcastOnDevices(c *pass.Context, fn *ir.Op) error {
	const name, fewestReplicas = "broadcast between TPUs", 4
	for _, cluster := range fn.Find(device.Cluster) {
		replicate := cluster.Enclosing(device.Replicate)
		if replicate == nil || device.Replicas(replicate) < fewestReplicas {
			c.Decline(cluster, name, "it has fewer than %d replicas", fewestReplicas)
			continue
		}
		c.Otherwise(cluster, name, "it takes no static tensor of a fitting type from outside the replicate")
		for _, value := range ir.Captures(cluster.Region(0)) {
			if t := value.Type(); replicate.Region(0).Defines(value) || !t.IsStatic() || !slices.Contains(ir.Types(ir.F32, ir.BF16, ir.F16, ir.I32, ir.UI32, ir.I64, ir.UI64, ir.F64), t.Elem()) {
				continue
			}
			assignment, err := tpu.Assign(cluster, device.Replicas(replicate))
			if err != nil {
				return err
			}
			c.Rewrite(name, cluster)
			broadcast(value, cluster, replicate, assignment)
		}
	}
	return nil
}

func broadcast(value *ir.Value, cluster, replicate *ir.Op, assignment *tpu.Assignment) {
	t, b := value.Type(), ir.Before(replicate)
	marked := func(made *ir.Value) *ir.Value {
		made.Def().SetAttr(tf.BroadcastMarkerAttr, ir.Bool(true))
		return made
	}
	inputs, ids, zeros := ir.Values(value), []int{0}, map[tf.DeviceName]*ir.Value{}
	for i, replica := range assignment.Cores[1:] {
		host := replica[0].Host()
		if zeros[host] == nil { // each host makes its own, so that they are not sent either
			zero := marked(tf.Const(b, ir.Dense(ir.Tensor(t.Elem()), 0)))
			zeros[host] = marked(b.Value("tf.Fill", ir.Values(marked(tf.Const(b, ir.DenseVector(ir.I64, t.Shape()...))), zero), t))
		}
		inputs, ids = append(inputs, zeros[host]), append(ids, i+1)
	}
	own := marked(tf.Identity(ir.Before(cluster), device.AddReplicatedInput(replicate, device.Input{Values: inputs, Type: t})))
	own = marked(device.WrapInLaunch(own.Def(), tf.HostAlias(0)).Result(0))
	b = ir.AtStart(cluster.Body())
	sum := b.Value("tf.XlaAllReduce", ir.Values(own, tf.Const(b, ir.Dense(ir.Tensor(ir.I32, 1, int64(len(ids))), ids...))), t,
		ir.Named("mode", ir.String("CrossReplica")), ir.Named("reduce_op", ir.String("Add")))
	move.Remap(cluster.Region(0), ir.Mapping{value: sum})
}
