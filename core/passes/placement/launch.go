// Package placement has the passes that say on which device an op runs.
package placement

import (
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var DeviceAttributeToLaunch = pass.Pass{
	Name: "tf-device-attribute-to-launch", Class: "DeviceAttributeToLaunchPass",
	On: funcs.Func, Run: wrapPlacedOps,
	Summary: "Wrap each placed op in a launch",
	Doc: `Patterns drop attributes that they do not know, and device is one. A tf_device.launch around the op keeps
		its placement safe while canonicalization and decomposition rewrite it.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Exp"(%x) {device = "/device:CPU:0"} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}`,
}

var SimpleDeviceAssignment = pass.Pass{
	Name: "tf-simple-device-assignment", Class: "SimpleTFDeviceAssignmentPass",
	On: funcs.Func, Run: assignDefault,
	Summary: "Place ops that have no device",
	Doc:     `Gives each TensorFlow op without a device the default one, for backends that need every op placed.`,
	Options: []pass.Option{{Name: "default-device", Default: "cpu", Help: "The device for ops that have none"}},
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}`,
}

func wrapPlacedOps(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "wrap in launch", "it is no tf op with a device")
	for op := range fn.WalkPost() {
		if name := tf.Device(op); tf.Owns(op) && name != "" {
			c.Rewrite("wrap in launch", op)
			op.RemoveAttr(tf.DeviceAttr)
			device.WrapInLaunch(op, name)
		}
	}
	return nil
}

func assignDefault(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "place op", "it has a device, or is of a dialect without devices")
	name := ir.String(c.String("default-device"))
	for op := range fn.Walk() {
		if tf.Device(op) == "" && (tf.Owns(op) || op.HasAttr(tf.DeviceAttr)) {
			c.Rewrite("place op", op)
			op.SetAttr(tf.DeviceAttr, name)
		}
	}
	return nil
}
