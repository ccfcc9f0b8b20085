package ir

import (
	"iter"
	"slices"
)

// Snapshot is a program as it was at one moment. Nothing in it may be changed.
type Snapshot struct {
	Root     *Node
	Trailer  *Trailer
	last     lastIDs
	embedded map[*Attr]*Node
}

// Embedded returns the module that a pass serialized into the string text, or nil if the string came with the input.
func (s *Snapshot) Embedded(text *Attr) *Node { return s.embedded[text] }

// Node is an op in a snapshot. While neither the op nor anything inside it changes, later snapshots hold the same pointer.
type Node struct {
	ID, Origin ID
	Def        *OpDef
	Loc        Loc
	Attrs      Attrs
	// Operands are the IDs of values, and Successors those of blocks.
	Operands   []ID
	Successors []ID
	Results    []Definition
	Regions    [][]*BlockNode
}

// Definition is a result or a block argument in a snapshot.
type Definition struct {
	ID   ID
	Type *Type
	// Loc is the loc(...) of a block argument, or nil.
	Loc *Attr
}

// BlockNode is a block in a snapshot.
type BlockNode struct {
	ID   ID
	Args []Definition
	Ops  []*Node
}

// Name returns the op's full name.
func (n *Node) Name() string { return n.Def.Name }

// Children yields the ops that n holds directly.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, region := range n.Regions {
			for _, block := range region {
				for _, child := range block.Ops {
					if !yield(child) {
						return
					}
				}
			}
		}
	}
}

// Walk yields n and everything inside it, each op before those that it holds.
func (n *Node) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for child := range n.Children() {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Size counts n and the ops inside it.
func (n *Node) Size() int {
	size := 1
	for child := range n.Children() {
		size += child.Size()
	}
	return size
}

// Find returns the op that has id, or nil. It walks the whole tree.
func (s *Snapshot) Find(id ID) *Node {
	for node := range s.Root.Walk() {
		if node.ID == id {
			return node
		}
	}
	return nil
}

// MaxOpID returns the highest ID that an op has had.
func (s *Snapshot) MaxOpID() ID { return s.last.op }

// MaxValueID returns the highest ID that a value or a block has had.
func (s *Snapshot) MaxValueID() ID { return s.last.value }

// NewSnapshot makes a snapshot of nodes that were put together by hand, as the reader of dumps does.
func NewSnapshot(root *Node, trailer *Trailer, maxOpID, maxValueID ID) *Snapshot {
	return &Snapshot{root, trailer, lastIDs{maxOpID, maxValueID}, nil}
}

// Freeze returns the program as it is now. It visits only what changed since the last call, and what holds that.
func (p *Program) Freeze() *Snapshot {
	root := p.root.freeze()
	if p.parsed != nil && p.changes == 0 {
		p.parsed.root = root
	}
	return &Snapshot{root, p.Trailer, p.last, p.embedded}
}

// noNode and noBlock stand for the snapshots of what is new.
var (
	noNode  Node
	noBlock BlockNode
)

func (op *Op) freeze() *Node {
	old := op.frozen
	if !op.dirty && old != nil {
		return old
	}
	if old == nil {
		old = &noNode
	}
	same := old.Def == op.def && old.Loc == op.loc && slices.Equal(old.Attrs, op.attrs)
	node := Node{ID: op.id, Origin: op.origin, Def: op.def, Loc: op.loc, Attrs: op.attrs}
	node.Operands = share(old.Operands, len(op.operands), &same, func(i int) ID { return op.operands[i].value.idOrZero() })
	node.Successors = share(old.Successors, len(op.Successors()), &same, func(i int) ID { return op.Successors()[i].id })
	node.Results = shareDefinitions(old.Results, op.results, &same)
	if len(op.regions) > 0 || len(old.Regions) > 0 {
		node.Regions = op.freezeRegions(old.Regions, &same)
	}
	if op.dirty = false; !same {
		op.frozen = new(node)
	}
	return op.frozen
}

func (v *Value) idOrZero() ID {
	if v == nil {
		return 0
	}
	return v.id
}

func (op *Op) freezeRegions(old [][]*BlockNode, same *bool) [][]*BlockNode {
	*same = *same && len(old) == len(op.regions)
	regions := make([][]*BlockNode, len(op.regions))
	for r, region := range op.regions {
		var before []*BlockNode
		if r < len(old) {
			before = old[r]
		}
		regions[r] = share(before, len(region.Blocks()), same, func(i int) *BlockNode {
			if i < len(before) {
				return region.list[i].freeze(before[i])
			}
			return region.list[i].freeze(&noBlock)
		})
	}
	return regions
}

func (b *Block) freeze(old *BlockNode) *BlockNode {
	same, next := old.ID == b.id, b.first
	args := shareDefinitions(old.Args, b.args, &same)
	ops := share(old.Ops, b.count, &same, func(int) *Node {
		op := next
		next = op.next
		return op.freeze()
	})
	if same {
		return old
	}
	return &BlockNode{b.id, args, ops}
}

func shareDefinitions(old []Definition, values []*Value, same *bool) []Definition {
	return share(old, len(values), same, func(i int) Definition { return Definition{values[i].id, values[i].typ, values[i].loc} })
}

// share returns old if it holds the count items that item gives, and otherwise a new list and clears same.
// It asks for each item once, in order.
func share[T comparable](old []T, count int, same *bool, item func(int) T) []T {
	var fresh []T
	if len(old) != count {
		fresh = make([]T, count)
	}
	for i := range count {
		value := item(i)
		if fresh == nil && value != old[i] {
			fresh = slices.Clone(old)
		}
		if fresh != nil {
			fresh[i] = value
		}
	}
	if fresh == nil {
		return old
	}
	*same = false
	return fresh
}
