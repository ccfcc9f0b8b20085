package match

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// isDependent picks the ops that only follow from others, and are paired once those are.
func isDependent(v *vertex) bool { return v.unwritten || isCast(v.Node) }

// gap is the ops of both programs between two pairs that have stayed in place.
type gap struct{ before, after []*vertex }

func (g gap) has(later *vertex) bool {
	return g.after[0].index <= later.index && later.index <= g.after[len(g.after)-1].index
}

func gapsOf(earlier, later []*vertex, stays []bool) (gaps []gap) {
	from, to := 0, 0
	for i, v := range later {
		if !stays[i] && (v.symbol() == nil || !paired(v)) {
			continue
		}
		// Functions may have changed their order, so a gap ends at the next symbol.
		end := from + 1
		for end < v.partner.index && earlier[end].symbol() == nil {
			end++
		}
		if end > from+1 && i > to+1 {
			gaps = append(gaps, gap{earlier[from+1 : end], later[to+1 : i]})
		}
		from, to = v.partner.index, i
	}
	return gaps
}

// keepInPlace pairs an op anew if it seems to have moved or gone, while one just like it stands where it stood. A
// lowering makes many ops that look like old ones.
func (p *pairing) keepInPlace(earlier, later []*vertex) {
	stays := inPlace(later)
	isLoose := func(v *vertex) bool { return len(v.inputs) > 0 && len(v.Regions) == 0 && !isDependent(v) }
	key := func(v *vertex, isBefore bool) hash {
		key := v.content.and(p.attrKey(v.Loc.Attr)).and(v.resultTypes())
		for _, input := range v.inputs {
			if input.isLeaf() {
				key = key.and(input.content)
			} else {
				key = key.and(identity(input.vertex, isBefore)).and(hash(input.port))
			}
		}
		return key
	}
	for _, g := range gapsOf(earlier, later, stays) {
		waiting := map[hash][]*vertex{}
		for _, b := range g.after {
			if isLoose(b) && !paired(b) {
				waiting[key(b, false)] = append(waiting[key(b, false)], b)
			}
		}
		for _, a := range g.before {
			if !isLoose(a) || paired(a) && (stays[a.partner.index] || g.has(a.partner)) {
				continue
			}
			if k := key(a, true); len(waiting[k]) > 0 {
				g.release(a, stays)
				p.join(a, waiting[k][0])
				waiting[k] = waiting[k][1:]
			}
		}
	}
	p.before = slices.DeleteFunc(slices.Clone(earlier), isDependent)
	p.after = slices.DeleteFunc(slices.Clone(later), isDependent)
	p.spread()
}

// release parts an op of the gap, and those that it is wired to there, from any partners elsewhere.
func (g gap) release(v *vertex, stays []bool) {
	first, last := g.before[0].index, g.before[len(g.before)-1].index
	for pending := slices.Concat([]end{{vertex: v}}, v.inputs, v.users); len(pending) > 0; pending = pending[1:] {
		v := pending[0].vertex
		isHere := first <= v.index && v.index <= last && len(v.Regions) == 0
		if isHere && paired(v) && !stays[v.partner.index] && !g.has(v.partner) {
			v.partner.partner, v.partner = nil, nil
			pending = append(append(pending, v.inputs...), v.users...)
		}
	}
}

// pairLeaves pairs the constants that no user has led to: by place, and then by order. Equal constants are too many for
// such a pair to say anything of its users.
func (p *pairing) pairLeaves(earlier, later []*vertex) {
	key := func(v *vertex, isBefore bool) hash {
		if !v.isLeaf() || v.unwritten {
			return 0
		}
		return siblingKey(v, isBefore).and(v.resultTypes()).and(p.attrKey(v.Loc.Attr))
	}
	for _, g := range gapsOf(earlier, later, inPlace(later)) {
		p.among(g.before, g.after, asFarAsTheyGo, key)
	}
	p.by(asFarAsTheyGo, key)
	p.by(asFarAsTheyGo, siblingKey)
	p.fresh = p.fresh[:0]
}

// pairDependents pairs casts by their users and sources, and what the text leaves out by its holder.
func (p *pairing) pairDependents(earlier, later []*vertex) {
	castsBefore, castsAfter := castsByResult(earlier), castsByResult(later)
	for _, a := range slices.Backward(earlier) {
		if !paired(a) || len(castsBefore) == 0 {
			continue
		}
		for i := range min(len(a.Operands), len(a.partner.Operands)) {
			x, y := castsBefore[a.Operands[i]], castsAfter[a.partner.Operands[i]]
			if x != nil && y != nil && x.resultTypes() == y.resultTypes() {
				p.join(x, y)
			}
		}
	}
	p.among(earlier, later, asFarAsTheyGo, func(v *vertex, isBefore bool) hash {
		if !isCast(v.Node) || paired(v) {
			return 0
		}
		return v.resultTypes().and(inputKey(v, isBefore)).and(v.scope)
	})
	p.among(earlier, later, asFarAsTheyGo, func(v *vertex, isBefore bool) hash {
		if !v.unwritten && !v.endsBlock() {
			return 0
		}
		return identity(v.parent, isBefore)
	})
}

func castsByResult(flow []*vertex) map[ir.ID]*vertex {
	casts := map[ir.ID]*vertex{}
	for _, v := range flow {
		if isCast(v.Node) {
			casts[v.Results[0].ID] = v
		}
	}
	return casts
}
