package rewrite

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// simplifyRegions removes the blocks that cannot be reached and the block arguments that nothing uses.
func simplifyRegions(trace *Trace, root *ir.Op) bool {
	before := root.Program().Changes()
	for op := range root.Walk() {
		for _, region := range op.Regions() {
			if len(region.Blocks()) > 1 {
				trace.Rewrite("simplify blocks", op)
				removeUnusedArguments(removeUnreachable(region))
			}
		}
	}
	return root.Program().Changes() != before
}

// removeUnreachable returns the blocks that remain.
func removeUnreachable(region *ir.Region) []*ir.Block {
	var reached ir.Set[*ir.Block]
	reached.Add(region.Entry())
	for i := 0; i < reached.Len(); i++ {
		reached.AddAll(reached.Items()[i].Last().Successors()...)
	}
	for _, block := range region.Blocks() {
		if !reached.Has(block) {
			block.Erase()
		}
	}
	return reached.Items()
}

func removeUnusedArguments(blocks []*ir.Block) {
	branches := map[*ir.Block][]*ir.Op{}
	for _, block := range blocks {
		for _, successor := range block.Last().Successors() {
			if !slices.Contains(branches[successor], block.Last()) {
				branches[successor] = append(branches[successor], block.Last())
			}
		}
	}
	for _, block := range blocks[1:] {
		unused := ir.Map(block.Args(), (*ir.Value).Unused)
		if !slices.Contains(unused, true) || slices.ContainsFunc(branches[block], func(op *ir.Op) bool { return opspec.Of(op).Passes == nil }) {
			continue
		}
		for _, branch := range branches[block] {
			dropPassed(branch, block, unused)
		}
		block.EraseArgs(func(i int) bool { return unused[i] })
	}
}

func dropPassed(branch *ir.Op, target *ir.Block, unused []bool) {
	for i, successor := range branch.Successors() {
		if successor != target {
			continue
		}
		start, _ := opspec.Of(branch).Passes.Range(branch, i)
		var kept []*ir.Value
		for k := range unused {
			if !unused[k] {
				kept = append(kept, branch.Operand(start+k))
			}
		}
		opspec.Of(branch).Passes.Set(branch, i, kept)
	}
}
