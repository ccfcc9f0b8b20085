package ir

import (
	"iter"
	"slices"
)

// Edge is one way from a branch to a block: the branch, and the place of the block among its successors.
type Edge struct {
	Branch *Op
	Index  int
}

// edgeLink is an edge in the list of those that lead to one block. New edges go first, as in MLIR.
type edgeLink struct {
	Edge
	next *edgeLink
	back **edgeLink
}

type successors struct {
	blocks []*Block
	links  []edgeLink
}

// Successors returns the blocks to which a terminator may branch. The caller must not change the list.
func (op *Op) Successors() []*Block {
	if op.successors == nil {
		return nil
	}
	return op.successors.blocks
}

// SetSuccessors replaces them.
func (op *Op) SetSuccessors(blocks ...*Block) {
	op.setSuccessors(blocks)
	op.notify(Modified)
}

func (op *Op) setSuccessors(blocks []*Block) {
	op.unlinkEdges()
	op.successors = nil
	if len(blocks) == 0 {
		return
	}
	op.successors = &successors{slices.Clone(blocks), make([]edgeLink, len(blocks))}
	for i, block := range blocks {
		link := &op.successors.links[i]
		*link = edgeLink{Edge{op, i}, block.firstEdge, &block.firstEdge}
		if link.next != nil {
			link.next.back = &link.next
		}
		block.firstEdge = link
	}
}

func (op *Op) unlinkEdges() {
	if op.successors == nil {
		return
	}
	for i := range op.successors.links {
		link := &op.successors.links[i]
		*link.back = link.next
		if link.next != nil {
			link.next.back = link.back
		}
	}
	op.successors.links = nil
}

// Successors returns those of the block's last op.
func (b *Block) Successors() []*Block {
	if b.Last() == nil {
		return nil
	}
	return b.Last().Successors()
}

// Edges yields those that lead to b, the newest first. The loop must change no successors.
func (b *Block) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for link := b.firstEdge; link != nil; link = link.next {
			if link.Branch.block != nil && !yield(link.Edge) {
				return
			}
		}
	}
}

// OnlyEdge returns the one edge that leads to b. Its branch is nil if there are none or several.
func (b *Block) OnlyEdge() (only Edge) {
	for edge := range b.Edges() {
		if only.Branch != nil {
			return Edge{}
		}
		only = edge
	}
	return only
}
