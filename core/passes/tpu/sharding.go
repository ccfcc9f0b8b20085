package tpu

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

func init() {
	pass.Register(pass.Pass{
		Name: "tf-tpu-sharding-identification", Class: "TPUShardingIdentificationPass", On: pass.Module, Run: identifyShardings,
		Summary: "Find the sharding of each input and output of a cluster",
		Doc: `A sharding comes from a partitioned input or output outside, or from the nearest tf.XlaSharding inside.
			What has none is replicated under SPMD, and otherwise goes to core 0. If the shardings do not suit SPMD, the
			cluster falls back to one program for each core. tf-tpu-rewrite splits and joins tensors by what is found here.`,
		Example: `
func.func @main(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = "tf_device.cluster_func"(%x) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
func.func private @step(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2,1]0,1}", sharding = "{devices=[2,1]0,1}"} : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}`,
	})
}

type shardingFinder struct {
	symbols  *analysis.Symbols
	call, fn *ir.Op
}

func identifyShardings(c *pass.Context, module *ir.Op) error {
	symbols := analysis.SymbolsOf(module)
	for _, call := range module.Find(device.ClusterFunc) {
		f := shardingFinder{symbols, call, symbols.Callee(call)}
		if call.Attr(coresAttr).Kind() != ir.IntAttr {
			return call.Errorf("needs %s", coresAttr)
		} else if f.fn.Body() == nil || len(f.fn.Body().Args()) != call.NumOperands() || f.fn.Body().Last().NumOperands() != call.NumResults() {
			return call.Errorf("needs a function with a body and as many arguments and results as it has itself")
		}
		c.Rewrite("identify shardings", call)
		spmd := call.Attr(spmdAttr).Bool()
		inputs, outputs := f.find(spmd, true)
		types := slices.Concat(ir.TypesOf(f.fn.Body().Args()), f.fn.Body().Last().OperandTypes())
		if reason := obstacleToSharding(slices.Concat(inputs, outputs), types, spmd); reason != "" {
			c.Decline(call, "use SPMD", "%s", reason)
			call.SetAttr(spmdAttr, ir.Bool(false))
			inputs, outputs = f.find(false, false)
		}
		funcs.UpdateArgAttrs(f.fn, func(i int, attrs ir.Attrs) ir.Attrs { return attrs.With("mhlo.sharding", inputs[i]) })
		funcs.UpdateResultAttrs(f.fn, func(i int, attrs ir.Attrs) ir.Attrs { return attrs.With("mhlo.sharding", outputs[i]) })
		call.SetAttrs(call.Attrs().With(inputShardingsAttr, ir.Array(inputs...)).With(outputShardingsAttr, ir.Array(outputs...)))
	}
	return nil
}

func obstacleToSharding(shardings []*ir.Attr, types []*ir.Type, spmd bool) string {
	for i, text := range shardings {
		switch sharding, _ := tpu.ParseSharding(text.Str()); {
		case spmd && sharding.Kind() == tpu.Maximal:
			return "an input or output lives on one core only"
		case types[i].HasRank() && len(gridOf(sharding)) > types[i].Rank():
			return "the sharding " + sharding.String() + " has more dimensions than " + types[i].String()
		}
	}
	return ""
}

func (f shardingFinder) find(spmd, lookInside bool) (inputs, outputs []*ir.Attr) {
	body := f.fn.Body()
	inputs, outputs = ir.Map(f.call.Operands(), shardingOfOperand), ir.Map(f.call.Results(), shardingOfResult)
	aliased := map[int]int{}
	for i, argument := range body.Args() {
		if lookInside && inputs[i] == nil {
			inputs[i] = f.shardingOfUses(argument)
		}
		if output := funcs.ArgAttrs(f.fn, i).Get(tf.AliasingOutputAttr).IntOr(-1); output >= 0 && output < int64(len(outputs)) {
			aliased[i] = int(output)
			outputs[output] = cmp.Or(outputs[output], inputs[i])
		}
	}
	for i, returned := range body.Last().Operands() {
		if lookInside && outputs[i] == nil {
			outputs[i] = f.shardingOfSource(returned, map[*ir.Value]bool{})
		}
	}
	fallback := ir.String("")
	if !spmd {
		fallback = ir.String(tpu.OnCore(0).Encode())
	}
	for i := range inputs {
		if output, found := aliased[i]; found {
			inputs[i] = cmp.Or(inputs[i], outputs[output])
		}
		inputs[i] = cmp.Or(inputs[i], fallback)
	}
	return inputs, ir.Map(outputs, func(found *ir.Attr) *ir.Attr { return cmp.Or(found, fallback) })
}

