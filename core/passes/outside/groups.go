package outside

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// group is marked ops of one block that go to the host in one exchange. That is a single op, unless shapes are dynamic:
// XLA must infer the shape of all that it receives, so a dynamic value stays on the host as long as it can.
type group []*ir.Op

func canTravel(t *ir.Type) bool { return !tf.IsResource(t) && t.Elem() != tf.String }

func isDynamic(value *ir.Value) bool {
	t := value.Type()
	return t.IsShaped() && (!t.IsStatic() || tf.IsResource(t) || tf.IsVariant(t))
}

func givesDynamic(op *ir.Op) bool { return slices.ContainsFunc(op.Results(), isDynamic) }

func takesDynamic(op *ir.Op) bool {
	for inner := range op.Walk() {
		if slices.ContainsFunc(inner.Operands(), isDynamic) {
			return true
		}
	}
	return false
}

// moveMarked moves the marked ops of a block in front of anchor, group by group.
func (e *extraction) moveMarked(block *ir.Block, anchor *ir.Op) error {
	var open group
	flush := func() error {
		if len(open) == 0 {
			return nil
		}
		full := open
		open = nil
		return e.exchange(full, anchor)
	}
	for _, op := range block.OpList() {
		if !isMarked(op) {
			continue
		}
		if err := e.checkMapping(op); err != nil {
			return err
		}
		if !takesDynamic(op) {
			if err := flush(); err != nil {
				return err
			}
		}
		if open = append(open, op); open.isComplete() {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// isComplete reports false while the group has dynamic outputs that only host ops wait for.
func (g group) isComplete() bool {
	dynamic := slices.DeleteFunc(g.outputs(), func(value *ir.Value) bool { return !isDynamic(value) })
	return len(dynamic) == 0 || slices.ContainsFunc(dynamic, func(value *ir.Value) bool {
		return value.AnyUse(func(use ir.Use) bool { return !isBoundForHost(use.Op) })
	})
}

// outputs returns what the host sends back. A host op with dynamic results counts as a user on the device, since its
// operands are needed there to infer its shapes.
func (g group) outputs() []*ir.Value {
	var outputs ir.Set[*ir.Value]
	dynamic := slices.ContainsFunc(g, givesDynamic)
	for _, op := range g {
		for _, user := range op.Users() {
			if g.holds(user) || user.Is("tf_device.return") || isBoundForHost(user) && !dynamic && !givesDynamic(user) {
				continue
			}
			for _, operand := range user.Operands() {
				if operand.Def() == op && canTravel(operand.Type()) {
					outputs.Add(operand)
				}
			}
		}
	}
	return outputs.Items()
}

func (g group) holds(op *ir.Op) bool { return slices.Contains(g, g[0].Block().Ancestor(op)) }

// inputs returns what the device sends: the values that it computed, or all of them if it has shapes to infer.
func (g group) inputs(cluster *ir.Op) []*ir.Value {
	var inputs ir.Set[*ir.Value]
	dynamic := slices.ContainsFunc(g, givesDynamic)
	for _, op := range g {
		for inner := range op.WalkPost() {
			for _, operand := range inner.Operands() {
				owner := operand.Def()
				if operand.IsArg() {
					owner = operand.Block().Parent()
				}
				onDevice := cluster.Contains(owner) && !isBoundForHost(owner)
				if canTravel(operand.Type()) && !g.holds(owner) && (onDevice || dynamic) {
					inputs.Add(operand)
				}
			}
		}
	}
	return inputs.Items()
}
