package outside

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

const endsExample = `
func.func @main(%x: tensor<4xi32>) -> tensor<4xf32> {
  %0 = "tf_device.cluster"() ({
    %real = "tf.Cast"(%x) : (tensor<4xi32>) -> tensor<4xf32>
    %head = "tf.Log"(%real) {_xla_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<4xf32>
    %middle = "tf.Tanh"(%head) : (tensor<4xf32>) -> tensor<4xf32>
    %tail = "tf.Exp"(%middle) {_xla_outside_compilation = "1"} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %tail : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`

var TPUHostComputationExpansion = pass.Pass{
	Name: "tf-tpu-host-computation-expansion", Class: "TPUHostComputationExpansionPass",
	On: funcs.Func, Run: expandHead,
	Summary: "Mark the casts that only feed host ops at the head of a cluster",
	Doc: `A Cast or Identity between a cluster's input and a host op would send the value to the device and straight
		back. Marking it too lets the next passes lift the whole chain out in front of the cluster.`,
	Example: endsExample,
}

var ExtractHeadTailOutsideCompilation = pass.Pass{
	Name: "tf-extract-head-tail-outside-compilation", Class: "ExtractHeadTailOutsideCompilationPass",
	On:  pass.Module,
	Run: extractEnds, Summary: "Lift host ops at the start and end of a cluster out of it",
	Doc: `Marked ops that need nothing from the device move into a launch before the cluster, and those that the device
		needs nothing from into a launch after it. They then cost no transfer while the program runs.`,
	Example: endsExample,
}

// needsOnly reports whether all that op takes from its own block comes from these ops.
func needsOnly(op *ir.Op, from *ir.Set[*ir.Op]) bool {
	return !slices.ContainsFunc(move.Inputs(op), func(input *ir.Value) bool {
		return input.Block() == op.Block() && !from.Has(input.Def())
	})
}

func expandHead(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "mark for the host", "it is no Cast or Identity at the head of a cluster")
	for _, cluster := range fn.Find(device.Cluster) {
		var head ir.Set[*ir.Op]
		for op := range cluster.Body().Ops() {
			if (op.Is("tf.Cast", "tf.Identity") || isMarked(op)) && needsOnly(op, &head) {
				head.Add(op)
			}
		}
		for _, op := range slices.Backward(head.Items()) {
			switch {
			case isMarked(op):
				c.Decline(op, "mark for the host", "it is marked already")
			case op.Unused() || slices.ContainsFunc(op.Users(), func(user *ir.Op) bool { return !isMarked(user) }):
				c.Decline(op, "mark for the host", "its result is not used by host ops alone")
			default:
				c.Rewrite("mark for the host", op)
				op.SetAttr(tf.OutsideAttr, ir.String(""))
			}
		}
	}
	return nil
}

func extractEnds(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "lift out", "it is not directly in a cluster and marked for the host")
	for _, cluster := range module.Find(device.Cluster) {
		if size := cluster.Body().Len(); slices.ContainsFunc(cluster.Body().OpList(), isMarked) {
			order := effects.OrderIn(cluster.Enclosing(funcs.Func), analysis.SymbolsOf(module))
			if err := liftOut(c, cluster, "lift the head", headOf(c, cluster, order), ir.Before(cluster)); err != nil {
				return err
			}
			if err := liftTail(c, cluster, tailOf(c, cluster, order)); err != nil {
				return err
			}
			if cluster.Body().Len() < size {
				returnOnlyOwnValues(c, cluster)
			}
		}
	}
	return nil
}

// isEmbeddingOp tells the ops that the TPU's embedding engine orders by itself.
func isEmbeddingOp(op *ir.Op) bool {
	return op.Is("tf.RecvTPUEmbeddingActivations", "tf.SendTPUEmbeddingGradients",
		"tf.EnqueueTPUEmbeddingArbitraryTensorBatch", "tf.EnqueueTPUEmbeddingBatch",
		"tf.EnqueueTPUEmbeddingIntegerBatch", "tf.EnqueueTPUEmbeddingRaggedTensorBatch",
		"tf.EnqueueTPUEmbeddingSparseBatch", "tf.EnqueueTPUEmbeddingSparseTensorBatch")
}

