package placement

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var TPUDevicePropagation = pass.Pass{
	Name: "tf-tpu-device-propagation", Class: "TPUDevicePropagationPass", On: funcs.Func, Run: propagateTPUs,
	Summary: "Keep values that are merely passed on where they are",
	Doc: `An identity, a shape or a node of control flow whose inputs are all on one TPU is placed there too.
		Otherwise the runtime would copy the value to the host for nothing.`,
	Example: `
func.func @main(%x: tensor<f32> {tf.device = "/device:TPU:0"}) -> tensor<f32> {
  %0 = tf_executor.graph {
    %y, %c = tf_executor.island wraps "tf.Identity"(%x) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %y : tensor<f32>
  }
  return %0 : tensor<f32>
}`,
}

var TPUColocateSplits = pass.Pass{
	Name: "tf-tpu-colocate-splits", Class: "TPUColocateSplitsPass", On: funcs.Func, Run: colocateSplits,
	Roots:   []string{"tf.Split"},
	Summary: "Split a value where it is made",
	Doc: `A tf.Split that shards an input takes over the colocation class of that input's producer, so that the
		whole tensor is not first sent to another host.`,
	Example: `
func.func @main(%axis: tensor<i32>) {
  tf_executor.graph {
    %batch, %c0 = tf_executor.island wraps "tf.Load"() {_class = ["loc:@input"]} : () -> tensor<8xf32>
    %halves:2, %c1 = tf_executor.island wraps "tf.Split"(%axis, %batch) : (tensor<i32>, tensor<8xf32>) -> (tensor<4xf32>, tensor<4xf32>)
    tf_executor.fetch
  }
  return
}`,
}

var TensorDeviceCopy = pass.Pass{
	Name: "tf-tensor-device-copy", Class: "TensorDeviceCopyConversionPass",
	On: funcs.Func, Run: removeLocalCopies,
	Roots:   []string{"tf.Identity", "tf.IdentityN"},
	Summary: "Remove identities that stay on one device",
	Doc:     `An identity on another device than its operand is a copy, and has to stay. One on the same device does nothing.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Exp"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  %1 = "tf.Identity"(%0) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}`,
}

func propagateTPUs(c *pass.Context, fn *ir.Op) error {
	graph := fn.Body().First()
	if fn.Region(0).Branches() || fn.Body().Len() != 2 || !graph.Is(executor.Graph) || !slices.Equal(graph.Results(), fn.Body().Last().Operands()) ||
		slices.ContainsFunc(graph.Body().OpList(), func(node *ir.Op) bool { return node.Is(executor.Island) && executor.Wrapped(node) == nil }) {
		c.Otherwise(fn, "place on TPU", "the function is not one graph with one op an island")
		return nil
	}
	c.Otherwise(fn, "place on TPU", "it has a device, or is no op that only passes its inputs on")
	deviceOf := func(value *ir.Value) string {
		if value.IsArg() {
			return funcs.ArgAttrs(fn, value.Index()).Get(tf.ArgDeviceAttr).Str()
		}
		node := value.Def()
		if node.Is(executor.Source) && tf.Device(node) != tf.Device(node.Result(1).OnlyUser()) {
			return ""
		}
		return tf.Device(cmp.Or(executor.Wrapped(node), node))
	}
	for again := true; again; {
		again = false
		for node := range graph.Body().Ops() {
			op := cmp.Or(executor.Wrapped(node), node)
			if tf.Device(op) != "" || !op.Is("tf.Identity", "tf.IdentityN", "tf.Shape", executor.Enter, executor.Exit, executor.Merge, executor.Switch, executor.Sink) {
				continue
			}
			names := slices.Compact(ir.Map(passedOn(op), deviceOf))
			if len(names) != 1 || tf.DeviceType(names[0]) != "TPU" {
				c.Decline(op, "place on TPU", "its inputs are not all on one TPU")
				continue
			}
			c.Rewrite("place on TPU", op)
			if op.SetAttr(tf.DeviceAttr, ir.String(names[0])); op.Is(executor.Sink) {
				op.Input("token").Def().SetAttr(tf.DeviceAttr, ir.String(names[0]))
				again = true
			}
		}
	}
	c.Rewrite("place results", fn)
	funcs.UpdateResultAttrs(fn, func(i int, attrs ir.Attrs) ir.Attrs {
		if name := deviceOf(graph.Body().Last().Operand(i)); tf.DeviceType(name) == "TPU" && attrs.Get(tf.ArgDeviceAttr).Str() == "" {
			return attrs.With(tf.ArgDeviceAttr, ir.String(name))
		}
		return attrs
	})
	return nil
}

// passedOn returns the operands that say where op belongs.
func passedOn(op *ir.Op) []*ir.Value {
	operands := executor.DataOperands(op)
	if op.Is(executor.Sink) {
		if tf.Device(op.Input("token").Def()) != "" {
			return nil
		}
		return operands[1:]
	}
	return slices.DeleteFunc(operands, func(value *ir.Value) bool {
		return op.Is(executor.Switch) && value.Def().Is(executor.LoopCond) || op.Is(executor.Merge) && value.Def().Is(executor.Source) && tf.Device(value.Def()) == ""
	})
}

func colocateSplits(c *pass.Context, fn *ir.Op) error {
	for _, split := range fn.Find("tf.Split") {
		class := executor.Wrapped(split.Input("value").Def()).Attr("_class")
		if class == nil || tf.Device(split) != "" {
			c.Decline(split, "colocate split", "it has a device, or its input has no _class")
			continue
		}
		c.Rewrite("colocate split", split)
		var classes ir.Set[*ir.Attr]
		classes.AddAll(slices.Concat(split.Attr("_class").Elems(), class.Elems())...)
		split.SetAttr("_class", ir.Array(classes.Items()...))
	}
	return nil
}

func removeLocalCopies(c *pass.Context, fn *ir.Op) error {
	for _, op := range fn.Find("tf.Identity", "tf.IdentityN") {
		moves := slices.ContainsFunc(op.Operands(), func(value *ir.Value) bool {
			if value.IsArg() {
				return value.Block() != fn.Body() || funcs.ArgAttrs(fn, value.Index()).Get(tf.ArgDeviceAttr).Str() != tf.Device(op)
			}
			return value.Def().HasAttr(tf.DeviceAttr) && tf.Device(value.Def()) != tf.Device(op)
		})
		if moves || !slices.Equal(op.OperandTypes(), op.ResultTypes()) {
			c.Decline(op, "remove identity", "it copies to another device, or changes the type")
			continue
		}
		c.Rewrite("remove identity", op)
		op.Replace(op.Operands()...)
	}
	return nil
}
