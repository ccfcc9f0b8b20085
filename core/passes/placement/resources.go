package placement

import (
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var ResourceDeviceInference = pass.Pass{
	Name: "tf-resource-device-inference", Class: "ResourceDeviceInferencePass",
	On: pass.Module, Run: inferResourceDevices,
	Summary: "Follow the device of each variable to its other handles",
	Doc: `A variable's device is written only on the argument or op that brings it in. This pass carries it through
		identities, loops, branches and calls, so that later passes can tell where any handle lives.`,
	Example: `
func.func @main(%v: tensor<!tf_type.resource> {tf.device = "/device:TPU:0"}) {
  %0 = "tf.Identity"(%v) : (tensor<!tf_type.resource>) -> tensor<!tf_type.resource>
  return
}`,
}

var TPUColocateCompositeResourceOps = pass.Pass{
	Name: "tf-tpu-colocate-composite-resource-ops", Class: "TPUColocateCompositeResourceOpsPass",
	On: funcs.Func, Run: colocatePackedVariables,
	Roots:   []string{"tf_device.replicate", "tf.ReadVariableOp", "tf.AssignVariableOp"},
	Summary: "Access a packed variable on the core that uses it",
	Doc: `A packed variable is one handle that means another variable on each TPU. A read or assignment of it must
		therefore run on the replica's own core, and gets a launch that says so.`,
	Example: `
!var = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%packed: !var, %program: tensor<3x!tf_type.string>) {
  tf_device.replicate(%packed as %v: !var) {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:0", "/device:TPU:1"]}} {
    %0 = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    "tf_device.launch"() ({
      "tf.TPUExecute"(%0, %program) : (tensor<f32>, tensor<3x!tf_type.string>) -> ()
      tf_device.return
    }) {device = "TPU_REPLICATED_CORE_0"} : () -> ()
    tf_device.return
  }
  return
}`,
}

// homes has the device of each resource of one function.
type homes struct {
	aliases *effects.Aliases
	devices map[effects.Resource]string
}

func (h *homes) of(handle *ir.Value) (name string) {
	for _, resource := range h.aliases.Of(handle) {
		if own := h.devices[resource]; name != "" && own != "" && own != name {
			return ""
		} else if own != "" {
			name = own
		}
	}
	return name
}

// set reports whether it learned something. A conflict is blamed on op.
func (h *homes) set(handle *ir.Value, name string, op *ir.Op) (learned bool, err error) {
	if name == "" || !tf.IsResource(handle.Type()) || h.aliases.IsUnknown(handle) {
		return false, nil
	}
	for _, resource := range h.aliases.Of(handle) {
		if own := h.devices[resource]; own == "" {
			h.devices[resource], learned = name, true
		} else if own != name {
			return false, op.Errorf("has a variable that lives both on %s and on %s", own, name)
		}
	}
	return learned, nil
}

func inferResourceDevices(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "infer devices", "it is no Identity without a device on a resource whose device is known")
	symbols, worklist := analysis.SymbolsOf(module), funcs.In(module)
	all := map[*ir.Op]*homes{}
	for _, fn := range worklist {
		all[fn] = &homes{effects.AliasesIn(fn, symbols), map[effects.Resource]string{}}
	}
	for ; len(worklist) > 0; worklist = worklist[1:] {
		fn := worklist[0]
		if fn.Body() == nil {
			continue
		}
		c.Rewrite("infer devices", fn)
		if err := inferIn(fn, all[fn]); err != nil {
			return err
		}
		for op := range fn.Walk() {
			references, operands := tf.Branches(op), op.Operands()
			if op.Is("tf.If", "tf.Case") {
				operands = operands[1:]
			} else if op.Has(ir.Call) {
				references = []*ir.Attr{op.Attr(analysis.CalleeAttr(op))}
			}
			for _, callee := range ir.Map(references, symbols.Resolve) {
				if all[callee] == nil || callee.Body() == nil || len(callee.Body().Args()) != len(operands) {
					continue
				}
				if learned, err := passOn(all[fn], all[callee], operands, callee.Body().Args(), op); err != nil {
					return err
				} else if learned {
					worklist = append(worklist, callee)
				}
			}
		}
	}
	return nil
}

func passOn(from, to *homes, operands, arguments []*ir.Value, op *ir.Op) (learned bool, err error) {
	for i, operand := range operands {
		more, err := to.set(arguments[i], from.of(operand), op)
		if learned = learned || more; err != nil {
			return false, err
		}
	}
	return learned, nil
}

func inferIn(fn *ir.Op, h *homes) error {
	for i, argument := range fn.Body().Args() {
		if _, err := h.set(argument, funcs.ArgAttrs(fn, i).Get(tf.ArgDeviceAttr).Str(), fn); err != nil {
			return err
		}
	}
	funcs.UpdateArgAttrs(fn, func(i int, attrs ir.Attrs) ir.Attrs {
		if name := h.of(fn.Body().Arg(i)); name != "" {
			return attrs.With(tf.ArgDeviceAttr, ir.String(name))
		}
		return attrs
	})
	for op := range fn.Walk() {
		switch op.Name() {
		case "tf.VarHandleOp":
			if _, err := h.set(op.Result(0), tf.Device(op), op); err != nil {
				return err
			}
		case "tf.Identity":
			if name := h.of(op.Result(0)); name != "" && tf.Device(op) == "" {
				op.SetAttr(tf.DeviceAttr, ir.String(name))
			}
		case tf.WhileRegion:
			for _, region := range op.Regions() {
				if _, err := passOn(h, h, op.Operands(), region.Entry().Args(), op); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func colocatePackedVariables(c *pass.Context, fn *ir.Op) error {
	c.OtherwiseRoots(fn, "colocate access", "it is in a launch, or uses no packed variable of a one-core replicate")
	for _, replicate := range fn.Find(device.Replicate) {
		executes := replicate.Find("tf.TPUExecute", "tf.TPUExecuteAndUpdateVariables")
		if len(executes) != 1 || !executes[0].Parent().Is(device.Launch) || !strings.Contains(tf.Device(executes[0].Parent()), tf.ReplicatedCoreType) ||
			replicate.Attr("devices").Get(tf.Device(executes[0].Parent())) == nil {
			c.Decline(replicate, "colocate access", "it does not run one program on one core")
			continue
		}
		c.Otherwise(replicate, "colocate access", "it is no read or write of a packed variable outside a launch")
		var handles ir.Set[*ir.Value]
		handles.AddAll(replicate.Body().Args()[device.NumReplicated(replicate):]...)
		for i := 0; i < handles.Len(); i++ {
			for _, user := range handles.Items()[i].Users() {
				if user.Is("tf.Identity") {
					handles.Add(user.Result(0))
				} else if user.Is(tf.ReadVariable, tf.AssignVariable) && user.Input("resource") == handles.Items()[i] && user.Enclosing(device.Launch) == nil {
					c.Rewrite("colocate access", user)
					device.WrapInLaunch(user, tf.Device(executes[0].Parent()))
				}
			}
		}
	}
	return nil
}
