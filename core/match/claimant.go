package match

import "github.com/passlens/passlens/core/ir"

// maxWants bounds the operands of an op that count as evidence, and those of its operands.
const maxWants = 32

// claimant is an earlier op, as something that a run of new ops may have come from.
type claimant struct {
	*vertex
	// owner is the op itself or, for the terminator of a removed holder, that holder.
	owner *vertex
	// wants are the values that it and its owner used. A bit of needs is set for each that its heirs ought to use too.
	wants []end
	needs uint32
	// near are the values behind those of wants that are gone, which its heirs may use in their place.
	near []end
	// exports is how many values its heirs may hand on to other ops.
	exports int
	// rent is the price of each heir. It is high for an op that seems untouched.
	rent int
}

func (a *aligner) claimantOf(v *vertex) *claimant {
	if a.claimants[v.index] != nil {
		return a.claimants[v.index]
	}
	c := &claimant{vertex: v, owner: v, wants: v.inputs[:min(len(v.inputs), maxWants)], rent: rentOf(v)}
	a.claimants[v.index] = c
	for i, want := range c.wants {
		if !paired(v) && !v.endsBlock() && !want.isLeaf() {
			c.needs |= 1 << i
		}
	}
	if v.endsBlock() && len(v.Successors) == 0 && !paired(v.parent) && v.parent.symbol() == nil {
		c.owner = v.parent
		room := min(maxWants-len(c.wants), len(v.parent.inputs))
		c.wants = append(c.wants[:len(c.wants):len(c.wants)], v.parent.inputs[:room]...)
	}
	if len(v.Regions) > 0 && !v.Def.Has(ir.ImplicitBody) {
		c.needs = 0 // it may use them at its end
	}
	c.exports = len(Values(c.owner.Node))
	c.near = valuesBehind(c.wants)
	return c
}

func valuesBehind(wants []end) (near []end) {
	lookBehind := func(value end) {
		isGone := !paired(value.vertex) || value.port >= len(value.partner.Results)
		if isGone && (value.port >= 0 || value.symbol() == nil) {
			near = append(near, value.inputs[:min(len(value.inputs), maxWants-len(near))]...)
		}
	}
	for _, want := range wants {
		lookBehind(want)
	}
	for i := 0; i < len(near); i++ {
		lookBehind(near[i])
	}
	return near
}

func rentOf(v *vertex) int {
	now := v.partner
	switch {
	case now == nil:
		return 0
	case v.content != now.content, len(v.Operands) != len(now.Operands), !sameTypes(v.Results, now.Results):
		return changedRent
	case v.parent != nil && v.parent.partner != now.parent && paired(v.parent):
		return changedRent
	}
	return untouchedRent
}

func sameTypes(a, b []ir.Definition) bool {
	for i := range min(len(a), len(b)) {
		if ir.TypesDiffer(a[i].Type, b[i].Type) {
			return false
		}
	}
	return len(a) == len(b)
}

// source is where an operand of a later op comes from, in terms of the earlier program.
type source struct {
	// value is 0 for a new value. op defined it, or is what its definer came from; it is nil if that is not known.
	value ir.ID
	op    *vertex
	// leaf is the constant that gives it, or nil.
	leaf *vertex
}

// is reports whether the source stands for a value. A holder's result comes from any op inside it.
func (s source) is(value end) bool {
	switch {
	case s.value == value.value:
		return true
	case s.leaf != nil:
		return value.isLeaf() && sameConstant(s.leaf, value.vertex)
	case s.op == nil:
		return false
	case s.op == value.vertex:
		return s.value == 0
	}
	return value.port >= 0 && value.holds(s.op)
}

// constantOf returns the attribute that a leaf's result depends on, or nil.
func constantOf(leaf *vertex) *ir.Attr {
	if len(leaf.Attrs) == 0 {
		return nil
	}
	return leaf.Attrs[len(leaf.Attrs)-1].Value
}

func sameConstant(a, b *vertex) bool { return constantOf(a) != nil && constantOf(a) == constantOf(b) }
