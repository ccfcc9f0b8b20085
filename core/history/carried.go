package history

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// move is an op that has another holder or block, by its places among the ops that left and those that arrived.
type move struct{ was, now int32 }

// sortOut tells the ops that were carried from those that moved. Ops are carried into a new block, or into the block of
// a new holder, if all of them come from one block whose place it takes, and as far as they keep their order.
func (c *comparison) sortOut(moves []move) {
	if len(moves) == 0 {
		return
	}
	var added ir.Table
	for _, node := range c.Added {
		added.Set(node.ID, 1)
	}
	takesPlace := func(was, now placed) bool {
		replaced := c.gone.Get(was.parent) > 0
		isNew := c.newBlocks.Get(now.block) > 0
		isCut := isNew && was.parent == now.parent
		return was.home == now.home && (isCut || replaced && (isNew || added.Get(now.parent) > 0))
	}
	carried := make([]bool, len(c.arrived))
	for _, group := range c.byBlock(moves) {
		source := c.left[group[0].was].block
		isStray := func(m move) bool {
			return c.left[m.was].block != source || !takesPlace(c.left[m.was], c.arrived[m.now])
		}
		if slices.ContainsFunc(group, isStray) {
			continue
		}
		order := make([]int, len(group))
		for i, m := range group {
			order[i] = int(m.was)
		}
		for i, inOrder := range LongestRise(order) {
			carried[group[i].now] = inOrder
		}
	}
	for _, m := range moves {
		if node := c.arrived[m.now].node; carried[m.now] {
			c.Carried = append(c.Carried, node)
		} else {
			c.Moved = append(c.Moved, node)
		}
	}
}

// byBlock groups moves by the block that they lead to.
func (c *comparison) byBlock(moves []move) (groups [][]move) {
	var places ir.Table
	for _, m := range moves {
		block := c.arrived[m.now].block
		if places.Get(block) == 0 {
			groups = append(groups, nil)
			places.Set(block, len(groups))
		}
		at := places.Get(block) - 1
		groups[at] = append(groups[at], m)
	}
	return groups
}
