package history

import (
	"slices"
	"sort"

	"github.com/passlens/passlens/core/ir"
)

// Diff is what differs between two snapshots of one program.
type Diff struct {
	// Removed holds nodes of the earlier snapshot, and Added and Moved those of the later. An op is moved if it has
	// another parent, or has changed places with others; it may be modified as well.
	Added, Removed, Moved []*ir.Node
	Modified              []Modification
	// Carried are the ops that have another block only since theirs was cut in parts, or its holder was replaced. That
	// is no change of their own.
	Carried []*ir.Node
}

// Modification is an op that is itself different, whatever happened to the ops inside it.
type Modification struct{ Before, After *ir.Node }

// Empty reports whether nothing differs.
func (d *Diff) Empty() bool { return len(d.Added)+len(d.Removed)+len(d.Moved)+len(d.Modified) == 0 }

// Compare finds the difference by op ID. It does not look into ops that the snapshots share.
func Compare(before, after *ir.Snapshot) *Diff {
	c := &comparison{blobs: CompareBlobs(before, after)}
	if before.Root.ID == after.Root.ID {
		c.pair(before.Root, after.Root)
	} else {
		c.left, c.arrived = []placed{{node: before.Root}}, []placed{{node: after.Root}}
	}
	c.left, c.arrived = withContents(c.left), withContents(c.arrived)
	for i, was := range c.left {
		c.gone.Set(was.node.ID, i+1)
	}
	moves := make([]move, 0, min(len(c.left), len(c.arrived)))
	for i, now := range c.arrived {
		at := c.gone.Get(now.node.ID) - 1
		if at < 0 {
			c.Added = append(c.Added, now.node)
			continue
		}
		was := c.left[at]
		c.gone.Set(now.node.ID, 0)
		c.own(was.node, now.node)
		if was.parent != now.parent || was.block != now.block {
			moves = append(moves, move{int32(at), int32(i)})
		}
	}
	c.sortOut(moves)
	c.Removed = slices.Grow(c.Removed, max(0, len(c.left)-len(c.arrived)+len(c.Added)))
	for _, was := range c.left {
		if c.gone.Get(was.node.ID) > 0 {
			c.Removed = append(c.Removed, was.node)
		}
	}
	return new(c.Diff) // a copy, or the diff would keep the comparison's tables alive
}

// comparison walks both trees together. Ops that leave a block and ops that arrive in one are paired up at the end.
type comparison struct {
	Diff
	left, arrived []placed
	// gone has the places in left, from 1, of the ops that have not arrived elsewhere.
	gone ir.Table
	// newBlocks marks those that ops which stay have gained.
	newBlocks ir.Table
	// places has, for the ops of the earlier blocks at hand that are not paired yet, their places there, from 1.
	places ir.Table
	blobs  ChangedBlobs
}

type placed struct {
	node          *ir.Node
	parent, block ir.ID
	// home is the nearest op around it that has stayed where it was.
	home ir.ID
}

// withContents puts behind each op those inside it.
func withContents(outermost []placed) []placed {
	count := 0
	for _, op := range outermost {
		count += op.node.Size()
	}
	if count == len(outermost) {
		return outermost
	}
	all := make([]placed, 0, count)
	for _, op := range outermost {
		all = appendWhole(all, op)
	}
	return all
}

func appendWhole(all []placed, op placed) []placed {
	all = append(all, op)
	for _, block := range blocksOf(op.node) {
		for _, child := range block.Ops {
			all = appendWhole(all, placed{child, op.node.ID, block.ID, op.home})
		}
	}
	return all
}

func blocksOf(node *ir.Node) []*ir.BlockNode {
	switch len(node.Regions) {
	case 0:
		return nil
	case 1:
		return node.Regions[0]
	}
	return slices.Concat(node.Regions...)
}

func (c *comparison) pair(before, after *ir.Node) {
	if before == after {
		return
	}
	c.own(before, after)
	was, now := blocksOf(before), blocksOf(after)
	if !slices.EqualFunc(was, now, func(a, b *ir.BlockNode) bool { return a.ID == b.ID }) {
		c.blocks(before, after)
		return
	}
	for i, block := range now {
		c.ops(was[i].Ops, block.Ops, after, block)
	}
}

