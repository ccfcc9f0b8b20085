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

var ShardingIdentification = pass.Pass{
	Name: "tf-tpu-sharding-identification", Class: "TPUShardingIdentificationPass",
	On: pass.Module, Run: identifyShardings,
	Roots:   []string{"tf_device.cluster_func"},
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
		c.Otherwise(call, "identify shardings", "it has them already")
		c.Rewrite("identify shardings", call)
		spmd := call.Attr(spmdAttr).Bool()
		inputs, outputs, err := f.find(spmd, true)
		if err != nil {
			return err
		}
		types := slices.Concat(ir.TypesOf(f.fn.Body().Args()), f.fn.Body().Last().OperandTypes())
		if reason := obstacleToSharding(slices.Concat(inputs, outputs), types, spmd); reason != "" {
			c.Decline(call, "use SPMD", "%s", reason)
			call.SetAttr(spmdAttr, ir.Bool(false))
			inputs, outputs, err = f.find(false, false)
		}
		if err != nil {
			return err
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

func (f shardingFinder) find(spmd, lookInside bool) (inputs, outputs []*ir.Attr, err error) {
	inputs, outputs = ir.Map(f.call.Operands(), shardingOfOperand), ir.Map(f.call.Results(), shardingOfResult)
	if lookInside {
		for i, argument := range f.fn.Body().Args() {
			inputs[i] = cmp.Or(inputs[i], f.shardingOfUses(argument))
		}
		for i, returned := range f.fn.Body().Last().Operands() {
			outputs[i] = cmp.Or(outputs[i], f.shardingOfSource(returned, map[*ir.Value]bool{}))
		}
	}
	for i := range inputs {
		output := funcs.ArgAttrs(f.fn, i).Get(tf.AliasingOutputAttr).IntOr(-1)
		if output < 0 || output >= int64(len(outputs)) {
			continue
		}
		if inputs[i] != nil && outputs[output] != nil && inputs[i] != outputs[output] {
			return nil, nil, f.call.Errorf("aliases argument #%d to result #%d, which has another sharding", i, output)
		}
		inputs[i] = cmp.Or(inputs[i], outputs[output])
		outputs[output] = inputs[i]
	}
	fallback := ir.String("")
	if !spmd {
		fallback = ir.String(tpu.OnCore(0).Encode())
	}
	orFallback := func(found *ir.Attr) *ir.Attr { return cmp.Or(found, fallback) }
	return ir.Map(inputs, orFallback), ir.Map(outputs, orFallback), nil
}

func shardingOfOperand(value *ir.Value) *ir.Attr {
	if value.Def().Is(tf.ReadVariable) {
		value = value.Def().Input("resource")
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
		return shardingOfOperand(user.Input("resource"))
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

// mayBeSameShape is TensorFlow's loose test that an operand is not broadcast. It may skip a dynamic dimension.
func mayBeSameShape(operand, result *ir.Type) bool {
	a, b := operand.Shape(), result.Shape()
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
		case a[0] == ir.Dynamic:
			a = a[1:]
		case b[0] == ir.Dynamic:
			b = b[1:]
		default:
			return false
		}
	}
	return len(a)+len(b) == 0 && operand.HasRank() && result.HasRank()
}

// keepsType reports whether an op's result is like each of its operands, and so is sharded as they are.
func keepsType(op *ir.Op) bool {
	return op.Is("tf.Identity") || op.NumResults() == 1 && op.Has(ir.SameTypeResolveRef|ir.SameType)
}

func isArithmetic(op *ir.Op) bool { return op.Is("tf.AddV2", "tf.Sub", "tf.Mul") }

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
			case op.Is(tf.ReadVariable, "tf.Cast", "tf.XlaAllReduce"), keepsType(op),
				isArithmetic(op) && mayBeSameShape(value.Type(), op.Result(0).Type()):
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
	case keepsType(op), isArithmetic(op):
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
