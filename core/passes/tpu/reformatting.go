package tpu

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var VariableRuntimeReformatting = pass.Pass{
	Name: "tf-tpu-variable-runtime-reformatting", Class: "TPUVariableRuntimeReformattingPass",
	On: pass.Module, Run: reformatVariables,
	Roots:   []string{"tf.WhileRegion"},
	Summary: "Keep variables in the TPU's layout throughout a training loop",
	Doc: `When a loop on the host runs one program again and again, XLA may choose a layout and sharding for the
		mirrored variables. A tf.TPUReshardVariables before each step puts them in that format, which costs nothing
		after the first time, and one behind the loop restores the usual format.`,
	Example: `
!var = tensor<!tf_type.resource<tensor<4xf32>>>
func.func @main(%w0: !var, %w1: !var, %go_on: tensor<i1>) {
  "tf.WhileRegion"() ({ "tf.Yield"(%go_on) : (tensor<i1>) -> () }, {
    %compiled:2 = "tf_device.launch"() ({
      %c:2 = "tf._TPUCompileMlir"() {metadata = "\0A\02\08\01\18\02", mlir_module = ""} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
      tf_device.return %c#0, %c#1 : tensor<!tf_type.string>, tensor<3x!tf_type.string>
    }) {device = "/device:CPU:0"} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    tf_device.replicate([%w0, %w1] as %w: !var) {n = 2 : i32, _mirrored_variable_indices = [0], devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:0", "/device:TPU:1"]}} {
      "tf_device.launch"() ({
        "tf.TPUExecuteAndUpdateVariables"(%w, %compiled#1) {device_var_reads_indices = [0], device_var_updates_indices = [0]} : (!var, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) {device = "TPU_REPLICATED_CORE_0"} : () -> ()
      tf_device.return
    }
    "tf.Yield"() : () -> ()
  }) {is_stateless = false} : () -> ()
  return
}`,
}

const reformatName = "reformat variables"

func reformatVariables(c *pass.Context, module *ir.Op) error {
	states := 0
	for _, loop := range module.Find(tf.WhileRegion) {
		replicates := loop.Find(device.Replicate)
		if len(replicates) != 1 || !loop.Region(1).Contains(replicates[0]) {
			c.Decline(loop, reformatName, "its body does not hold exactly one replicate")
			continue
		}
		replicate := replicates[0]
		executes, cores := replicate.Find(executeAndUpdate), replicate.Attr("devices").Get(tf.CoreAlias(0))
		if len(executes) != 1 || !executes[0].Parent().Is(device.Launch) || compileBehind(executes[0]) == nil || cores == nil {
			c.Decline(loop, reformatName, "its replicate does not run exactly one compiled program that updates variables")
			continue
		}
		variables := mirroredOnlyFor(executes[0], replicate, loop)
		if len(variables) == 0 {
			c.Decline(loop, reformatName, "no mirrored variable is used by the program alone")
			continue
		}
		c.Rewrite(reformatName, loop, executes[0])
		state := device.Input{Type: ir.Tensor(tf.Resource(ir.Tensor(tf.String, 2)))}
		for _, name := range cores.Elems() {
			states++
			state.Values = append(state.Values, ir.Before(loop).Value("tf.VarHandleOp", nil, state.Type, ir.Named(tf.DeviceAttr, name),
				ir.Named("shared_name", ir.String(fmt.Sprint("VariablesFormatState_", states)))))
		}
		if err := reformat(loop, replicate, executes[0], variables, state); err != nil {
			return err
		}
	}
	return nil
}

// mirrored is a variable that is operand at of the execute op, with its handles outside of the loop.
type mirrored struct {
	at int
	device.Input
}

// soleSource follows a handle back through identities, and returns nil if anything else inside within uses it.
func soleSource(handle *ir.Value, user, within *ir.Op) *ir.Value {
	for !handle.AnyUse(func(use ir.Use) bool { return use.Op != user && within.Contains(use.Op) }) {
		if user = handle.Def(); !user.Is("tf.Identity", "tf.IdentityN") || !within.Contains(user) {
			return handle
		}
		handle = user.Operand(handle.Index())
	}
	return nil
}

func mirroredOnlyFor(execute, replicate, loop *ir.Op) (variables []mirrored) {
	for i, operand := range execute.Operands() {
		held, argument := tf.Subtypes(operand.Type()), soleSource(operand, execute, replicate)
		if len(held) != 1 || held[0].Elem().Width() == 64 || argument == nil || !argument.IsArg() || argument.Block() != replicate.Body() ||
			!slices.Contains(replicate.Attr(tf.MirroredAttr).Ints(), int64(argument.Index())) {
			continue
		}
		handles := ir.Map(device.OperandsOf(replicate, argument.Index()), func(handle *ir.Value) *ir.Value { return soleSource(handle, replicate, loop) })
		if !slices.ContainsFunc(handles, func(handle *ir.Value) bool { return handle == nil || loop.Region(1).Defines(handle) }) {
			variables = append(variables, mirrored{i, device.Input{Values: handles, Type: handles[0].Type()}})
		}
	}
	return variables
}

func reformat(loop, replicate, execute *ir.Op, variables []mirrored, state device.Input) error {
	const allowed = 2
	core, handles := tf.Device(execute.Parent()), ir.Map(variables, func(v mirrored) *ir.Value { return execute.Operand(v.at) })
	reshard := func(b ir.Builder, operands ...*ir.Value) {
		device.WrapInLaunch(b.Op("tf.TPUReshardVariables", operands, nil), core)
	}
	reshard(ir.Before(execute.Parent()), append(handles, execute.Operand(execute.NumOperands()-1), device.AddReplicatedInput(replicate, state))...)
	replicate.RemoveAttr(tf.MirroredAttr, "_packed_input_indices") // the indices no longer hold

	var replicated, packed []device.Input
	for _, v := range variables {
		if len(v.Values) > 1 {
			replicated = append(replicated, v.Input)
		} else {
			packed = append(packed, v.Input)
		}
	}
	b := ir.After(loop)
	usualFormat := tf.Const(b, ir.DenseStrings(ir.Tensor(tf.String, 3), ""))
	restore := device.NewReplicate(b, device.Replicas(replicate), replicate.Attr("devices"), append(replicated, state), packed, nil).Body()
	arguments := restore.Args()
	reshard(ir.AtEnd(restore), slices.Concat(arguments[:len(replicated)], arguments[len(replicated)+1:], ir.Values(usualFormat, arguments[len(replicated)]))...)
	device.EndWith(restore)

	reads, updates := execute.Attr("device_var_reads_indices").Ints(), execute.Attr("device_var_updates_indices").Ints()
	return editArguments(compileBehind(execute), func(i int, arg tpu.Message) tpu.Message {
		read := slices.Index(reads, int64(i))
		if read < 0 || read >= len(updates) || !slices.ContainsFunc(variables, func(v mirrored) bool { return v.at == i }) {
			return arg
		}
		return arg.WithInt(tpu.ArgMayBeSharded, allowed).WithInt(tpu.ArgShardedLikeResult, updates[read])
	})
}
