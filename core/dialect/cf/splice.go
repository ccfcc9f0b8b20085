package cf

import "github.com/passlens/passlens/core/ir"

// Splice replaces op by the blocks of a region, whose entry has no arguments in use. Each terminator of the name exit
// becomes a branch to a new block, which has the ops behind op, and takes its results.
func Splice(op *ir.Op, region *ir.Region, exit string) {
	head, blocks := op.Block(), region.Blocks()
	tail := ir.NewBlock(op.ResultTypes()...)
	head.Region().Insert(head.Next(), append(blocks[1:], tail)...)
	for op.Next() != nil {
		tail.Append(op.Next())
	}
	for inner := range blocks[0].Ops() {
		head.Append(inner)
	}
	op.Replace(tail.Args()...)
	for _, block := range append([]*ir.Block{head}, blocks[1:]...) {
		if last := block.Last(); last.Is(exit) {
			ir.Before(last).Op(Branch, last.Operands(), nil).SetSuccessors(tail)
			last.Erase()
		}
	}
}
