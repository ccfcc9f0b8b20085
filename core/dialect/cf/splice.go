package cf

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Splice replaces op by the blocks of a region, whose entry has no arguments in use. Each terminator of the name exit
// becomes a branch to a new block, which has the ops behind op, and takes its results.
func Splice(op *ir.Op, region *ir.Region, exit string) {
	head := op.Block()
	home := head.Region()
	at := len(home.Blocks())
	if home.Blocks()[at-1] != head {
		at = slices.Index(home.Blocks(), head) + 1
	}
	tail := ir.NewBlock(op.ResultTypes()...)
	home.Insert(at, tail)
	for op.Next() != nil {
		tail.Append(op.Next())
	}
	entry := region.Entry()
	for i, block := range region.Blocks() {
		home.Insert(at+i, block)
		if last := block.Last(); last.Is(exit) {
			ir.Before(last).Op(Branch, last.Operands(), nil).SetSuccessors(tail)
			last.Erase()
		}
	}
	op.Replace(tail.Args()...)
	for inner := range entry.Ops() {
		head.Append(inner)
	}
	entry.Erase()
}
