package match

import (
	"slices"
)

// A beam keeps so many paths, and none that is so far behind the best.
const beamWidth, beamDepth = 16, 40

// path is one way of giving origins to the later ops up to some op. Paths share their beginnings.
type path struct {
	run
	score int
	// op is the last one, and isStray says that it got no origin.
	op      *vertex
	isStray bool
	// start is the index of the first op of the run.
	start int
	// previous is the path of the ops before. far is an earlier one, placed so that any op is found in few steps.
	previous, far *path
	length        int
}

// run is all that a path's future depends on, but for the origins of values.
type run struct {
	// at is the claimant that the last ops came from, and frontier the index of the last that was reached in order.
	at       *claimant
	frontier int
	// live counts the ops of the run that have users still to come. used has a bit for each of at.wants.
	live int
	used uint32
	// akin says that an op of the run was like the claimant.
	akin bool
}

// next returns the path with one more op, in the same run.
func (p *path) next(op *vertex) path {
	far := p
	if p.far != nil && p.far.far != nil && p.length-p.far.length == p.far.length-p.far.far.length {
		far = p.far.far
	}
	return path{run: p.run, score: p.score, op: op, start: p.start, previous: p, far: far, length: p.length + 1}
}

// originOf returns what the path takes an op to have come from, or nil.
func (p *path) originOf(op *vertex) *claimant {
	for p.op.index > op.index && p.previous != nil {
		if p.far.op.index >= op.index {
			p = p.far
		} else {
			p = p.previous
		}
	}
	if p.op != op || p.isStray {
		return nil
	}
	return p.at
}

// best returns the best few paths, the best first, of which no two have the same future.
func best(paths []path) []*path {
	top := paths[0].score
	for i := range paths {
		top = max(top, paths[i].score)
	}
	var order []*path
	for i := range paths {
		if paths[i].score >= top-beamDepth {
			order = append(order, &paths[i])
		}
	}
	slices.SortStableFunc(order, func(a, b *path) int { return b.score - a.score })
	var kept []*path
	for _, p := range order {
		if len(kept) < beamWidth && !slices.ContainsFunc(kept, func(other *path) bool { return other.run == p.run }) {
			kept = append(kept, new(*p))
		}
	}
	return kept
}
