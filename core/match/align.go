package match

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// lookAhead is how many removed ops a path may choose from next.
const lookAhead = 5

// aligner cuts the new ops, in the order of the text, into runs that each came from one earlier op. The ops that have
// stayed in place are anchors, between which it searches with a beam: so its time is linear.
type aligner struct {
	*tracer
	// By index in the earlier program: claimants, the next removed op from there on, and how many lie before.
	claimants     []*claimant
	nextRemoved   []int
	removedBefore []int
	byContent     map[hash][]*vertex
	// blocks has the first and the last op of each earlier block, and firstBranch the first op that leads to a later
	// one.
	blocks      map[ir.ID][2]*vertex
	firstBranch map[ir.ID]*vertex
	// blockOfArgument is by the ID of a later value.
	blockOfArgument map[ir.ID]ir.ID
	proposals       []path
}

func (t *tracer) align() {
	a := newAligner(t)
	beam := []*path{{run: run{at: a.claimantOf(t.earlier[0])}, op: t.later[0]}}
	for _, op := range a.subjects() {
		a.proposals = a.proposals[:0]
		for _, p := range beam {
			a.extend(p, &op)
		}
		beam = best(a.proposals)
	}
	last := slices.MaxFunc(beam, func(p, q *path) int { return p.score + p.closing() - q.score - q.closing() })
	for p := last; p.previous != nil; p = p.previous {
		if p.isStray || paired(p.op) {
			continue
		}
		// A terminator that has no namesake dissolves with its holder, and what is made there comes from both.
		if !p.op.endsBlock() || t.names.likeness(p.op, p.at.vertex) == 0 {
			t.addOrigin(p.op, p.at.owner)
		}
		t.addOrigin(p.op, p.at.vertex)
	}
}

func newAligner(t *tracer) *aligner {
	count := len(t.earlier)
	a := &aligner{tracer: t, byContent: map[hash][]*vertex{}, blocks: map[ir.ID][2]*vertex{}}
	a.claimants, a.nextRemoved, a.removedBefore = make([]*claimant, count), make([]int, count+1), make([]int, count+1)
	a.firstBranch, a.blockOfArgument = map[ir.ID]*vertex{}, map[ir.ID]ir.ID{}
	a.nextRemoved[count] = count
	for i, v := range slices.Backward(t.earlier) {
		a.nextRemoved[i] = a.nextRemoved[i+1]
		isEnd := v.endsBlock() && !v.parent.Def.Has(ir.ImplicitBody)
		if !paired(v) && (!isDependent(v) || isEnd) && !v.Def.Has(ir.ConstantLike) {
			a.nextRemoved[i] = i
		}
	}
	for i, v := range t.earlier {
		a.removedBefore[i+1] = a.removedBefore[i]
		if a.nextRemoved[i] == i && !v.unwritten {
			a.removedBefore[i+1]++
		}
		if v.parent == nil || isDependent(v) {
			continue
		}
		a.byContent[v.content] = append(a.byContent[v.content], v)
	}
	for _, v := range t.earlier[1:] {
		ends := a.blocks[v.block.ID]
		if ends[0] == nil {
			ends[0] = v
		}
		a.blocks[v.block.ID] = [2]*vertex{ends[0], v}
	}
	for _, v := range slices.Backward(t.later) {
		for _, block := range v.Successors {
			a.firstBranch[block] = v
		}
		for _, block := range slices.Concat(v.Regions...) {
			for _, argument := range block.Args {
				a.blockOfArgument[argument.ID] = block.ID
			}
		}
	}
	return a
}

// extend proposes the ways in which a path may go on.
func (a *aligner) extend(p *path, op *subject) {
	a.resolve(p, op)
	if op.anchor != nil {
		a.propose(p, op, op.anchor)
		return
	}
	without := p.next(op.vertex)
	without.isStray, without.score = true, p.score+stray
	a.proposals = append(a.proposals, without)

	options := append(make([]*vertex, 0, 4*lookAhead), p.at.vertex, a.earlier[p.frontier], op.standsFor)
	next := p.frontier
	for range lookAhead {
		next = a.nextRemoved[next+1]
		if next >= op.limitFrom(p.frontier, len(a.earlier)) {
			break
		}
		options = append(options, a.earlier[next])
	}
	if op.limit < len(a.earlier) && a.earlier[op.limit].symbol() == nil {
		options = append(options, a.earlier[op.limit])
	}
	if holder := a.earlier[p.frontier].parent; holder != nil && holder.symbol() == nil && holder.parent != nil {
		options = append(options, holder)
	}
	options = append(options, nextTo(a.byContent[op.content], p.at.index+1)...)
	for _, at := range op.located {
		options = append(options, nextTo(at.likely(), p.frontier+1)...)
	}
	for i, option := range options {
		if option != nil && option.parent != nil && !slices.Contains(options[:i], option) {
			a.propose(p, op, option)
		}
	}
}

func (a *aligner) propose(p *path, op *subject, origin *vertex) {
	q := p.next(op.vertex)
	if origin != p.at.vertex {
		q.run, q.start = run{at: a.claimantOf(origin), frontier: p.frontier}, op.index
		q.score += p.closing()
		isAhead := origin.index > p.frontier && origin.index <= op.limitFrom(p.frontier, len(a.earlier))
		switch {
		case op.anchor != nil || isAhead:
			q.frontier = origin.index
			q.score += passedOver * max(a.removedBefore[origin.index]-a.removedBefore[p.frontier+1], 0)
		case origin.holds(p.at.vertex):
			q.score += toHolder
		case origin.index != p.frontier && (origin.index < p.at.index || origin.index > p.at.last+lookAhead):
			q.score += outOfOrder
		}
	}
	a.weigh(&q, op)
	q.live += liveChange(op.vertex, q.start, p)
	a.proposals = append(a.proposals, q)
}

// liveChange counts an op if it has users to come, less the ops of its run whose last user it is.
func liveChange(op *vertex, start int, p *path) (change int) {
	if len(op.users) > 0 {
		change++
	}
	for i, input := range op.inputs {
		if input.port < 0 || input.index < start || input.index > op.index || len(input.users) == 0 {
			continue
		}
		last := input.users[len(input.users)-1]
		if last.vertex == op && last.port == i && p.originOf(input.vertex) != nil {
			change--
		}
	}
	return change
}
