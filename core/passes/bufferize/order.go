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
	// branches says that some region has several blocks, so that the text is not in the order of a run.
	branches bool
}

func orderOf(root *ir.Op) *order {
	o := &order{spans: map[*ir.Op]span{}, dominators: map[*ir.Region]analyses.Dominators{}}
	o.number(root, 0)
	return o
}

func (o *order) number(op *ir.Op, start int) (end int) {
	end = start + 1
	for _, region := range op.Regions() {
		o.branches = o.branches || len(region.Blocks()) > 1
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				end = o.number(inner, end) + 1
			}
		}
	}
	o.spans[op] = span{start, end}
	return end
}

// timeOf returns when a value has its contents.
func (o *order) timeOf(v *ir.Value) int {
	if v.IsArg() {
		return o.spans[ownerOf(v)].start
	}
	return o.spans[v.Def()].end
}

// ancestorIn returns the op of a region that is or holds op, or nil.
func ancestorIn(region *ir.Region, op *ir.Op) *ir.Op {
	for op != nil && (op.Block() == nil || op.Block().Region() != region) {
		op = op.Parent()
	}
	return op
}

// dominates reports whether each way to an op leads into a block.
func (o *order) dominates(block *ir.Block, op *ir.Op) bool {
	region := block.Region()
	peer := ancestorIn(region, op)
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
		peer := ancestorIn(first.Block().Region(), second)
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
func inCycle(a, b *ir.Op, definitions []*ir.Value) bool {
	for ; a.Block() != nil; a = a.Parent() {
		peer := ancestorIn(a.Block().Region(), b)
		if peer == nil || len(a.Block().Region().Blocks()) == 1 {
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
