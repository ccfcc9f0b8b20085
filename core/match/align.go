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
	// blocks has the first and the last op of each earlier block, and firstBranch the first op that leads to a later one.
	blocks      map[ir.ID][2]*vertex
	firstBranch map[ir.ID]*vertex
	// blockOfArgument is by the ID of a later value.
	blockOfArgument map[ir.ID]ir.ID
	proposals       []path
}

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

// limitFrom returns the index before which the earlier ops are in order. Functions may have changed theirs.
func (op *subject) limitFrom(frontier, count int) int {
	if op.limit < frontier {
		return count
	}
	return op.limit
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
