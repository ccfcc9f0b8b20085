// Package replicate has the passes that move work out of a tf_device.replicate, and describe what its replicas share.
package replicate

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var InvariantOpHoisting = pass.Pass{
	Name: "tf-replicate-invariant-op-hoisting", Class: "ReplicateInvariantOpHoistingPass",
	On: funcs.Func, Run: hoistInvariants,
	Summary: "Run once what is the same for all replicas",
	Doc: `An op that uses nothing of its replica moves in front of the replicate. All replicas of an input have one
		shape, so the shape of the first serves for all. Above all this hoists the compile op, so that a program is
		compiled once and not once for each replica.`,
	Example: `
func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) {
  %0:2 = tf_device.replicate([%a, %b] as %x: tensor<?xf32>) {n = 2 : i32} {
    %shape = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
    tf_device.return %shape : tensor<1xi32>
  }
  return
}`,
}

var HoistBroadcastRead = pass.Pass{
	Name: "tf-hoist-broadcast-read", Class: "HoistBroadcastReadPass", On: funcs.Func, Run: hoistHostReads,
	Roots:   []string{"tf.ReadVariableOp"},
	Summary: "Read a variable of the host once for all replicas",
	Doc: `A variable on the CPU that all replicas read is read in front of the replicate, unless a replica has written
		it by then. tf-xla-broadcast can then send it to one TPU only.`,
	Example: `
func.func @main(%v: tensor<!tf_type.resource<tensor<f32>>> {tf.device = "/device:CPU:0"}) {
  %0:2 = tf_device.replicate {n = 2 : i32} {
    %x = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    tf_device.return %x : tensor<f32>
  }
  return
}`,
}

var HoistReplicateInvariantResourceWrites = pass.Pass{
	Name: "tf-hoist-replicate-invariant-resource-writes", Class: "HoistReplicateInvariantResourceWritesPass",
	On: funcs.Func, Run: sinkSharedWrites,
	Roots:   []string{"tf.AssignVariableOp"},
	Summary: "Write a shared variable once, behind the replicate",
	Doc: `If all replicas end by assigning to one variable, they race, and are expected to agree anyway. The first
		replica's value is assigned behind the replicate instead.`,
	Example: `
func.func @main(%v: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) {
  tf_device.replicate {n = 2 : i32} {
    %y = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    tf_device.return
  }
  return
}`,
}

const hoistName = "hoist out of replicate"

func hoistInvariants(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, hoistName, "it is not directly in a replicate, or is its terminator")
	for _, replicate := range fn.Find(device.Replicate) {
		for _, shape := range replicate.Find("tf.Shape") {
			if launch := shape.Enclosing(device.Launch); launch == nil || !isVirtual(replicate, launch) {
				c.Rewrite("take the shape of the first replica", shape)
				useFirstReplica(shape, replicate)
			}
		}
		for _, op := range replicate.Body().WithoutTerminator() {
			if reason := whyVariant(op, replicate); reason != "" {
				c.Decline(op, hoistName, "%s", reason)
				continue
			}
			c.Rewrite(hoistName, op)
			op.MoveBefore(replicate)
		}
	}
	return nil
}

func isVirtual(replicate, op *ir.Op) bool { return replicate.Attr("devices").Get(tf.Device(op)) != nil }

func useFirstReplica(shape, replicate *ir.Op) {
	isInput := func(value *ir.Value) bool { return value.IsArg() && value.Block() == replicate.Body() }
	switch input := shape.Input("input"); {
	case isInput(input):
		shape.SetInput("input", device.OperandFor(replicate, input.Index(), 0))
	case input.Def().Is(tf.ReadVariable) && isInput(input.Def().Input("resource")):
		handle := device.OperandFor(replicate, input.Def().Input("resource").Index(), 0)
		shape.Replace(ir.Before(shape).Value("tf.VariableShape", ir.Values(handle), shape.Result(0).Type()))
	}
}

func whyVariant(op, replicate *ir.Op) string {
	for inner := range op.Walk() {
		if isVirtual(replicate, inner) || inner.Is("tf._TPUDeviceOrdinalPlaceholder") {
			return "it runs on, or asks for, the device of its replica"
		}
	}
	if slices.ContainsFunc(move.Inputs(op), replicate.Region(0).Defines) {
		return "it uses a value of its replica"
	}
	return ""
}

func hoistHostReads(c *pass.Context, fn *ir.Op) error {
	c.OtherwiseRoots(fn, hoistName, "it is in no replicate")
	for _, replicate := range fn.Find(device.Replicate) {
		written := map[*ir.Value]bool{}
		for op := range replicate.Region(0).WalkPost() {
			if !op.Is(tf.ReadVariable) {
				for _, operand := range op.Operands() {
					written[operand] = true
				}
				continue
			}
			switch handle := op.Operand(0); {
			case !handle.IsArg() || handle.Block() != fn.Body() || tf.DeviceType(funcs.ArgAttrs(fn, handle.Index()).Get(tf.ArgDeviceAttr).Str()) != "CPU":
				c.Decline(op, hoistName, "the variable is no argument that lives on a CPU")
			case written[handle] || op.Parent() != replicate:
				c.Decline(op, hoistName, "the replica may have written the variable")
			default:
				c.Rewrite(hoistName, op)
				op.MoveBefore(replicate)
			}
		}
	}
	return nil
}

func sinkSharedWrites(c *pass.Context, fn *ir.Op) error {
	const name = "write behind replicate"
	c.OtherwiseRoots(fn, name, "it is not directly in a replicate")
	for _, replicate := range fn.Find(device.Replicate) {
		last := replicate
		for _, assign := range replicate.Body().OpList() {
			if !assign.Is(tf.AssignVariable) {
				continue
			} else if replicate.Region(0).Defines(assign.Input("resource")) {
				c.Decline(assign, name, "each replica has its own variable")
				continue
			}
			if assign.Input("resource").AnyUse(func(use ir.Use) bool {
				user := replicate.Body().Ancestor(use.Op)
				return user != nil && assign.IsBefore(user)
			}) {
				c.Decline(assign, name, "a later op of the replicate uses the variable")
				continue
			}
			c.Rewrite(name, assign)
			value := assign.Input("value")
			replicate.Body().Last().AddOperands(value)
			assign.SetInput("value", ir.Map(slices.Repeat(ir.Types(value.Type()), device.Replicas(replicate)), replicate.AddResult)[0])
			assign.MoveAfter(last)
			last = assign
		}
	}
	return nil
}
