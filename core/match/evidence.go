package match

import (
	"math/bits"
	"slices"
)

// The weights of evidence, for and against that a new op came from a claimant. They were set on lowerings by mlir-opt
// whose locations tell the truth.
const (
	// An operand is one that the claimant had, one that it had and no heir has used yet, or foreign to it.
	knownOperand, freshOperand, foreignOperand = 3, 2, -6
	// The op took over the claimant's uses, has its location, is a copy of it, or is akin by name or by kind.
	tookUses, hasLocation, isCopy, perLikeness = 10, 12, 6, 2
	// The op goes on with a chain of its like, or stands behind a claimant that has stayed.
	inChain, behind = 1, -1
	// The op stands in a block or a holder that is not the claimant's.
	elsewhere = -8
	// A run of heirs ends with an operand unused, with a value too many in use, or with no result.
	unusedOperand, leakedValue, noResult = -2, -4, -3
	// A removed op is passed over, the order is left for a holder around, or for any other op, or the op gets no
	// origin.
	passedOver, toHolder, outOfOrder, stray = -3, -3, -8, -6
	// See [claimant.rent].
	changedRent, untouchedRent = -2, -7
)

// weigh adds to a path what speaks for its op having come from the claimant that it is at.
func (a *aligner) weigh(p *path, op *subject) {
	c := p.at
	for _, s := range op.sources {
		p.score += weighOperand(p, s)
	}
	if !op.fits(c.vertex) {
		p.score += elsewhere
	}
	if op.anchor != nil {
		return
	}
	if op.content == c.content && !p.akin && sameTypes(op.Results, c.Results) {
		p.score += isCopy
		p.akin = true
	} else {
		p.score += c.rent
	}
	if likeness := a.kinship(op.vertex, c.vertex); likeness > 0 && !p.akin {
		p.score += perLikeness * likeness
		p.akin = true
	}
	if paired(c.vertex) && c.partner.index < op.index && len(c.Regions) == 0 {
		p.score += behind
	}
	if slices.ContainsFunc(op.inputs, func(input end) bool { return input.name == op.name && input.index >= p.start }) {
		p.score += inChain
	}
	if op.standsFor != nil && op.standsFor.holds(c.vertex) {
		p.score += tookUses
	}
	if slices.ContainsFunc(op.located, func(at *tenants) bool { return at.has(c.vertex) || at.has(c.owner) }) {
		p.score += hasLocation
	}
}

func weighOperand(p *path, s source) int {
	c := p.at
	if s.value == 0 && (s.op == c.vertex || s.op == c.owner) || s.op == c.owner && len(c.owner.Regions) > 0 {
		return knownOperand
	}
	var matched uint32
	for i, want := range c.wants {
		if s.is(want) {
			matched |= 1 << i
		}
	}
	isFresh := matched&^p.used != 0
	p.used |= matched
	switch {
	case s.leaf != nil && isFresh:
		return freshOperand
	case s.leaf != nil:
		return 0
	case isFresh:
		return knownOperand + freshOperand
	case matched != 0:
		return knownOperand
	case s.op == nil || slices.ContainsFunc(c.near, s.is):
		return 0
	}
	return foreignOperand
}

// kinship is above 0 for ops that are alike in name or in kind.
func (a *aligner) kinship(op, old *vertex) int {
	kinship := a.names.likeness(op, old)
	hasEffect := func(v *vertex) bool { return len(v.Results)+len(v.Regions) == 0 && !v.endsBlock() }
	bothHold := len(op.Regions) > 0 && len(old.Regions) > 0
	if bothHold || op.endsBlock() && old.endsBlock() || hasEffect(op) && hasEffect(old) {
		kinship++
	}
	return kinship
}

// closing is what speaks against a run of heirs ending where a path is.
func (p *path) closing() int {
	const most = 3
	c := p.at
	score := unusedOperand * min(bits.OnesCount32(c.needs&^p.used), most)
	score += leakedValue * min(max(p.live-c.exports, 0), most)
	if p.live == 0 && len(c.users) > 0 && len(c.Regions) == 0 && !paired(c.vertex) {
		score += noResult
	}
	return score
}
