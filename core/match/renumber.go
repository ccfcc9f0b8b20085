package match

import (
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// Renumber returns after with the IDs of before on the ops that are the same in both, so that history.Compare can tell
// what changed. Ops that did not change are shared with before.
func Renumber(before, after *ir.Snapshot) *ir.Snapshot {
	return new(Numberer).renumber(before, after, false)
}

// Numberer hands out IDs, so that none is used for two things in the snapshots that it makes.
type Numberer struct{ lastOp, lastValue ir.ID }

// Renumber is like the function of that name, but a block also keeps its ID when another op comes to hold it. With no
// snapshot before, all IDs are new.
func (m *Numberer) Renumber(before, after *ir.Snapshot) *ir.Snapshot {
	return m.renumber(before, after, true)
}

func (m *Numberer) renumber(before, after *ir.Snapshot, followBlocks bool) *ir.Snapshot {
	r := &renumbering{Numberer: m}
	r.values, r.partners = make([]ir.ID, after.MaxValueID()+1), make([]*ir.Node, after.MaxOpID()+1)
	if before != nil {
		r.blobs = history.CompareBlobs(before, after)
		m.lastOp, m.lastValue = max(m.lastOp, before.MaxOpID()), max(m.lastValue, before.MaxValueID())
		earlier, later := pairOps(before, after)
		for _, v := range later {
			if v.partner != nil {
				r.partners[v.ID] = v.partner.Node
			}
		}
		if followBlocks {
			r.blocks = pairBlocks(earlier, later)
		}
	}
	for node := range after.Root.Walk() {
		r.nameValues(node)
	}
	root := r.rebuild(after.Root)
	return ir.NewSnapshot(root, after.TrailerFor(root), m.lastOp, m.lastValue)
}

type renumbering struct {
	*Numberer
	values   []ir.ID    // by value or block of the later snapshot
	partners []*ir.Node // by its op
	// blocks has those of the later snapshot that do not go by their position in their op's partner.
	blocks map[*ir.BlockNode]*ir.BlockNode
	blobs  history.ChangedBlobs
}

var nothing = &ir.Node{}

func (r *renumbering) partnerOf(node *ir.Node) *ir.Node {
	if partner := r.partners[node.ID]; partner != nil {
		return partner
	}
	return nothing
}

func blockAt(node *ir.Node, region, block int) *ir.BlockNode {
	if region < len(node.Regions) && block < len(node.Regions[region]) {
		return node.Regions[region][block]
	}
	return &ir.BlockNode{}
}

func (r *renumbering) formerBlock(node *ir.Node, region, block int) *ir.BlockNode {
	if former := r.blocks[node.Regions[region][block]]; former != nil {
		return former
	}
	return blockAt(r.partnerOf(node), region, block)
}

func (r *renumbering) name(id, old ir.ID) {
	if old == 0 {
		r.lastValue++
		old = r.lastValue
	}
	r.values[id] = old
}

// nameAll pairs values by position. If some were added or removed, it keeps to those whose types agree.
func (r *renumbering) nameAll(values, old []ir.Definition) {
	for i, value := range values {
		for len(old) > len(values)-i && old[0].Type != value.Type && slices.ContainsFunc(old[1:min(len(old), 64)], func(d ir.Definition) bool { return d.Type == value.Type }) {
			old = old[1:]
		}
		if len(old) == 0 || len(old) < len(values)-i && old[0].Type != value.Type {
			r.name(value.ID, 0)
			continue
		}
		r.name(value.ID, old[0].ID)
		old = old[1:]
	}
}

func (r *renumbering) nameValues(node *ir.Node) {
	partner := r.partnerOf(node)
	r.nameAll(node.Results, partner.Results)
	for i, region := range node.Regions {
		for j, block := range region {
			old := r.formerBlock(node, i, j)
			r.name(block.ID, old.ID)
			r.nameAll(block.Args, old.Args)
		}
	}
}

func (r *renumbering) rebuild(node *ir.Node) *ir.Node {
	value := func(id ir.ID) ir.ID { return r.values[id] }
	definition := func(d ir.Definition) ir.Definition {
		return ir.Definition{ID: r.values[d.ID], Type: d.Type, Loc: d.Loc}
	}
	old := r.partnerOf(node)
	fresh := &ir.Node{ID: old.ID, Def: node.Def, Loc: node.Loc, Attrs: node.Attrs, Operands: ir.Map(node.Operands, value),
		Successors: ir.Map(node.Successors, value), Results: ir.Map(node.Results, definition)}
	if old == nothing {
		r.lastOp++
		fresh.ID = r.lastOp
	}
	for i, region := range node.Regions {
		blocks := make([]*ir.BlockNode, len(region))
		for j, block := range region {
			b := &ir.BlockNode{ID: value(block.ID), Args: ir.Map(block.Args, definition)}
			b.Ops = ir.Map(block.Ops, r.rebuild)
			was := r.formerBlock(node, i, j)
			if blocks[j] = b; b.ID == was.ID && slices.Equal(b.Args, was.Args) && slices.Equal(b.Ops, was.Ops) {
				blocks[j] = was
			}
		}
		fresh.Regions = append(fresh.Regions, blocks)
	}
	if r.blobs.UsedBy(node) {
		return fresh
	}
	if fresh.Def == old.Def && fresh.Loc.Attr == old.Loc.Attr && slices.Equal(fresh.Attrs, old.Attrs) && slices.Equal(fresh.Operands, old.Operands) &&
		slices.Equal(fresh.Successors, old.Successors) && slices.Equal(fresh.Results, old.Results) && slices.EqualFunc(fresh.Regions, old.Regions, slices.Equal) {
		return old
	}
	return fresh
}
