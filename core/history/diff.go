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
	// Attrs has the changes of all modified ops.
	Attrs []AttrChange
}

// Modification is an op that is itself different, whatever happened to the ops inside it.
type Modification struct{ Before, After *ir.Node }

// Empty reports whether nothing differs.
func (d *Diff) Empty() bool { return len(d.Added)+len(d.Removed)+len(d.Moved)+len(d.Modified) == 0 }

// Compare finds the difference by op ID. It does not look into ops that the snapshots share.
func Compare(before, after *ir.Snapshot) *Diff {
	c := &comparison{left: map[ir.ID]placed{}, newBlocks: map[ir.ID]bool{}, blobs: CompareBlobs(before, after)}
	if before.Root.ID == after.Root.ID {
		c.pair(before.Root, after.Root)
	} else {
		c.leave(before.Root, nil, nil, 0)
		c.arrive(after.Root, nil, nil, 0)
	}
	var moves []move
	for _, now := range c.arrived {
		was, existed := c.left[now.node.ID]
		if !existed {
			c.Added = append(c.Added, now.node)
			continue
		}
		delete(c.left, now.node.ID)
		if c.own(was.node, now.node); was.parent != now.parent || was.block != now.block {
			moves = append(moves, move{was, now})
		}
	}
	c.sortOut(moves)
	for _, node := range c.leftInOrder {
		if _, gone := c.left[node.ID]; gone {
			c.Removed = append(c.Removed, node)
		}
	}
	return &c.Diff
}

// comparison walks both trees together. Ops that leave a block and ops that arrive in one are paired up at the end.
type comparison struct {
	Diff
	left        map[ir.ID]placed
	leftInOrder []*ir.Node
	arrived     []placed
	// newBlocks are those that ops which stay have gained.
	newBlocks map[ir.ID]bool
	blobs     ChangedBlobs
}

type placed struct {
	node          *ir.Node
	parent, block ir.ID
	// home is the nearest op around it that has stayed where it was. order rises along a block that was left.
	home  ir.ID
	order int
}

func (c *comparison) place(node, parent *ir.Node, block *ir.BlockNode, home ir.ID) placed {
	if parent == nil {
		return placed{node: node}
	}
	return placed{node, parent.ID, block.ID, home, len(c.leftInOrder)}
}

func blocksOf(node *ir.Node) []*ir.BlockNode {
	if len(node.Regions) == 1 {
		return node.Regions[0]
	}
	return slices.Concat(node.Regions...)
}

func (c *comparison) leave(node, parent *ir.Node, block *ir.BlockNode, home ir.ID) {
	c.left[node.ID], c.leftInOrder = c.place(node, parent, block, home), append(c.leftInOrder, node)
	for _, inner := range blocksOf(node) {
		for _, child := range inner.Ops {
			c.leave(child, node, inner, home)
		}
	}
}

func (c *comparison) arrive(node, parent *ir.Node, block *ir.BlockNode, home ir.ID) {
	c.arrived = append(c.arrived, c.place(node, parent, block, home))
	for _, inner := range blocksOf(node) {
		for _, child := range inner.Ops {
			c.arrive(child, node, inner, home)
		}
	}
}

func (c *comparison) pair(before, after *ir.Node) {
	if before == after {
		return
	}
	c.own(before, after)
	earlier := map[ir.ID]*ir.BlockNode{}
	for _, block := range blocksOf(before) {
		earlier[block.ID] = block
	}
	for _, block := range blocksOf(after) {
		var was []*ir.Node
		if old := earlier[block.ID]; old != nil {
			was = old.Ops
		} else {
			c.newBlocks[block.ID] = true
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
	index := make(map[ir.ID]int, len(before))
	for i, node := range before {
		index[node.ID] = i
	}
	var stayed []*ir.Node
	var order []int
	for _, node := range after {
		i, found := index[node.ID]
		if !found {
			c.arrive(node, parent, block, parent.ID)
			continue
		}
		delete(index, node.ID)
		c.pair(before[i], node)
		stayed, order = append(stayed, node), append(order, i)
	}
	for _, node := range before {
		if _, gone := index[node.ID]; gone {
			c.leave(node, parent, block, parent.ID)
		}
	}
	for i, inOrder := range LongestRise(order) {
		if !inOrder {
			c.Moved = append(c.Moved, stayed[i])
		}
	}
}

// LongestRise marks a longest increasing subsequence; the rest are the fewest ops that must have moved.
func LongestRise(values []int) []bool {
	var ends []int
	previous := make([]int, len(values))
	for i, value := range values {
		length := sort.Search(len(ends), func(k int) bool { return values[ends[k]] >= value })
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
	c.Modified = append(c.Modified, Modification{before, after})
	c.Attrs = appendAttrChanges(c.Attrs, after.ID, before.Attrs, after.Attrs)
}