// blocks pairs up those of an op that has other ones than before.
func (c *comparison) blocks(before, after *ir.Node) {
	earlier := map[ir.ID]*ir.BlockNode{}
	for _, block := range blocksOf(before) {
		earlier[block.ID] = block
	}
	for _, block := range blocksOf(after) {
		var was []*ir.Node
		if old := earlier[block.ID]; old != nil {
			was = old.Ops
		} else {
			c.newBlocks.Set(block.ID, 1)
		}
		delete(earlier, block.ID)
		c.ops(was, block.Ops, after, block)
	}
	for _, block := range blocksOf(before) {
		if earlier[block.ID] != nil {
			c.ops(block.Ops, nil, before, block)
		}
	}
}

func (c *comparison) ops(before, after []*ir.Node, parent *ir.Node, block *ir.BlockNode) {
	for len(before) > 0 && len(after) > 0 && before[0].ID == after[0].ID {
		c.pair(before[0], after[0])
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before)+len(after) > 0 {
		c.shuffled(before, after, parent.ID, block.ID)
	}
}

// shuffled pairs up the ops of a block that may have changed in any way.
func (c *comparison) shuffled(before, after []*ir.Node, parent, block ir.ID) {
	for i, node := range before {
		c.places.Set(node.ID, i+1)
	}
	// All places are taken out of the table before pair goes on to the blocks inside.
	places := make([]int, len(after))
	for i, node := range after {
		places[i] = c.places.Get(node.ID) - 1
	}
	stays := make([]bool, len(before))
	for _, node := range before {
		c.places.Set(node.ID, 0)
	}
	stayed := places[:0]
	for i, node := range after {
		at := places[i]
		if at < 0 {
			c.arrived = append(c.arrived, placed{node, parent, block, parent})
			continue
		}
		c.pair(before[at], node)
		stays[at], stayed = true, append(stayed, at)
	}
	c.left = slices.Grow(c.left, len(before)-len(stayed))
	for i, node := range before {
		if !stays[i] {
			c.left = append(c.left, placed{node, parent, block, parent})
		}
	}
	if !slices.IsSorted(stayed) {
		c.noteReordered(before, after, stayed)
	}
}

// noteReordered takes the earlier places of the ops that have stayed in a block, in their later order.
func (c *comparison) noteReordered(before, after []*ir.Node, stayed []int) {
	for i, inOrder := range LongestRise(stayed) {
		for after[0].ID != before[stayed[i]].ID {
			after = after[1:]
		}
		if !inOrder {
			c.Moved = append(c.Moved, after[0])
		}
	}
}

// LongestRise marks a longest increasing subsequence; the rest are the fewest ops that must have moved.
func LongestRise(values []int) []bool {
	ends, previous := make([]int, 0, len(values)), make([]int, len(values))
	for i, value := range values {
		length := len(ends)
		if length > 0 && values[ends[length-1]] >= value {
			length = sort.Search(length, func(k int) bool { return values[ends[k]] >= value })
		}
		if previous[i] = -1; length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	marked := make([]bool, len(values))
	if len(ends) > 0 {
		for i := ends[len(ends)-1]; i >= 0; i = previous[i] {
			marked[i] = true
		}
	}
	return marked
}

// SameType reports whether two values have one type, as far as that is known.
func SameType(a, b ir.Definition) bool { return !ir.TypesDiffer(a.Type, b.Type) }

func (c *comparison) own(before, after *ir.Node) {
	sameArgs := func(a, b *ir.BlockNode) bool { return slices.EqualFunc(a.Args, b.Args, SameType) }
	if before == after || before.Name() == after.Name() && slices.Equal(before.Attrs, after.Attrs) &&
		!c.blobs.UsedBy(after) &&
		slices.Equal(before.Operands, after.Operands) && slices.Equal(before.Successors, after.Successors) &&
		slices.EqualFunc(before.Results, after.Results, SameType) &&
		slices.EqualFunc(blocksOf(before), blocksOf(after), sameArgs) {
		return
	}
	if len(c.Modified) == cap(c.Modified) {
		c.Modified = slices.Grow(c.Modified, len(c.Modified)) // append would copy a long list five times over
	}
	c.Modified = append(c.Modified, Modification{before, after})
}
