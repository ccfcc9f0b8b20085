package match

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// pairing finds each op's partner. It goes from sure evidence to weak, and after each kind spreads along the flow of
// data from the pairs that it has. Partners always have the same name.
type pairing struct {
	numbers
	before, after []*vertex // still without partners
	fresh         []*vertex // of the earlier program: paired, but not spread from
}

// evidence gives an op a key, or 0 if it has none. The later program's ops are keyed by the earlier's indices.
type evidence func(v *vertex, isBefore bool) hash

// policy says when the ops of one key are paired, in order.
type policy uint8

const (
	ifUnique policy = iota
	ifAsMany
	asFarAsTheyGo
)

// pairOps returns the ops of both programs, with their partners.
func pairOps(before, after *ir.Snapshot) (earlier, later []*vertex) {
	p := &pairing{numbers: numbers{map[string]hash{}, map[*ir.Attr]hash{}}}
	earlier, later = p.outlineOf(before), p.outlineOf(after)
	p.before = slices.DeleteFunc(slices.Clone(earlier), isDependent)
	p.after = slices.DeleteFunc(slices.Clone(later), isDependent)
	p.join(earlier[0], later[0])
	const names, contents = 0, 1
	p.by(ifUnique, func(v *vertex, _ bool) hash { return p.attrKey(v.Attrs.Get("sym_name")) })
	p.byLastingNames(before, after)
	p.by(ifUnique, func(v *vertex, _ bool) hash { return p.attrKey(v.Loc.Attr) })
	// Functions can be much alike, so an op is first looked for in its own.
	for _, depth := range []int{contents, names} {
		p.by(ifAsMany, connected(func(v *vertex) hash { return v.above[depth].and(v.below[depth]).and(v.scope) }))
	}
	for _, depth := range []int{contents, names} {
		p.by(ifAsMany, connected(func(v *vertex) hash { return v.above[depth].and(v.below[depth]) }))
	}
	p.spread()
	for _, depth := range []int{contents, names} {
		p.by(ifUnique, connected(func(v *vertex) hash { return v.above[depth] }))
		p.spread()
		p.by(ifUnique, func(v *vertex, _ bool) hash { return v.below[depth] * hash(min(len(v.users), 1)) })
		p.spread()
	}
	p.by(ifAsMany, func(v *vertex, isBefore bool) hash { return v.content.and(inputKey(v, isBefore)) })
	p.spread()
	p.by(ifAsMany, func(v *vertex, _ bool) hash { return v.content })
	p.spread()
	p.by(ifAsMany, connected(neighbourhood))
	p.spread()
	p.keepInPlace(earlier, later)
	p.by(asFarAsTheyGo, func(v *vertex, isBefore bool) hash {
		if v.isLeaf() {
			return 0
		}
		return siblingKey(v, isBefore)
	})
	p.spread()
	p.pairLeaves(earlier, later)
	p.by(ifAsMany, func(v *vertex, isBefore bool) hash { return identity(v.parent, isBefore) })
	p.spread()
	p.keepEffectsInOrder(earlier)
	p.pairDependents(earlier, later)
	return earlier, later
}

// keepEffectsInOrder pairs ops anew that differ only in when they run, such as two loads of one address. Their users
// cannot tell which is which: if those have changed places, it is the users that changed.
func (p *pairing) keepEffectsInOrder(earlier []*vertex) {
	key := func(v *vertex, isBefore bool) hash {
		return v.content.and(inputKey(v, isBefore)).and(identity(v.parent, isBefore)).and(p.attrKey(v.Loc.Attr))
	}
	twins := map[hash][]*vertex{}
	for _, v := range earlier {
		if !paired(v) || len(v.Regions) > 0 || v.Def.Has(ir.Pure) || v.Def.Has(ir.ConstantLike) {
			continue
		}
		if k := key(v, true); k == key(v.partner, false) {
			twins[k] = append(twins[k], v)
		}
	}
	for _, group := range twins {
		partners := ir.Map(group, func(v *vertex) *vertex { return v.partner })
		slices.SortFunc(partners, func(a, b *vertex) int { return a.index - b.index })
		for i, v := range group {
			v.partner, partners[i].partner = partners[i], v
		}
	}
}

