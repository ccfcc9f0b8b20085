package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var MergeVariablesWithExecute = pass.Pass{
	Name: "tf-tpu-merge-variables-with-execute", Class: "TPUMergeVariablesWithExecutePass",
	On: pass.Module, Run: mergeVariables,
	Roots:   []string{"tf.TPUExecute", "tf.ReadVariableOp", "tf.AssignVariableOp"},
	Summary: "Let the execute op read and update variables itself",
	Doc: `A read in front of tf.TPUExecute and an assignment behind it copy the variable twice. If the variable lives on
		the same TPU and nothing touches it in between, both are folded into tf.TPUExecuteAndUpdateVariables, which
		updates it in place.`,
	Example: `
func.func @main(%w: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/device:TPU:0"}, %program: tensor<3x!tf_type.string>) {
  %old = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %new = "tf_device.launch"() ({
    %0 = "tf.TPUExecute"(%old, %program) : (tensor<4xf32>, tensor<3x!tf_type.string>) -> tensor<4xf32>
    tf_device.return %0 : tensor<4xf32>
  }) {device = "/device:TPU:0"} : () -> tensor<4xf32>
  "tf.AssignVariableOp"(%w, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}`,
}

const mergeVariable = "merge variable into execute"

// merger merges variables into one execute op.
type merger struct {
	*pass.Context
	aliases         *effects.Aliases
	execute, launch *ir.Op
	// outer is the launch, or the parallel_execute around it.
	outer *ir.Op
}

func mergeVariables(c *pass.Context, module *ir.Op) error {
	c.OtherwiseRoots(module, mergeVariable, "it passes no variable straight to or from a TPUExecute")
	symbols := analysis.SymbolsOf(module)
	for _, fn := range funcs.In(module) {
		executes := fn.Find(executeOp)
		if len(executes) == 0 {
			continue
		}
		aliases := effects.AliasesIn(fn, symbols)
		for _, execute := range executes {
			m := merger{c, aliases, execute, execute.Parent(), execute.Parent()}
			if m.launch.Parent().Is(device.ParallelExecute) {
				m.outer = m.launch.Parent()
			}
			if !m.launch.Is(device.Launch) || !device.WrapsOneOp(execute.Block()) ||
				m.outer != m.launch && !device.WrapsOneOp(m.launch.Block()) {
				c.Decline(execute, mergeVariable, "it is not alone in a launch")
				continue
			}
			if err := m.merge(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m merger) outputs() []*ir.Value {
	if m.outer == m.launch {
		return m.launch.Results()
	}
	return device.RegionResults(m.outer, m.launch.Block().Region().Index())
}

// isLocal reports whether a read's variable is known to live where the execute op runs.
func (m merger) isLocal(read *ir.Op) bool {
	if m.outer.Parent().Is(device.Replicate) {
		return read.Block() == m.outer.Block() ||
			m.Decline(read, mergeVariable, "it is outside of the replicate, and serves all replicas")
	}
	handle, home := read.Input("resource"), read.Input("resource").Def().Attr(tf.DeviceAttr)
	if handle.IsArg() {
		home = funcs.ArgAttrs(handle.Block().Parent(), handle.Index()).Get(tf.ArgDeviceAttr)
	}
	return home == m.launch.Attr(tf.DeviceAttr) && read.Block() == m.outer.Block() ||
		m.Decline(read, mergeVariable, "the variable is not known to live on %s", tf.Device(m.launch))
}

// keepUndisturbed walks away from the execute op, and forgets each access that some op on the way may conflict with.
func (m merger) keepUndisturbed(accesses map[*ir.Value]*ir.Op, step func(*ir.Op) *ir.Op) {
	touched := map[effects.Resource]bool{}
	for op, left := step(m.outer), len(accesses); op != nil && left > 0; op = step(op) {
		if handle := op.Operand(0); accesses[handle] == op {
			conflicts := slices.ContainsFunc(m.aliases.Of(handle), func(r effects.Resource) bool { return touched[r] })
			if left--; conflicts || touched[effects.UnknownResource] ||
				len(touched) > 0 && m.aliases.IsUnknown(handle) {
				m.Decline(op, mergeVariable, "an op between it and the execute op may use the variable")
				delete(accesses, handle)
			}
			continue
		}
		for inner := range op.Walk() {
			for _, operand := range inner.Operands() {
				if tf.IsResource(operand.Type()) {
					for _, resource := range m.aliases.Of(operand) {
						touched[resource] = true
					}
				}
			}
		}
	}
}

func (m merger) merge() error {
	reads, assigns := map[*ir.Value]*ir.Op{}, map[*ir.Value]*ir.Op{}
	for _, operand := range m.execute.Operands() {
		if read := operand.Def(); read.Is(tf.ReadVariable) && m.isLocal(read) {
			if reads[read.Input("resource")] != nil {
				m.Decline(m.execute, mergeVariable, "it takes one variable twice")
				return nil
			}
			reads[read.Input("resource")] = read
		}
	}
	m.keepUndisturbed(reads, (*ir.Op).Prev)
	outputs := m.outputs()
	for _, output := range outputs {
		if assign := output.OnlyUser(); assign.Is(tf.AssignVariable) && reads[assign.Input("resource")] != nil &&
			assign.Block() == m.outer.Block() {
			if assigns[assign.Input("resource")] != nil {
				m.Decline(m.execute, mergeVariable, "two of its results go to one variable")
				return nil
			}
			assigns[assign.Input("resource")] = assign
		}
	}
	m.keepUndisturbed(assigns, (*ir.Op).Next)
	if len(reads) == 0 {
		return nil
	}
	if at := slices.IndexFunc(m.execute.OperandTypes(), tf.IsResource); at >= 0 {
		return m.execute.Errorf("takes a variable as operand #%d; it was not lifted out of the cluster", at)
	}
	m.Rewrite(mergeVariable, m.execute)
	m.replace(reads, assigns, outputs)
	return nil
}

func (m merger) replace(reads, assigns map[*ir.Value]*ir.Op, outputs []*ir.Value) {
	operands, merged := m.execute.Operands(), make([]bool, len(outputs))
	var readAt, updatedBy []int
	var replaced []*ir.Op
	for i, operand := range operands {
		read := operand.Def()
		if !read.Is(tf.ReadVariable) || reads[read.Input("resource")] != read {
			continue
		}
		output := -1
		if assign := assigns[read.Input("resource")]; assign != nil {
			output = assign.Input("value").Index() - outputs[0].Index()
			merged[output] = true
			assign.Erase()
		}
		operands[i], readAt, updatedBy, replaced = read.Input("resource"), append(readAt, i), append(updatedBy,
			output), append(replaced, read)
	}
	isMerged := func(i int) bool { return i >= 0 && i < len(merged) && merged[i] }
	if m.outer != m.launch && len(outputs) > 0 {
		first := outputs[0].Index()
		m.outer.EraseResults(func(i int) bool { return isMerged(i - first) })
		m.launch.Block().Last().EraseOperands(isMerged)
	}
	m.launch.EraseResults(isMerged)
	update := ir.Before(m.execute).Op(executeAndUpdate, operands, m.launch.ResultTypes(),
		ir.Named("device_var_reads_indices", ir.IntArray(readAt...)), ir.Named("device_var_updates_indices",
			ir.IntArray(updatedBy...)))
	m.launch.Body().Last().SetOperands(update.Results()...)
	m.execute.Erase()
	for _, read := range replaced {
		if read.Unused() {
			read.Erase()
		}
	}
}
