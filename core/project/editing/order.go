package editing

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Spot is where new ops go: behind an op, or without one at the end of a block, before its terminator.
type Spot struct {
	Block *ir.Block
	After *ir.Op
}

// Blocks returns those of all regions of an op.
func Blocks(op *ir.Op) []*ir.Block {
	return slices.Concat(ir.Map(op.Regions(), (*ir.Region).Blocks)...)
}

// Behind returns the spot that follows an op, or its island. That of a terminator is in front of it.
func Behind(op *ir.Op) Spot {
	if op.Has(ir.Terminator) {
		return Spot{Block: op.Block()}
	}
	return Spot{Drawn(op).Block(), Drawn(op)}
}

// put inserts or moves an op. In a TensorFlow graph it gets an island. It returns the op of the spot's block.
func (s Spot) put(op *ir.Op) *ir.Op {
	switch last := s.Block.Last(); {
	case s.After != nil:
		ir.After(s.After).Insert(op)
	case last != nil && (last.Has(ir.Terminator) || !last.Def().Known && !s.Block.Parent().Has(ir.NoTerminator)):
		ir.Before(last).Insert(op)
	default:
		s.Block.Append(op)
	}
	if s.Block.Parent().Is(executor.Graph) && op.Dialect() != "tf_executor" {
		return executor.Wrap(op)
	}
	return op
}

// joinCluster puts a new op of TensorFlow into the cluster of another, and on its device. Otherwise it would cut the
// cluster in two.
func joinCluster(op, neighbour *ir.Op) {
	if inner := executor.Wrapped(neighbour); inner != nil {
		neighbour = inner
	}
	if neighbour == nil || !tf.Owns(op) || !tf.Owns(neighbour) {
		return
	}
	for _, name := range []string{"_tpu_replicate", "_replication_info", "_xla_compile_device_type", "device"} {
		if value := neighbour.Attr(name); value.Str() != "" && !op.HasAttr(name) {
			op.SetAttr(name, value)
		}
	}
}

// Connect gives an operand another value, and moves ops if that lets the op see it.
func (e *Editor) Connect(op *ir.Op, index int, v *ir.Value) error {
	if index < 0 || index >= op.NumOperands() {
		return op.Errorf("has no operand %d", index)
	}
	v, err := e.reach(op, v)
	if err != nil {
		return err
	}
	old := op.Operand(index)
	op.SetOperand(index, v)
	e.retyped[op] = e.retyped[op] || old.Type() != v.Type() || IsHole(old)
	e.waiting = append(e.waiting, op)
	return nil
}

// reach makes a value visible to an op, and returns it as the op sees it.
func (e *Editor) reach(op *ir.Op, v *ir.Value) (*ir.Value, error) {
	if v.Def().Contains(op) {
		return nil, op.Errorf("cannot use its own result, or that of an op around it")
	}
	for v.Block().Parent().Is(executor.Island) && !v.Block().Parent().Contains(op) {
		v = e.outOfIsland(v)
	}
	home := v.Block()
	if entryAround(home) != entryAround(op.Block()) {
		return nil, op.Errorf("cannot use a value of another function; pass it as an argument")
	}
	if !home.Region().Contains(op) {
		if err := e.sink(op, home); err != nil {
			return nil, err
		}
	}
	user := home.Ancestor(op)
	if user == nil || v.IsArg() || v.Def().IsBefore(user) || home.Parent().Has(ir.GraphRegions) {
		return v, nil // between blocks the verifier judges
	}
	return v, hoist(v.Def(), user)
}

func (e *Editor) outOfIsland(v *ir.Value) *ir.Value {
	island, yield := v.Block().Parent(), v.Block().Last()
	at := slices.Index(yield.Operands(), v)
	if at < 0 {
		at = yield.NumOperands()
		yield.AddOperands(v)
		island.InsertResult(min(at, island.NumResults()), v.Type())
	}
	if at >= island.NumResults() {
		return e.hole(island.Block(), v.Type()) // the island is not valid
	}
	return island.Result(at)
}

// sink moves an op that nothing uses yet to the end of a block that lies deeper.
func (e *Editor) sink(op *ir.Op, block *ir.Block) error {
	moved := Drawn(op)
	owner := moved.Block().Ancestor(block.Parent())
	if owner == nil || owner == moved || op.Has(ir.Terminator) || !moved.Unused() {
		return op.Errorf("cannot see a value inside %s; that has to yield it", block.Parent().Name())
	}
	Spot{Block: block}.put(moved)
	for _, needed := range needs(moved) {
		if _, err := e.reach(moved, needed); err != nil {
			return err
		}
	}
	return nil
}

func needs(op *ir.Op) []*ir.Value { return append(op.Operands(), ir.Captures(op.Regions()...)...) }

// hoist moves an op in front of an earlier one of its block, with all that has to stay before it.
func hoist(def, user *ir.Op) error {
	var moved []*ir.Op
	var effects opspec.Effects
	needed := map[*ir.Op]bool{def: true}
	conflicts := func(op *ir.Op) bool {
		own := opspec.EffectsOf(op) &^ opspec.Allocates
		return own != 0 && effects != 0 && own|effects != opspec.Reads
	}
	for op := def; op != user; op = op.Prev() {
		if needed[op] || conflicts(op) {
			moved, effects = append(moved, op), effects|opspec.EffectsOf(op)&^opspec.Allocates
			for _, v := range needs(op) {
				needed[v.Def()] = true
			}
		}
	}
	switch {
	case needed[user]:
		return user.Errorf("cannot use a value that is computed from its own result")
	case conflicts(user):
		return user.Errorf("cannot use that value: it comes later, and moving it up would reorder accesses to memory")
	}
	for _, op := range slices.Backward(moved) {
		op.MoveBefore(user)
	}
	return nil
}
