package cf

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

var canonical = []rewrite.Pattern{
	rewrite.On("join blocks", joinBlocks, Branch),
}

func joinBlocks(r *rewrite.Rewriter, branch *ir.Op) bool {
	next := branch.Successors()[0]
	if next == branch.Block() || slices.ContainsFunc(next.Region().Blocks(), func(b *ir.Block) bool {
		return b != branch.Block() && slices.Contains(b.Last().Successors(), next)
	}) {
		return r.Decline("another branch leads to the same block")
	}
	for i, argument := range next.Args() {
		argument.ReplaceUses(branch.Operand(i))
	}
	for _, op := range next.OpList() {
		op.MoveBefore(branch)
	}
	branch.Erase()
	next.Erase()
	return true
}
