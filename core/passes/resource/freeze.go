package resource

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var FreezeGlobalTensors = pass.Pass{
	Name: "tf-saved-model-freeze-global-tensors", Class: "FreezeGlobalTensorsPass", On: pass.Module, Run: freeze,
	Roots:   []string{tf.GlobalTensor},
	Summary: "Turn the variables of a SavedModel into constants",
	Doc: `Follows each variable from the signatures through calls, branches and loops. If it is only read, those pass its
		value in place of its handle, and each signature gets it as a constant. A variable that something writes stays.
		TensorFlow's pass goes by is_mutable, and needs the calls to be inlined first.`,
	Example: `
"tf_saved_model.global_tensor"() {is_mutable, sym_name = "w", type = tensor<f32>, value = dense<2.0> : tensor<f32>} : () -> ()
func.func @serve(%w: tensor<!tf_type.resource<tensor<f32>>> {tf_saved_model.bound_input = @w}) -> tensor<f32> {
  %0 = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %0 : tensor<f32>
}`,
}

// readers has, for each op that only looks at a variable, the op that does the same with its value.
var readers = map[string]string{
	tf.ReadVariable: "tf.Identity", "tf.ResourceGather": "tf.GatherV2", "tf.ResourceGatherNd": "tf.GatherNd",
	"tf.VariableShape": "tf.Shape", "tf.VarIsInitializedOp": "tf.Const", "tf.DisableCopyOnRead": "tf.NoOp",
}

func freeze(c *pass.Context, module *ir.Op) error {
	const name = "freeze variable"
	flow := newHandleFlow(analysis.SymbolsOf(module))
	webs, frozen := map[*ir.Op]*web{}, map[*ir.Value]bool{}
	for global := range module.Body().Ops() {
		if !global.Is(tf.GlobalTensor) {
			continue
		}
		if webs[global] == nil {
			w := flow.webOf(global)
			for _, member := range w.globals.Items() {
				webs[member] = w
			}
		}
		w := webs[global]
		if w.obstacle != "" {
			c.Decline(global, name, "%s", w.obstacle)
			continue
		}
		c.Rewrite(name, global)
		w.passValues()
		for _, argument := range flow.bound[global] {
			argument.ReplaceUses(constantFor(argument, global))
			frozen[argument] = true
		}
		global.Erase()
	}
	for _, fn := range funcs.In(module) {
		if fn.Body() != nil {
			dropFrozen(fn, frozen)
		}
	}
	return nil
}

func dropFrozen(fn *ir.Op, frozen map[*ir.Value]bool) {
	gone := ir.Map(fn.Body().Args(), func(argument *ir.Value) bool { return frozen[argument] })
	if slices.Contains(gone, true) {
		funcs.EraseArgs(fn, func(i int) bool { return gone[i] })
	}
}

// constantFor builds the value of a global tensor at the start of an argument's function, or of its graph.
func constantFor(argument *ir.Value, global *ir.Op) *ir.Value {
	block := argument.Block()
	isGraph := block.First().Is(executor.Graph) && block.Len() == 2 && !argument.AnyUse(func(use ir.Use) bool {
		return use.Op.Block() == block
	})
	if isGraph {
		block = block.First().Body()
	}
	constant := tf.Const(ir.AtStart(block).From(global), global.Attr("value"))
	constant.SetType(argument.Type())
	if isGraph {
		return executor.Wrap(constant.Def()).Result(0)
	}
	return constant
}

// passValues makes the handles of a web values, unless that is done.
func (w *web) passValues() {
	var functions ir.Set[*ir.Op]
	for _, handle := range w.handles.Items() {
		handle.SetType(w.held)
		if handle.IsArg() && handle.Block().Parent().Is(funcs.Func) {
			functions.Add(handle.Block().Parent())
		}
		for _, user := range handle.Users() {
			// These describe the handles.
			user.RemoveAttr("T", "Tin", "Tout", "output_shapes", "_read_only_resource_inputs")
		}
	}
	for _, reader := range w.readers.Items() {
		readValue(reader)
	}
	for _, fn := range functions.Items() {
		fn.RemoveAttr("tf._input_shapes")
		funcs.SyncType(fn)
	}
	w.handles, w.readers = ir.Set[*ir.Value]{}, ir.Set[*ir.Op]{}
}

func readValue(reader *ir.Op) {
	b, operands := ir.Before(reader), reader.Operands()
	attrs := []ir.NamedAttr{ir.Named(tf.DeviceAttr, reader.Attr(tf.DeviceAttr))}
	switch readers[reader.Name()] {
	case "tf.GatherV2":
		axis := ir.Dense(ir.Tensor(ir.I32), reader.Attr("batch_dims").Int())
		if island := reader.Parent(); executor.Wrapped(island) == reader {
			operands = append(operands, executor.Wrap(tf.Const(ir.Before(island), axis).Def()).Result(0))
		} else {
			operands = append(operands, tf.Const(b, axis))
		}
		attrs = append(attrs, ir.Named("batch_dims", reader.Attr("batch_dims")))
	case "tf.Const":
		operands, attrs = nil, append(attrs, ir.Named("value", ir.Dense(ir.Tensor(ir.I1), 1)))
	case "tf.NoOp":
		operands = nil
	}
	reader.Replace(b.Op(readers[reader.Name()], operands, reader.ResultTypes(), attrs...).Results()...)
}
