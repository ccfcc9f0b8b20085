package analysis

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Loop is a natural loop: a header, and the blocks from which a way leads back to it that the header dominates.
type Loop struct {
	Header *ir.Block
	// Outer is the loop around this one, or nil.
	Outer *Loop
}

// Loops has the innermost loop of each block that is in one.
type Loops map[*ir.Block]*Loop

// LoopsOf finds those of a region. A cycle that can be entered at two blocks is no loop.
func LoopsOf(region *ir.Region) Loops {
	tree, loops := DominatorsOf(region), Loops{}
	predecessors := map[*ir.Block][]*ir.Block{}
	blocks := slices.DeleteFunc(slices.Clone(region.Blocks()), func(b *ir.Block) bool { return tree[b] == nil })
	for _, block := range blocks {
		for _, successor := range block.Successors() {
			predecessors[successor] = append(predecessors[successor], block)
		}
	}
	// The header of an inner loop comes after that of an outer one in preorder.
	slices.SortFunc(blocks, func(a, b *ir.Block) int { return int(tree[b].preorder - tree[a].preorder) })
	for _, header := range blocks {
		var latches []*ir.Block
		for _, from := range predecessors[header] {
			if tree.Dominates(header, from) {
				latches = append(latches, from)
			}
		}
		if len(latches) > 0 {
			loops.add(header, latches, predecessors)
		}
	}
	return loops
}

// add walks back from the blocks that close a loop to its header.
func (l Loops) add(header *ir.Block, pending []*ir.Block, predecessors map[*ir.Block][]*ir.Block) {
	loop := &Loop{Header: header}
	l[header] = loop
	for len(pending) > 0 {
		block := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		inner := l[block]
		if inner == nil {
			l[block], pending = loop, append(pending, predecessors[block]...)
			continue
		}
		for inner.Outer != nil {
			inner = inner.Outer
		}
		if inner != loop {
			inner.Outer, pending = loop, append(pending, predecessors[inner.Header]...)
		}
	}
}

// IsBackEdge reports whether a branch starts another turn of a loop.
func (l Loops) IsBackEdge(from, to *ir.Block) bool {
	for loop := l[from]; loop != nil; loop = loop.Outer {
		if loop.Header == to {
			return true
		}
	}
	return false
}
