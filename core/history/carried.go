package history

import "github.com/passlens/passlens/core/ir"

// move is an op that has another holder or block.
type move struct{ was, now placed }

// sortOut tells the ops that were carried from those that moved. Ops are carried into a new block, or into the block of
// a new holder, if all of them come from one block whose place it takes, and as far as they keep their order.
func (c *comparison) sortOut(moves []move) {
	added := make(map[ir.ID]bool, len(c.Added))
	for _, node := range c.Added {
		added[node.ID] = true
	}
	takesPlace := func(m move) bool {
		_, replaced := c.left[m.was.parent]
		isNew := c.newBlocks[m.now.block]
		isCut := isNew && m.was.parent == m.now.parent
		return m.was.home == m.now.home && (isCut || replaced && (isNew || added[m.now.parent]))
	}
	into := map[ir.ID][]move{}
	for _, m := range moves {
		into[m.now.block] = append(into[m.now.block], m)
	}
	carried := map[ir.ID]bool{}
	for _, group := range into {
		together := true
		for _, m := range group {
			together = together && m.was.block == group[0].was.block && takesPlace(m)
		}
		for i, inOrder := range LongestRise(ir.Map(group, func(m move) int { return m.was.order })) {
			carried[group[i].now.node.ID] = together && inOrder
		}
	}
	for _, m := range moves {
		if carried[m.now.node.ID] {
			c.Carried = append(c.Carried, m.now.node)
		} else {
			c.Moved = append(c.Moved, m.now.node)
		}
	}
}
