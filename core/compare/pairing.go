package compare

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Pairing leads from the ops, values and blocks of one program to those of another that is much like it.
type Pairing struct {
	// ops and values are by the IDs of the first program.
	ops     []*ir.Node
	values  []ir.ID
	hashers [2]*hasher
	// lastOp and lastValue lie above all IDs of the second.
	lastOp, lastValue ir.ID
}

// Pair finds the partners that the ops of from have in to. Partners have the same name.
func Pair(from, to *ir.Snapshot) *Pairing {
	p := &Pairing{
		ops: make([]*ir.Node, from.MaxOpID()+1), values: make([]ir.ID, from.MaxValueID()+1),
		hashers: [2]*hasher{newHasher(from), newHasher(to)}, lastOp: to.MaxOpID(), lastValue: to.MaxValueID(),
	}
	ours, theirs := verticesOf(from), verticesOf(to)
	join(ours[0], theirs[0])
	pairInside(ours[0], theirs[0])
	for _, v := range ours {
		if v.partner != nil {
			p.ops[v.ID] = v.partner.Node
			p.pairValues(v.Results, v.partner.Results)
			p.pairBlocks(v)
		}
	}
	return p
}

// Partner returns the ID that an op of the first program has in the second, or 0.
func (p *Pairing) Partner(op ir.ID) ir.ID {
	if int(op) >= len(p.ops) || p.ops[op] == nil {
		return 0
	}
	return p.ops[op].ID
}

// Avoid keeps the IDs of ops without a partner apart from those of a snapshot, too.
func (p *Pairing) Avoid(snapshot *ir.Snapshot) { p.lastOp = max(p.lastOp, snapshot.MaxOpID()) }

// pairValues goes by position, or by type if one list is longer.
func (p *Pairing) pairValues(ours, theirs []ir.Definition) {
	if len(ours) == len(theirs) {
		for i, value := range ours {
			p.values[value.ID] = theirs[i].ID
		}
		return
	}
	score := func(i, j int) int32 { return 1 + points(ours[i].Type == theirs[j].Type, 2) }
	for _, at := range align(pair{len(ours), len(theirs)}, score) {
		p.values[ours[at[0]].ID] = theirs[at[1]].ID
	}
}

// pairBlocks pairs the entries of two ops' regions, and then the blocks that have the most partners in common.
func (p *Pairing) pairBlocks(v *vertex) {
	if len(v.Regions) == 0 {
		return
	}
	type link [2]*ir.BlockNode
	var links ir.Set[link]
	votes := map[link]int{}
	for r := range min(len(v.Regions), len(v.partner.Regions)) {
		if ours, theirs := v.Regions[r], v.partner.Regions[r]; len(ours) > 0 && len(theirs) > 0 {
			entries := link{ours[0], theirs[0]}
			links.Add(entries)
			votes[entries] = len(v.children) + 1
		}
	}
	for _, child := range v.children {
		if twin := child.partner; twin != nil && twin.parent == v.partner && twin.region == child.region {
			links.Add(link{child.block, twin.block})
			votes[link{child.block, twin.block}]++
		}
	}
	taken := map[*ir.BlockNode]bool{}
	byVotes := func(a, b link) int { return votes[b] - votes[a] }
	for _, l := range slices.SortedStableFunc(slices.Values(links.Items()), byVotes) {
		if p.values[l[0].ID] == 0 && !taken[l[1]] {
			p.values[l[0].ID], taken[l[1]] = l[1].ID, true
			p.pairValues(l[0].Args, l[1].Args)
		}
	}
}

// Renumber returns the first program, or a part of it, with the IDs of the second, so that history.Compare tells what
// differs. What has no partner gets an ID that depends only on its own, and so stays the same from step to step.
func (p *Pairing) Renumber(from *ir.Snapshot) *ir.Snapshot {
	root := p.renumber(from.Root)
	return ir.NewSnapshot(root, from.TrailerFor(root), p.lastOp+from.MaxOpID(), p.lastValue+from.MaxValueID())
}

func (p *Pairing) value(id ir.ID) ir.ID {
	if p.values[id] == 0 && id != 0 {
		return p.lastValue + id
	}
	return p.values[id]
}

func (p *Pairing) definition(d ir.Definition) ir.Definition {
	d.ID = p.value(d.ID)
	return d
}

func (p *Pairing) renumber(node *ir.Node) *ir.Node {
	fresh := &ir.Node{
		ID: p.lastOp + node.ID, Def: node.Def, Loc: node.Loc, Attrs: node.Attrs,
		Operands: ir.Map(node.Operands, p.value), Successors: ir.Map(node.Successors, p.value),
		Results: ir.Map(node.Results, p.definition),
	}
	if partner := p.ops[node.ID]; partner != nil {
		fresh.ID, fresh.Attrs = partner.ID, p.spellAs(node.Attrs, partner.Attrs)
	}
	for _, region := range node.Regions {
		fresh.Regions = append(fresh.Regions, ir.Map(region, p.block))
	}
	return fresh
}

func (p *Pairing) block(block *ir.BlockNode) *ir.BlockNode {
	arguments, ops := ir.Map(block.Args, p.definition), ir.Map(block.Ops, p.renumber)
	return &ir.BlockNode{ID: p.value(block.ID), Args: arguments, Ops: ops}
}

// spellAs takes over a partner's attributes where they differ only in names and locations.
func (p *Pairing) spellAs(ours, theirs ir.Attrs) ir.Attrs {
	for _, attr := range ours {
		twin := ir.NamedAttr{Name: attr.Name, Value: theirs.Get(attr.Name)}
		if twin.Value != nil && twin != attr && p.hashers[0].entry(attr) == p.hashers[1].entry(twin) {
			ours = ours.With(twin.Name, twin.Value)
		}
	}
	return ours
}
