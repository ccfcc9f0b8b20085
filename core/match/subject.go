package match

import "slices"

// subject is the later op that is being placed.
type subject struct {
	*vertex
	// anchor is its earlier self, if it has stayed in place. limit is the index of the next anchor there.
	anchor    *vertex
	limit     int
	standsFor *vertex
	located   []*tenants
	// first and last bound the earlier ops that its block was made of.
	first, last int
	// sources and holder, the origin of a new op around it, depend on the path.
	sources []source
	holder  *vertex
}

// fits reports whether an op could have come from an earlier one, by the blocks that hold them.
func (op *subject) fits(old *vertex) bool {
	if op.holder != nil && !op.holder.holds(old) {
		return false
	}
	return old.last >= op.first && old.index <= op.last
}

// limitFrom returns the index before which the earlier ops are in order. Functions may have changed theirs.
func (op *subject) limitFrom(frontier, count int) int {
	if op.limit < frontier {
		return count
	}
	return op.limit
}

// subjects lists the anchors and the new ops whose place means something.
func (a *aligner) subjects() (ops []subject) {
	stays := inPlace(a.later)
	for i := 1; i < len(a.later); i++ {
		v := a.later[i]
		op := subject{vertex: v, standsFor: a.standsFor[v], last: len(a.earlier)}
		switch {
		case stays[i], v.symbol() != nil && paired(v):
			op.anchor = v.partner
		case v.symbol() != nil && a.replaced[v] != nil:
			op.anchor = a.replaced[v]
		case v.symbol() != nil:
			i = v.last
			continue
		case paired(v), v.isLeaf(), isDependent(v):
			continue
		default:
			op.located = a.places.of(v.Loc.Attr)
		}
		if ends, lasts := a.blocks[v.block.ID]; lasts && paired(v.parent) || lasts && v.parent.symbol() != nil {
			op.first, op.last = ends[0].index, ends[1].last
		}
		ops = append(ops, op)
	}
	limit := len(a.earlier)
	for i := range slices.Backward(ops) {
		ops[i].limit = limit
		if ops[i].anchor != nil {
			limit = ops[i].anchor.index
		}
	}
	return ops
}

// resolve says where an op's operands and its holder come from, as far as a path has it.
func (a *aligner) resolve(p *path, op *subject) {
	ownerOf := func(v *vertex) *vertex {
		if paired(v) {
			return v.partner
		}
		if c := p.originOf(v); c != nil {
			return c.owner
		}
		return nil
	}
	op.sources, op.holder = op.sources[:0], nil
	if !paired(op.parent) {
		op.holder = ownerOf(op.parent)
	}
	for _, input := range op.inputs[:min(len(op.inputs), maxWants)] {
		var s source
		if old, lasts := a.oldValues[input.value]; lasts {
			s = source{value: input.value, op: old.vertex}
		} else if branch := a.firstBranch[a.blockOfArgument[input.value]]; branch != nil {
			s.op = ownerOf(branch)
		} else {
			s.op = ownerOf(input.vertex)
		}
		if input.isLeaf() {
			s.leaf = input.vertex
		}
		op.sources = append(op.sources, s)
	}
}
