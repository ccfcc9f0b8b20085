package resource

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var OpLifting = pass.Pass{
	Name: "tf-resource-op-lifting", Class: "ResourceOpLiftingPass", On: pass.Module, Run: liftResourceOps,
	Summary: "Move reads and writes of variables out of clusters",
	Doc: `XLA compiles pure functions. So each variable is read once in front of the cluster, its value is threaded
		through the loops, branches and calls inside, and its last value is returned and assigned behind the cluster.`,
	Example: `
func.func @main(%w: tensor<!tf_type.resource<tensor<4xf32>>>, %step: tensor<4xf32>) {
  "tf_device.cluster"() ({
    %old = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %new = "tf.Sub"(%old, %step) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%w, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}`,
}

const liftVariable = "lift variable"

type lifter struct {
	*pass.Context
	symbols *analysis.Symbols
	callees map[*ir.Op]*liftedCallee
}

func liftResourceOps(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "lift variable access", "it is no read or write, in a cluster, of a variable from outside")
	l := &lifter{c, analysis.SymbolsOf(module), map[*ir.Op]*liftedCallee{}}
	if err := l.cleanUp(module); err != nil {
		return err
	}
	for _, cluster := range module.Find(device.Cluster) {
		if err := l.liftInside(cluster.Body()); err != nil {
			return err
		}
		l.dropUnusedHandles(cluster)
		l.liftOutOfRegions(cluster)
	}
	return nil
}

func (l *lifter) dropUnusedHandles(cluster *ir.Op) {
	unused := ir.Map(cluster.Results(),
		func(result *ir.Value) bool { return tf.IsResource(result.Type()) && result.Unused() })
	if slices.Contains(unused, true) && cluster.Body().Last().NumOperands() == len(unused) {
		l.Rewrite("drop unused handles", cluster)
		cluster.Body().Last().EraseOperands(func(i int) bool { return unused[i] })
		cluster.EraseResults(func(i int) bool { return unused[i] })
	}
}

// liftInside leaves each read and write of a block's ops directly in the block.
func (l *lifter) liftInside(block *ir.Block) error {
	for op := range block.Ops() {
		if op.Is("tf.VarIsInitializedOp") { // a variable that reaches the TPU has a value
			l.Rewrite("assume variable is initialized", op)
			op.Replace(tf.Const(ir.Before(op), ir.Dense(ir.Tensor(ir.I1), 1)))
		}
	}
	for op := range block.Ops() {
		var err error
		switch op.Name() {
		case "tf.While", "tf.If", "tf.Case":
			err = l.liftOutOfBranches(op)
		case "tf.PartitionedCall", "tf.StatefulPartitionedCall":
			err = l.liftOutOfCall(op)
		case tf.IfRegion, tf.CaseRegion, tf.WhileRegion:
			for _, region := range op.Regions() {
				if err := l.liftInside(region.Entry()); err != nil {
					return err
				}
			}
			if op.Is(tf.WhileRegion) && writesOuterVariable(op.Region(0)) {
				return op.Errorf("writes a variable in its condition")
			}
			l.liftOutOfRegions(op)
		}
		if err != nil {
			return err
		}
	}
	l.Rewrite("forward stored values", block.Parent())
	forwardStores(block)
	for _, handle := range slices.DeleteFunc(block.OpList(),
		func(op *ir.Op) bool { return !op.Is("tf.VarHandleOp", "tf.MlirLocalVarOp") }) {
		users := handle.Users()
		if isLocal(handle) && !slices.ContainsFunc(users, func(op *ir.Op) bool { return !onlyChanges(op) }) {
			l.Rewrite("remove local variable", handle)
			for _, op := range append(users, handle) {
				op.Erase()
			}
		}
	}
	return nil
}

func onlyChanges(op *ir.Op) bool { return op.Is(tf.AssignVariable, "tf.DestroyResourceOp") }

func isLocal(handle *ir.Op) bool {
	return handle.Is("tf.MlirLocalVarOp") || handle.Attr("shared_name").Str() == tf.AnonymousName
}

func writesOuterVariable(region *ir.Region) bool {
	return slices.ContainsFunc(region.Entry().OpList(),
		func(op *ir.Op) bool { return op.Is(tf.AssignVariable) && !region.Defines(op.Input("resource")) })
}

// forwardStores leaves for each variable only the reads before its first write, and its last write.
func forwardStores(block *ir.Block) {
	last := map[*ir.Value]*ir.Op{}
	for op := range block.Ops() {
		switch store := last[op.Operand(0)]; {
		case op.Is(tf.ReadVariable) && store != nil:
			value, wanted := store.Input("value"), op.Result(0).Type()
			if tf.Merge(value.Type(), wanted) != value.Type() {
				value = tf.CastTo(ir.Before(op), value, wanted)
			}
			op.Replace(value)
		case op.Is(tf.AssignVariable):
			last[op.Input("resource")] = op
			if store != nil {
				store.Erase()
			}
		case !op.Is(tf.ReadVariable):
			for _, operand := range op.Operands() {
				delete(last, operand) // the op may read or change it
			}
		}
	}
}