func shardingOfOperand(value *ir.Value) *ir.Attr {
	if value.Def().Is(tf.ReadVariable) {
		value = value.Def().Operand(0)
	}
	if value.Def().Is(partitionedInput) {
		return value.Def().Attr(shardingAttr)
	}
	return nil
}

func shardingOfResult(value *ir.Value) *ir.Attr {
	switch user := value.OnlyUser(); {
	case user.Is(partitionedOutput):
		return user.Attr(shardingAttr)
	case user.Is(tf.AssignVariable):
		return shardingOfOperand(user.Operand(0))
	}
	return nil
}

// shardingByPlacement returns the sharding that an op's assignment to a logical core means, or nil.
func shardingByPlacement(op *ir.Op) *ir.Attr {
	if name, _ := tf.ParseDevice(tf.Device(op)); name.Type == tf.ReplicatedCoreType && name.ID >= 0 {
		return ir.String(tpu.OnCore(int64(name.ID)).Encode())
	}
	return nil
}

// keepsSharding reports whether an op works element by element, so that its result is sharded as an operand is.
func keepsSharding(op *ir.Op) bool {
	switch op.NumOperands() {
	case 1:
		return op.Is("tf.Identity", "tf.Cast") || op.NumResults() == 1 && op.Has(ir.SameTypeResolveRef|ir.SameType)
	case 2:
		return op.Is("tf.AddV2", "tf.Sub", "tf.Mul") || op.NumResults() == 1 && op.Has(ir.SameTypeResolveRef|ir.SameType)
	}
	return false
}

// shardingOfUses returns the nearest sharding that an argument flows to.
func (f shardingFinder) shardingOfUses(argument *ir.Value) *ir.Attr {
	var reached ir.Set[*ir.Value]
	reached.Add(argument)
	for i := 0; i < reached.Len(); i++ {
		value := reached.Items()[i]
		for _, use := range value.Uses() {
			switch op := use.Op; {
			case op.Is("tf.XlaSharding"):
				return op.Attr(shardingAttr)
			case shardingByPlacement(op) != nil:
				return shardingByPlacement(op)
			case op.Is(tf.WhileRegion):
				reached.AddAll(op.Region(0).Entry().Arg(use.Index), op.Region(1).Entry().Arg(use.Index))
			case op.Is(tf.ReadVariable), keepsSharding(op) && (op.NumOperands() == 1 || value.Type().HasRank() && ir.CompatibleShapes(value.Type(), op.Result(0).Type())):
				reached.Add(op.Result(0))
			case f.symbols.Callee(op).Body() != nil && use.Index < len(f.symbols.Callee(op).Body().Args()):
				reached.Add(f.symbols.Callee(op).Body().Arg(use.Index))
			}
		}
	}
	return nil
}

func (f shardingFinder) shardingOfSource(value *ir.Value, seen map[*ir.Value]bool) *ir.Attr {
	op := value.Def()
	if op == nil || seen[value] {
		return nil
	}
	seen[value] = true
	found := cmp.Or(op.Attr(shardingAttr), shardingByPlacement(op))
	var sources []*ir.Value
	switch callee := f.symbols.Callee(op).Body(); {
	case keepsSharding(op) && !op.Is("tf.Cast"):
		sources = op.Operands()
	case op.Is(tf.WhileRegion):
		sources = ir.Values(op.Region(1).Entry().Last().Operand(value.Index()))
	case callee != nil && value.Index() < callee.Last().NumOperands():
		sources = ir.Values(callee.Last().Operand(value.Index()))
	}
	for _, source := range slices.Backward(sources) {
		if found == nil {
			found = f.shardingOfSource(source, seen)
		}
	}
	return found
}
