package engine

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

func (s *state) successors(node *ir.Node) (rows []protocol.Successor) {
	parents := s.parents(node)
	if len(node.Successors) == 0 || len(parents) == 0 {
		return nil
	}
	blocks, op := slices.Concat(parents[len(parents)-1].Regions...), s.Thaw().Find(node.ID)
	for i, id := range node.Successors {
		row := protocol.Successor{Block: s.name(id), When: scene.SuccessorLabel(node, i)}
		at := slices.IndexFunc(blocks, func(block *ir.BlockNode) bool { return block.ID == id })
		if at >= 0 && len(blocks[at].Ops) > 0 {
			row.First, row.Passed = refOf(blocks[at].Ops[0]), s.passed(op, i)
		}
		rows = append(rows, row)
	}
	return rows
}

// passed spells, as "%x = %a", what a branch hands to a successor, if its spec says.
func (s *state) passed(op *ir.Op, successor int) (pairs []string) {
	if op == nil || opspec.Of(op).Passes == nil {
		return nil
	}
	start, end := opspec.Of(op).Passes.Range(op, successor)
	for i, argument := range op.Successors()[successor].Args() {
		if start+i < min(end, op.NumOperands()) {
			pairs = append(pairs, s.name(argument.ID())+" = "+s.name(op.Operand(start+i).ID()))
		}
	}
	return pairs
}
