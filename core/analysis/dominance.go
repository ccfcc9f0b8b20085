package analysis

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Dominators holds the immediate dominator of each block that can be reached.
type Dominators map[*ir.Block]*dominatorNode

type dominatorNode struct {
	block        *ir.Block
	postorder    int
	parent       *dominatorNode
	predecessors []*dominatorNode
	// The nodes that it dominates, itself first, have the numbers from first on. The last has size more.
	first, size int
}

// DominatorsOf is the iterative algorithm of Cooper, Harvey and Kennedy.
func DominatorsOf(region *ir.Region) Dominators {
	tree := Dominators{}
	var order []*dominatorNode
	var visit func(*ir.Block) *dominatorNode
	visit = func(block *ir.Block) *dominatorNode {
		if tree[block] == nil {
			node := &dominatorNode{block: block}
			tree[block] = node
			for _, successor := range block.Successors() {
				next := visit(successor)
				next.predecessors = append(next.predecessors, node)
			}
			node.postorder, order = len(order), append(order, node)
		}
		return tree[block]
	}
	entry := visit(region.Entry())
	entry.parent = entry
	for changed := true; changed; {
		changed = false
		for i := len(order) - 2; i >= 0; i-- {
			var parent *dominatorNode
			for _, predecessor := range order[i].predecessors {
				if predecessor.parent != nil {
					parent = commonDominator(predecessor, parent)
				}
			}
			changed = changed || parent != order[i].parent
			order[i].parent = parent
		}
	}
	number(order)
	return tree
}

// number relies on the postorder, in which a block comes before its dominators.
func number(order []*dominatorNode) {
	others := order[:len(order)-1]
	for _, node := range others {
		node.first = node.parent.size + 1 // So far it counts from the parent's.
		node.parent.size += node.size + 1
	}
	for _, node := range slices.Backward(others) {
		node.first += node.parent.first
	}
}

func commonDominator(a, b *dominatorNode) *dominatorNode {
	for b != nil && a != b {
		if a.postorder < b.postorder {
			a = a.parent
		} else {
			b = b.parent
		}
	}
	return a
}

// Dominates reports whether every path to b leads through a. That holds for any block that cannot be reached.
func (tree Dominators) Dominates(a, b *ir.Block) bool {
	above, below := tree[a], tree[b]
	return below == nil || above != nil && above.first <= below.first && below.first <= above.first+above.size
}

// Immediate returns the nearest other block that dominates one. The entry has none, nor has a block that cannot be
// reached.
func (tree Dominators) Immediate(block *ir.Block) *ir.Block {
	if node := tree[block]; node != nil && node.parent != node {
		return node.parent.block
	}
	return nil
}

// Children returns, for each block of the region, those whose immediate dominator it is, in their order.
func (tree Dominators) Children(region *ir.Region) map[*ir.Block][]*ir.Block {
	children := map[*ir.Block][]*ir.Block{}
	for _, block := range region.Blocks() {
		if parent := tree.Immediate(block); parent != nil {
			children[parent] = append(children[parent], block)
		}
	}
	return children
}

// Frontiers returns, for each block of the region, the blocks at which its dominance ends: it dominates a predecessor
// of each, but does not come before it on every path.
func (tree Dominators) Frontiers(region *ir.Region) map[*ir.Block][]*ir.Block {
	frontiers := map[*ir.Block][]*ir.Block{}
	for _, join := range region.Blocks() {
		if tree[join] == nil {
			continue
		}
		for _, node := range tree[join].predecessors {
			for ; node != tree[join].parent; node = node.parent {
				own := frontiers[node.block]
				if len(own) > 0 && own[len(own)-1] == join {
					break
				}
				frontiers[node.block] = append(own, join)
			}
		}
	}
	return frontiers
}
