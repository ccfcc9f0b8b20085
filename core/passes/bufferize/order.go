package bufferize

import (
	"slices"

	analyses "github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
)

// span has the times at which a walk enters and leaves an op.
type span struct{ start, end int }

// order knows which ops run before which.
type order struct {
	spans      map[*ir.Op]span
	dominators map[*ir.Region]analyses.Dominators
	// tangles has, for a block that a branch may skip or repeat, the times of all blocks that are tangled up with it.
	tangles map[*ir.Block]span
}

func orderOf(root *ir.Op) *order {
	o := &order{spans: map[*ir.Op]span{}, dominators: map[*ir.Region]analyses.Dominators{}}
	o.tangles = map[*ir.Block]span{}
	o.number(root, 0)
	return o
}

func (o *order) number(op *ir.Op, start int) (end int) {
	end = start + 1
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				end = o.number(inner, end) + 1
			}
		}
		if region.Branches() {
			o.findTangles(region.Blocks())
		}
	}
	o.spans[op] = span{start, end}
	return end
}

// findTangles joins the blocks from one end of a branch to the other, unless it only leads on to the next.
func (o *order) findTangles(blocks []*ir.Block) {
	var places ir.Set[*ir.Block]
	places.AddAll(blocks...)
	reach := slices.Repeat([]int{-1}, len(blocks))
	for from, block := range blocks {
		for _, successor := range block.Successors() {
			if to := places.Index(successor); to != from+1 {
				reach[min(from, to)] = max(reach[min(from, to)], from, to)
			}
		}
	}
	for first := 0; first < len(blocks); first++ {
		last := reach[first]
		if last < 0 {
			continue
		}
		for i := first; i <= last; i++ {
			last = max(last, reach[i])
		}
		for _, block := range blocks[first : last+1] {
			o.tangles[block] = span{o.spans[blocks[first].First()].start, o.spans[blocks[last].Last()].end}
		}
		first = last
	}
}

// widened returns the times that cannot be told from one in a block, since branches run them in any order.
func (o *order) widened(block *ir.Block, time int) span {
	all := span{time, time}
	for ; block != nil; block = block.Parent().Block() {
		if tangle, isTangled := o.tangles[block]; isTangled {
			all = span{min(all.start, tangle.start), max(all.end, tangle.end)}
		}
	}
	return all
}

// timeOf returns when a value has its contents.
func (o *order) timeOf(v *ir.Value) int {
	if v.IsArg() {
		return o.spans[v.Block().First()].start
	}
	return o.spans[v.Def()].end
}

// dominates reports whether each way to an op leads into a block.
func (o *order) dominates(block *ir.Block, op *ir.Op) bool {
	region := block.Region()
	peer := region.Ancestor(op)
	if peer == nil || peer.Block() == block {
		return peer != nil
	}
	if o.dominators[region] == nil {
		o.dominators[region] = analyses.DominatorsOf(region)
	}
	return o.dominators[region].Dominates(block, peer.Block())
}

// happensBefore reports whether one op is done before another starts, if no loop repeats the two.
func (o *order) happensBefore(first, second *ir.Op) bool {
	for ; first.Block() != nil && !first.Contains(second); first = first.Parent() {
		peer := first.Block().Region().Ancestor(second)
		switch {
		case peer == nil:
		case peer.Block() == first.Block():
			return first.IsBefore(peer)
		default:
			return o.dominates(first.Block(), peer)
		}
	}
	return false
}

// exclude reports whether two ops are in different branches of one choice.
func exclude(a, b *ir.Op) bool {
	for ; a.Parent() != nil; a = a.Parent() {
		if choice := a.Parent(); choice != b && choice.Contains(b) {
			return choice.Is("scf.if", "scf.index_switch", "affine.if") && !a.Block().Region().Contains(b)
		}
	}
	return false
}

// reaches reports whether a branch leads from one block to another without passing a third.
func reaches(from, to, without *ir.Block) bool {
	if from.Region() != to.Region() {
		return false
	}
	var seen ir.Set[*ir.Block]
	seen.AddAll(from.Successors()...)
	for i := 0; i < seen.Len(); i++ {
		switch block := seen.Items()[i]; block {
		case without:
		case to:
			return true
		default:
			seen.AddAll(block.Successors()...)
		}
	}
	return false
}

// inCycle reports whether branches may run two ops in turn without defining one of some values anew.
func (o *order) inCycle(a, b *ir.Op, definitions []*ir.Value) bool {
	for ; a.Block() != nil; a = a.Parent() {
		peer := a.Block().Region().Ancestor(b)
		if _, isTangled := o.tangles[a.Block()]; peer == nil || !isTangled {
			continue
		}
		cycles := func(v *ir.Value) bool {
			return !a.Contains(ownerOf(v)) &&
				reaches(a.Block(), peer.Block(), v.Block()) && reaches(peer.Block(), a.Block(), v.Block())
		}
		return slices.ContainsFunc(definitions, cycles)
	}
	return false
}
