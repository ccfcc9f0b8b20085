package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var DynamicLayoutPass = pass.Pass{
	Name: "tf-tpu-dynamic-layout-pass", On: pass.Module, Run: copyWithLayouts,
	Roots:   []string{"tf.TPUExecute", "tf.TPUExecuteAndUpdateVariables"},
	Class:   "mlir::TF::PerFunctionAggregateAnalysisConsumerPass<mlir::TFTPU::{anonymous}::TPUDynamicLayoutPass, mlir::TF::ResourceAliasAnalysis>",
	Summary: "Copy inputs to the TPU in the layout that XLA chose",
	Doc: `An input that comes from an iterator on the host has to be copied anyway. XLA is left free to choose its
		layout, and the copy asks the compiled program for that layout, which saves transposing on the TPU.`,
	Example: `
func.func @main(%iterator: tensor<!tf_type.resource> {tf.device = "/device:CPU:0"}) {
  %compiled:2 = "tf_device.launch"() ({
    %c:2 = "tf._TPUCompileMlir"() {metadata = "\0A\02\08\01\18\01", mlir_module = ""} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    tf_device.return %c#0, %c#1 : tensor<!tf_type.string>, tensor<3x!tf_type.string>
  }) {device = "/device:CPU:0"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  %batch = "tf.IteratorGetNext"(%iterator) {device = "/device:CPU:0"} : (tensor<!tf_type.resource>) -> tensor<8x3xf32>
  "tf_device.launch"() ({
    "tf.TPUExecute"(%batch, %compiled#1) : (tensor<8x3xf32>, tensor<3x!tf_type.string>) -> ()
    tf_device.return
  }) {device = "/device:TPU:0"} : () -> ()
  return
}`,
}

var InfeedOpsXLAAdjustLayout = pass.Pass{
	Name: "infeed-ops-xla-adjust-layout", Class: "InfeedOpsXlaAdjustLayout",
	On: funcs.Func, Run: setInfeedLayouts,
	Roots:   []string{"mhlo.infeed"},
	Summary: "Give each infeed the layout that a TPU prefers",
	Doc: `A TPU pads the two innermost dimensions of a tensor to whole tiles. Ordering the dimensions from the largest
		inward wastes the least, and the host has to know that order to send the data.`,
	Example: `
func.func @main(%token: !mhlo.token) -> tensor<1x100x3xf32> {
  %0:2 = "mhlo.infeed"(%token) <{infeed_config = ""}> : (!mhlo.token) -> (tensor<1x100x3xf32>, !mhlo.token)
  return %0#0 : tensor<1x100x3xf32>
}`,
}

const copyName = "copy with layout"

func copyWithLayouts(c *pass.Context, module *ir.Op) error {
	c.OtherwiseRoots(module, copyName, "none of its operands comes from an iterator on the host")
	symbols := analysis.SymbolsOf(module)
	for _, fn := range funcs.In(module) {
		aliases := effects.AliasesIn(fn, symbols)
		for _, execute := range fn.Find(executeOp, executeAndUpdate) {
			compile, launch := compileBehind(execute), execute.Parent()
			if compile == nil || !launch.Is(device.Launch) || !device.WrapsOneOp(launch.Body()) || !execute.Operand(execute.NumOperands()-1).HasOneUse() {
				c.Decline(execute, copyName, "it is not alone in a launch, or not the only user of a compiled program")
				continue
			}
			if err := copyInputs(c, execute, compile, aliases); err != nil {
				return err
			}
		}
	}
	return nil
}

func comesFromHostIterator(value *ir.Value, aliases *effects.Aliases) bool {
	next := value.Def()
	if !next.Is("tf.IteratorGetNext") || aliases.IsUnknown(next.Input("iterator")) {
		return false
	}
	return !slices.ContainsFunc(aliases.Sharing(next.Input("iterator")), func(handle *ir.Value) bool {
		if handle.IsArg() {
			return tf.DeviceType(funcs.ArgAttrs(handle.Block().Parent(), handle.Index()).Get(tf.ArgDeviceAttr).Str()) != "CPU"
		}
		return handle.Def().NumOperands() == 0 && tf.DeviceType(tf.Device(handle.Def())) != "CPU"
	})
}

func copyInputs(c *pass.Context, execute, compile *ir.Op, aliases *effects.Aliases) error {
	launch, replicate := execute.Parent(), execute.Enclosing(device.Replicate)
	program := execute.Operand(execute.NumOperands() - 1)
	var free []int
	for i, input := range execute.Inputs("args") {
		uses, anchor, devices := []ir.Use{{Op: execute, Index: i}}, launch, []*ir.Attr{launch.Attr(tf.DeviceAttr)}
		if replicate != nil && input.IsArg() && input.Block() == replicate.Body() {
			uses, anchor, devices = nil, replicate, replicate.Attr("devices").Get(tf.Device(launch)).Elems()
			for replica := range device.OperandsOf(replicate, input.Index()) {
				uses = append(uses, ir.Use{Op: replicate, Index: device.OperandIndex(replicate, input.Index(), replica)})
			}
		} else if replicate != nil && !replicate.Contains(input.Def()) {
			continue
		}
		if len(devices) < len(uses) || anchor == replicate && replicate.Contains(compile) ||
			slices.ContainsFunc(uses, func(use ir.Use) bool { return !comesFromHostIterator(use.Value(), aliases) }) {
			c.Decline(execute, copyName, "operand #%d does not come from an iterator on the host", i)
			continue
		}
		c.Rewrite(copyName, execute)
		layout := ir.After(compile.Parent()).Value("tf.TPUGetLayoutOp", ir.Values(program), ir.Tensor(ir.I64, ir.Dynamic),
			ir.Named("index", ir.Int64(i)), ir.Named("is_output", ir.Bool(false)))
		for replica, use := range uses {
			use.Set(ir.Before(anchor).Value("tf.TPUCopyWithLayout", ir.Values(use.Value(), layout), use.Value().Type(), ir.Named(tf.DeviceAttr, devices[replica])))
		}
		free = append(free, i)
	}
	if len(free) == 0 {
		return nil
	}
	seen := -1 // counts the arguments that this core gets
	return editArguments(compile, func(_ int, arg tpu.Message) tpu.Message {
		for _, sharding := range arg.Messages(tpu.ArgSharding) {
			if s := (tpu.Sharding{Message: sharding}); s.Kind() == tpu.Maximal && !slices.Contains(s.Cores(), int64(skipIdentities(program).Index()-1)) {
				return arg
			}
		}
		if seen++; slices.Contains(free, seen) {
			return arg.WithBool(tpu.ArgUnrestrictedLayout, true)
		}
		return arg
	})
}

func setInfeedLayouts(c *pass.Context, fn *ir.Op) error {
	for _, infeed := range fn.Find("mhlo.infeed") {
		if infeed.HasAttr("layout") {
			c.Decline(infeed, "set layout", "it has one")
			continue
		}
		var layouts []*ir.Attr
		for _, t := range slices.DeleteFunc(infeed.ResultTypes(), func(t *ir.Type) bool { return !t.IsTensor() }) {
			axes := make([]int, max(0, t.Rank()))
			for i := range axes {
				axes[i] = len(axes) - 1 - i
			}
			slices.SortStableFunc(axes, func(a, b int) int { return int(t.Dim(b) - t.Dim(a)) })
			layouts = append(layouts, ir.IntArray(axes...))
		}
		c.Rewrite("set layout", infeed)
		infeed.SetAttr("layout", ir.Array(layouts...))
	}
	return nil
}
