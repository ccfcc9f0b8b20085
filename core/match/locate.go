package match

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// maxParts bounds the parts that are looked at of one location, which as a tree may be far larger than its text.
const maxParts = 32

// places lists the earlier ops, in order, by their location and by the parts of that.
type places struct{ whole, part map[*ir.Attr]*tenants }

// tenants are the ops of one location, and those of them that were removed.
type tenants struct{ all, removed []*vertex }

func placesOf(earlier []*vertex) places {
	p := places{map[*ir.Attr]*tenants{}, map[*ir.Attr]*tenants{}}
	for _, v := range earlier {
		if v.unwritten || v.Loc.Attr == nil {
			continue
		}
		settle(p.whole, v.Loc.Attr, v)
		walkParts(v.Loc.Attr, func(part *ir.Attr) bool {
			settle(p.part, part, v)
			return true
		})
	}
	return p
}

func settle(table map[*ir.Attr]*tenants, location *ir.Attr, v *vertex) {
	if location == unknownLocation {
		return
	}
	if table[location] == nil {
		table[location] = &tenants{}
	}
	at := table[location]
	at.all = append(at.all, v)
	if !paired(v) && !isCast(v.Node) {
		at.removed = append(at.removed, v)
	}
}

// walkParts visits a location, and the parts of each location for which visit returns true.
func walkParts(location *ir.Attr, visit func(*ir.Attr) bool) {
	pending := []*ir.Attr{location}
	for i := 0; i < min(len(pending), maxParts); i++ {
		if visit(pending[i]) {
			parts := pending[i].Elems()
			pending = append(pending, parts[:min(len(parts), maxParts)]...)
		}
	}
}

// of returns the ops that had a location. One that is new, as after fusing or inlining, has a list for each part.
func (p places) of(location *ir.Attr) (found []*tenants) {
	for _, table := range []map[*ir.Attr]*tenants{p.whole, p.part} {
		if location == nil || len(found) > 0 {
			break
		}
		walkParts(location, func(part *ir.Attr) bool {
			if table[part] != nil {
				found = append(found, table[part])
			}
			return table[part] == nil
		})
	}
	return found
}

func (at *tenants) has(v *vertex) bool {
	_, found := slices.BinarySearchFunc(at.all, v.index, byIndex)
	return found
}

// likely returns the removed ops, if there are any.
func (at *tenants) likely() []*vertex {
	if len(at.removed) > 0 {
		return at.removed
	}
	return at.all
}

func byIndex(v *vertex, index int) int { return v.index - index }

// nextTo returns the ops of an ordered list that are next to an index on either side.
func nextTo(ops []*vertex, index int) []*vertex {
	at, _ := slices.BinarySearchFunc(ops, index, byIndex)
	return ops[max(at-1, 0):min(at+1, len(ops))]
}

func nearest(ops []*vertex, index int) *vertex {
	distance := func(v *vertex) int { return max(v.index-index, index-v.index) }
	return slices.MinFunc(nextTo(ops, index), func(a, b *vertex) int { return distance(a) - distance(b) })
}

// locate lets locations overrule the alignment. Where many ops share one, the alignment picks among them.
func (t *tracer) locate() {
	here := 0 // the place in the earlier program that the walk has come to
	for i, v := range t.later {
		if near := cmp.Or(v.partner, t.originOf(v)); near != nil && !v.isLeaf() && !isCast(v.Node) {
			here = near.index
		}
		if v.unwritten || paired(v) && v.Loc.Attr == v.partner.Loc.Attr {
			continue
		}
		found := t.places.of(v.Loc.Attr)
		if len(found) == 0 {
			continue
		}
		guesses := t.from[i]
		t.from[i], t.basis[i] = nil, history.Located
		for _, at := range found {
			if len(at.all) > 1 {
				t.basis[i] = history.Narrowed
			}
			t.addOrigin(v, t.pick(v, at, guesses, here))
		}
	}
}

// pick returns the op of a location that v came from. It is nil if an op that lasts has only gained the location of one
// that lasts as well, or if v is better placed by its users.
func (t *tracer) pick(v *vertex, at *tenants, guesses []*vertex, here int) *vertex {
	if paired(v) && (at.has(v.partner) || len(at.removed) == 0) {
		return nil
	}
	if guess := slices.IndexFunc(guesses, at.has); guess >= 0 {
		return guesses[guess]
	}
	if len(at.all) > 1 && (v.isLeaf() || isCast(v.Node)) {
		if guess := t.originOfStray(v); guess != nil && at.has(guess) {
			return guess
		}
	}
	return nearest(at.likely(), here)
}