// connected withholds a key from wrappers and from ops without neighbours, of which the flow says nothing.
func connected(key func(*vertex) hash) evidence {
	return func(v *vertex, _ bool) hash {
		if len(v.inputs)+len(v.users) == 0 || passedOn(v.Node) != nil {
			return 0
		}
		return key(v)
	}
}

var unknownLocation = ir.Location(ir.PlainLocation, "unknown")

func (p *pairing) attrKey(attr *ir.Attr) hash {
	if attr == nil || attr == unknownLocation {
		return 0
	}
	return number(p.attrs, attr)
}

// identity is the same for two partners, and 0 for an op that has none.
func identity(v *vertex, isBefore bool) hash {
	switch {
	case v == nil || v.partner == nil:
		return 0
	case isBefore:
		return hash(v.index + 1)
	}
	return hash(v.partner.index + 1)
}

func inputKey(v *vertex, isBefore bool) (key hash) {
	for _, input := range v.inputs {
		key = key.and(identity(input.vertex, isBefore)).and(hash(input.port))
	}
	return key
}

func siblingKey(v *vertex, isBefore bool) hash {
	return v.content.and(inputKey(v, isBefore)).and(identity(v.parent, isBefore))
}

// neighbourhood hashes an op with its types, its producers and its users.
func neighbourhood(v *vertex) hash {
	key := v.content.and(v.resultTypes())
	for _, input := range v.inputs {
		key = key.and(input.content)
	}
	for _, user := range v.users {
		key += user.content.and(hash(user.port))
	}
	return key
}

func (p *pairing) join(a, b *vertex) {
	if a == nil || b == nil || paired(a) || paired(b) || a.name != b.name {
		return
	}
	if !a.unwritten && !b.unwritten || a.parent.partner == b.parent {
		a.partner, b.partner, p.fresh = b, a, append(p.fresh, a)
	}
}

func paired(v *vertex) bool { return v.partner != nil }

func (p *pairing) by(when policy, key evidence) {
	p.before, p.after = slices.DeleteFunc(p.before, paired), slices.DeleteFunc(p.after, paired)
	p.among(p.before, p.after, when, key)
}

func (p *pairing) among(before, after []*vertex, when policy, key evidence) {
	if len(before) == 0 || len(after) == 0 {
		return
	}
	var groups [][2][]*vertex
	groupOf := map[hash]int{}
	for side, vertices := range [2][]*vertex{before, after} {
		for _, v := range vertices {
			k := key(v, side == 0)
			if k == 0 || paired(v) {
				continue
			}
			g, known := groupOf[k.and(v.name)]
			if !known {
				g, groupOf[k.and(v.name)], groups = len(groups), len(groups), append(groups, [2][]*vertex{})
			}
			groups[g][side] = append(groups[g][side], v)
		}
	}
	for _, group := range groups {
		if a, b := group[0], group[1]; when == asFarAsTheyGo || len(a) == len(b) && (when == ifAsMany || len(a) == 1) {
			for i := range min(len(a), len(b)) {
				p.join(a[i], b[i])
			}
		}
	}
}

// spread pairs the producers, users, wrappers and terminators of new pairs.
func (p *pairing) spread() {
	for i := 0; i < len(p.fresh); i++ {
		a := p.fresh[i]
		b := a.partner
		for k := range min(len(a.inputs), len(b.inputs)) {
			// Constants are made anew far more often than changed.
			if x, y := a.inputs[k], b.inputs[k]; x.port >= 0 && y.port >= 0 && (len(x.inputs) > 0 || x.content == y.content || !x.Def.Has(ir.ConstantLike)) {
				p.join(x.vertex, y.vertex)
			}
		}
		before, after := unpairedUsers(a), unpairedUsers(b)
		p.among(before, after, ifAsMany, func(v *vertex, isBefore bool) hash { return v.content.and(inputKey(v, isBefore)) })
		p.among(before, after, ifAsMany, inputKey)
		p.among(before, after, ifUnique, func(v *vertex, _ bool) hash { return v.name })
		p.join(a.parent, b.parent)
		p.join(a.terminator, b.terminator)
	}
	p.fresh = p.fresh[:0]
}

func unpairedUsers(v *vertex) (users []*vertex) {
	for _, user := range v.users {
		if !paired(user.vertex) && (len(users) == 0 || users[len(users)-1] != user.vertex) {
			users = append(users, user.vertex)
		}
	}
	return users
}