// variable is how the regions of one op use a handle.
type variable struct {
	handle        *ir.Value
	held          *ir.Type
	reads, writes []*ir.Op
	// other is an op that does something else with it, so that it cannot be lifted.
	other *ir.Op
}

func variableIn(op *ir.Op, handle *ir.Value) *variable {
	v := &variable{handle: handle}
	if subtypes := tf.Subtypes(handle.Type()); len(subtypes) == 1 {
		v.held = subtypes[0]
	}
	for _, user := range slices.Backward(handle.Users()) {
		switch {
		case user == op || !op.Contains(user):
		case user.Parent() == op && user.Is(tf.ReadVariable):
			v.reads = append(v.reads, user)
			v.refine(user.Result(0).Type())
		case user.Parent() == op && user.Is(tf.AssignVariable):
			v.writes = append(v.writes, user)
			v.refine(user.Input("value").Type())
		default:
			v.other = user
		}
	}
	return v
}

func (v *variable) refine(t *ir.Type) {
	if v.held == nil {
		v.held = t
	} else if merged := tf.Merge(v.held, t); merged != nil {
		v.held = merged
	}
}

// lastWriteIn returns the write that a block ends with, or nil.
func (v *variable) lastWriteIn(block *ir.Block) (last *ir.Op) {
	for _, write := range v.writes {
		if write.Block() == block && (last == nil || last.IsBefore(write)) {
			last = write
		}
	}
	return last
}

// takeOut makes a block use initial for the variable's reads, drops its writes, and returns its final value.
func (v *variable) takeOut(block *ir.Block, initial *ir.Value) *ir.Value {
	for _, read := range v.reads {
		if read.Block() == block && read.Result(0) != initial {
			read.Replace(initial)
		}
	}
	final := initial
	if write := v.lastWriteIn(block); write != nil {
		final = write.Input("value")
	}
	for _, write := range v.writes {
		if write.Block() == block {
			write.Erase()
		}
	}
	return final
}

func (l *lifter) liftOutOfRegions(op *ir.Op) {
	last := op
	for _, handle := range ir.Captures(op.Regions()...) {
		if !tf.IsResource(handle.Type()) {
			continue
		}
		v := variableIn(op, handle)
		if v.other != nil {
			for _, access := range append(slices.Concat(v.reads, v.writes), v.other) {
				l.Decline(access, liftVariable, "%s uses the variable in a way that is no plain read or write",
					v.other.Name())
			}
			continue
		}
		l.Rewrite(liftVariable, append(slices.Concat(v.reads, v.writes), op)...)
		if store := liftOne(op, v, last); store != nil {
			last = store
		}
	}
}

// liftOne reads a variable in front of op, and assigns it behind last if op wrote it.
func liftOne(op *ir.Op, v *variable, last *ir.Op) (store *ir.Op) {
	blocks := ir.Map(op.Regions(), (*ir.Region).Entry)
	var initial *ir.Value
	if len(v.reads) > 0 || slices.ContainsFunc(blocks, func(b *ir.Block) bool { return v.lastWriteIn(b) == nil }) {
		initial = tf.Read(ir.Before(op), v.handle, v.held)
		inherit(initial.Def(), v.reads)
	}
	if len(v.writes) == 0 {
		for _, block := range blocks {
			v.takeOut(block, initial)
		}
		return nil
	}
	written := v.held
	if op.Is(device.Cluster) {
		written = v.lastWriteIn(blocks[0]).Input("value").Type()
	}
	store = tf.Assign(ir.After(last), v.handle, op.AddResult(written))
	inherit(store, v.writes)
	if op.Is(tf.WhileRegion) {
		op.AddOperands(initial)
	}
	for i, block := range blocks {
		if op.Is(tf.WhileRegion) {
			initial = block.AddArg(v.held)
		}
		isCondition := op.Is(tf.WhileRegion) && i == 0
		if final := v.takeOut(block, initial); !isCondition || block.Last().NumOperands() > 1 {
			block.Last().AddOperands(final)
		}
	}
	return store
}

// inherit makes a lifted access the successor of the first one that it stands for.
func inherit(lifted *ir.Op, sources []*ir.Op) {
	if len(sources) > 0 {
		lifted.SetOrigin(sources[0].ID())
		for _, entry := range sources[0].Attrs().Without(tf.DeviceAttr) {
			lifted.SetAttr(entry.Name, entry.Value)
		}
	}
}