// blocker returns the one of op's neighbours in the order of side effects that stays in the cluster, or nil.
func blocker(op *ir.Op, neighbours []*ir.Op, leaving *ir.Set[*ir.Op]) *ir.Op {
	for _, other := range neighbours {
		if other.Block() == op.Block() && !leaving.Has(other) && !other.Has(ir.Terminator) && !isEmbeddingOp(other) && !isEmbeddingOp(op) {
			return other
		}
	}
	return nil
}

func headOf(c *pass.Context, cluster *ir.Op, order *effects.Order) []*ir.Op {
	var head ir.Set[*ir.Op]
	for op := range cluster.Body().Ops() {
		switch earlier := blocker(op, order.Before(op), &head); {
		case !isMarked(op):
		case earlier != nil:
			c.Decline(op, "lift the head", "its side effects must follow those of %s", earlier.Name())
		case !needsOnly(op, &head):
			c.Decline(op, "lift the head", "it needs a value from the device")
		default:
			head.Add(op)
		}
	}
	return head.Items()
}

// tailOf returns the ops that can follow the cluster, the last one first.
func tailOf(c *pass.Context, cluster *ir.Op, order *effects.Order) []*ir.Op {
	var tail ir.Set[*ir.Op]
	stays := func(user *ir.Op) bool { return !tail.Has(user) && !user.Has(ir.Terminator) }
	for _, op := range slices.Backward(cluster.Body().OpList()) {
		switch later := blocker(op, order.After(op), &tail); {
		case !isMarked(op):
		case later != nil:
			c.Decline(op, "lift the tail", "its side effects must come before those of %s", later.Name())
		case slices.ContainsFunc(move.UsersIn(cluster.Body(), op), stays):
			c.Decline(op, "lift the tail", "the device needs its result")
		default:
			tail.Add(op)
		}
	}
	return tail.Items()
}

func liftOut(c *pass.Context, cluster *ir.Op, name string, ops []*ir.Op, b ir.Builder) error {
	if len(ops) == 0 {
		return nil
	}
	host, err := tpu.HostOf(cluster, 0)
	if err = cmp.Or(err, device.CheckReturn(cluster)); err != nil {
		return err
	}
	c.Rewrite(name, ops...)
	for _, op := range ops {
		op.RemoveAttr(tf.OutsideAttr)
	}
	move.IntoDeviceOp(b, device.Launch, ops, ir.Named(tf.DeviceAttr, ir.String(host)))
	return nil
}

func liftTail(c *pass.Context, cluster *ir.Op, tail []*ir.Op) error {
	if len(tail) == 0 {
		return nil
	}
	var needed ir.Set[*ir.Value]
	needed.AddAll(cluster.Body().Last().Operands()...)
	for _, op := range tail {
		for inner := range op.WalkPost() {
			needed.AddAll(inner.Operands()...)
		}
	}
	slices.Reverse(tail)
	if err := liftOut(c, cluster, "lift the tail", tail, ir.After(cluster)); err != nil {
		return err
	}
	launch, end, old := cluster.Next(), cluster.Body().Last(), cluster.NumResults()
	exported := ir.Mapping{}
	for _, value := range needed.Items() {
		if value.Block() == cluster.Body() {
			end.AddOperands(value)
			exported[value] = cluster.AddResult(value.Type())
		}
	}
	move.Remap(launch.Region(0), exported)
	for i := range old {
		cluster.Result(i).ReplaceUses(exported.Get(end.Operand(i)))
	}
	dropResults(cluster, func(i int) bool { return i < old })
	return nil
}

func dropResults(cluster *ir.Op, drop func(i int) bool) {
	cluster.EraseResults(drop)
	cluster.Body().Last().EraseOperands(drop)
}

// returnOnlyOwnValues lets the users of a value that only passes through the cluster take it directly.
func returnOnlyOwnValues(c *pass.Context, cluster *ir.Op) {
	returned := cluster.Body().Last().Operands()
	isForeign := func(value *ir.Value) bool { return value.Block() != cluster.Body() }
	if !slices.ContainsFunc(returned, isForeign) {
		return
	}
	c.Rewrite("bypass the cluster", cluster)
	for i, value := range returned {
		if isForeign(value) {
			cluster.Result(i).ReplaceUses(value)
		}
	}
	dropResults(cluster, func(i int) bool { return isForeign(returned[i]) })
}
