package analysis

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Dominators holds the immediate dominator of each block that can be reached.
type Dominators map[*ir.Block]*dominatorNode

type dominatorNode struct {
	block        *ir.Block
	parent       *dominatorNode
	predecessors []*dominatorNode
	// The nodes that it dominates, itself first, have the numbers from first on. The last has size more.
	first, size int32

	// The rest is for finding the parent. The search numbers the nodes in the order in which it reaches them.
	preorder, semidominator int32
	// ancestor leads up the forest of finished nodes, and best has the least semidominator on the way there.
	ancestor, best *dominatorNode
	// waiting starts the list of those whose semidominator it is, and nextWaiting goes on with it.
	waiting, nextWaiting *dominatorNode
}

// DominatorsOf is the algorithm of Lengauer and Tarjan, which takes nearly linear time on any graph.
func DominatorsOf(region *ir.Region) Dominators {
	tree, order := search(region)
	var path []*dominatorNode
	for _, node := range slices.Backward(order[1:]) {
		for _, predecessor := range node.predecessors {
			node.semidominator = min(node.semidominator, bestAbove(predecessor, &path).semidominator)
		}
		above, semidominator := node.parent, order[node.semidominator]
		node.nextWaiting, semidominator.waiting = semidominator.waiting, node
		node.ancestor = above
		for waiting := above.waiting; waiting != nil; waiting = waiting.nextWaiting {
			waiting.parent = above
			if best := bestAbove(waiting, &path); best.semidominator < waiting.semidominator {
				waiting.parent = best
			}
		}
		above.waiting = nil
	}
	for _, node := range order[1:] {
		if node.parent.preorder != node.semidominator {
			node.parent = node.parent.parent
		}
	}
	number(order)
	return tree
}

// search goes depth first, and makes each node's parent the one that it was reached from. The entry is its own.
func search(region *ir.Region) (tree Dominators, order []*dominatorNode) {
	type edge struct {
		from *dominatorNode
		to   *ir.Block
	}
	tree = make(Dominators, len(region.Blocks()))
	for edges := []edge{{nil, region.Entry()}}; len(edges) > 0; {
		next := edges[len(edges)-1]
		edges = edges[:len(edges)-1]
		node := tree[next.to]
		if node == nil {
			preorder := int32(len(order))
			node = &dominatorNode{block: next.to, preorder: preorder, semidominator: preorder}
			node.parent, node.best = cmp.Or(next.from, node), node
			tree[next.to], order = node, append(order, node)
			for _, successor := range slices.Backward(next.to.Successors()) {
				edges = append(edges, edge{node, successor})
			}
		}
		if next.from != nil {
			node.predecessors = append(node.predecessors, next.from)
		}
	}
	return tree, order
}

// bestAbove returns the node with the least semidominator between one and the root of its tree in the forest, and
// shortens the way there. The path is only room to work in.
func bestAbove(node *dominatorNode, path *[]*dominatorNode) *dominatorNode {
	*path = (*path)[:0]
	for step := node; step.ancestor != nil && step.ancestor.ancestor != nil; step = step.ancestor {
		*path = append(*path, step)
	}
	for _, step := range slices.Backward(*path) {
		if step.ancestor.best.semidominator < step.best.semidominator {
			step.best = step.ancestor.best
		}
		step.ancestor = step.ancestor.ancestor
	}
	return node.best
}

// number relies on the preorder, in which a block comes after its dominators.
func number(order []*dominatorNode) {
	for _, node := range slices.Backward(order[1:]) {
		node.first = node.parent.size + 1 // So far it counts from the parent's.
		node.parent.size += node.size + 1
	}
	for _, node := range order[1:] {
		node.first += node.parent.first
	}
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
