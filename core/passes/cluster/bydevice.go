package cluster

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var ClusterFormation = pass.Pass{
	Name: "tf-device-cluster-formation", Class: "ClusterFormationPass", On: pass.Module, Run: clusterByDevice,
	Summary: "Gather runs of ops on one device into launches",
	Doc: `Goes through each block and adds an op to the open launch of its device, unless it depends on something
		that has to come after that launch. A launch can then be handed to its device as one piece.`,
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.Exp"(%x) {device = "/device:GPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tf.Neg"(%0) {device = "/device:GPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}`,
}

func clusterByDevice(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "form launch", "it has no device, or is not directly in a function or an island")
	symbols := analysis.SymbolsOf(module)
	for _, fn := range funcs.In(module) {
		order, blocks := effects.OrderIn(fn, symbols), fn.Region(0).Blocks()
		for _, island := range fn.Find(executor.Island) {
			blocks = append(slices.Clip(blocks), island.Body())
		}
		for _, block := range blocks {
			launchRuns(c, block, order)
		}
	}
	return nil
}

func launchRuns(c *pass.Context, block *ir.Block, order *effects.Order) {
	var devices ir.Set[string]
	open := map[string][]*ir.Op{}
	finish := func(name string) {
		ops := open[name]
		c.Rewrite("form launch", ops...)
		followers := followersOf(ops, order)
		launch := move.IntoDeviceOp(ir.Before(ops[len(ops)-1]), device.Launch, ops, ir.Named(tf.DeviceAttr, ir.String(name)))
		for _, op := range ops {
			op.RemoveAttr(tf.DeviceAttr)
		}
		for _, op := range slices.Backward(followers) {
			op.MoveAfter(launch)
		}
		open[name] = nil
	}
	for _, op := range block.OpList() {
		name := tf.Device(op)
		if name == "" {
			continue
		}
		if !devices.Add(name) {
			if reason := obstacleToJoining(open[name], op, order); reason != "" {
				c.Decline(op, "join launch", "%s", reason)
				finish(name)
			}
		}
		open[name] = append(open[name], op)
	}
	for _, name := range devices.Items() {
		finish(name)
	}
}

func obstacleToJoining(run []*ir.Op, op *ir.Op, order *effects.Order) string {
	isLater := func(other *ir.Op) bool {
		other = op.Block().Ancestor(other)
		return other != nil && tf.Device(other) != tf.Device(op) && run[0].IsBefore(other)
	}
	switch {
	case slices.ContainsFunc(order.Before(op), isLater):
		return "its side effects must follow an op that stands after the start of the launch"
	case slices.ContainsFunc(ir.Map(move.Inputs(op), (*ir.Value).Def), isLater):
		return "it uses a value that is made after the start of the launch"
	}
	return ""
}
