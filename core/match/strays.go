package match

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// adoptStrays finds origins for the new ops whose place told nothing: constants, casts, symbols, and what was put far
// from the op that it came from.
func (t *tracer) adoptStrays() {
	isStray := func(v *vertex) bool { return !paired(v) && t.originOf(v) == nil }
	for _, v := range slices.Backward(t.later) {
		if isStray(v) && !v.unwritten {
			t.addOrigin(v, t.originOfStray(v))
		}
	}
	t.adoptConstants()
	t.adoptSymbols()
	castUsers := map[ir.ID]*vertex{}
	for _, v := range slices.Backward(t.later) {
		if isCast(v.Node) && isStray(v) && castUsers[v.Results[0].ID] != nil {
			t.addOrigin(v, t.originOf(castUsers[v.Results[0].ID]))
		}
		for _, operand := range v.Operands {
			if !paired(v) {
				castUsers[operand] = v
			}
		}
	}
	for _, v := range t.later {
		switch {
		case !isStray(v) || v.parent == nil:
		case v.unwritten && paired(v.parent):
			t.addOrigin(v, v.parent.partner)
		case !paired(v.parent) && (v.unwritten || t.replaced[v.parent] == nil):
			t.addOrigin(v, t.originOf(v.parent))
		case v.isLeaf() && len(v.users) == 0:
			t.addOrigin(v, t.originOfNeighbour(v))
		}
	}
}

// originOfStray goes by what an op holds, whose uses it took over, and what its users came from.
func (t *tracer) originOfStray(v *vertex) *vertex {
	if origin := cmp.Or(t.replaced[v], t.standsFor[v]); origin != nil {
		return origin
	}
	if isCast(v.Node) {
		if len(v.inputs) == 0 || v.inputs[0].port < 0 || paired(v.inputs[0].vertex) {
			return nil
		}
		return t.originOf(v.inputs[0].vertex)
	}
	var first *vertex
	for _, user := range v.users {
		origin := t.originOf(user.vertex)
		if paired(user.vertex) {
			origin = user.partner
		}
		if origin == nil {
			continue
		}
		if constant := t.constantFor(v, user, origin); constant != nil {
			return constant
		}
		if first == nil && (!paired(user.vertex) || wasRewritten(origin)) {
			first = origin
		}
	}
	return first
}

// wasRewritten reports whether a lasting op has changed, or has lost the producer of an operand.
func wasRewritten(old *vertex) bool {
	isGone := func(input end) bool { return !paired(input.vertex) }
	return rentOf(old) != untouchedRent || slices.ContainsFunc(old.inputs[:min(len(old.inputs), maxWants)], isGone)
}

// constantFor returns the removed operand of an op that a leaf stands for, which a user of the leaf came from.
func (t *tracer) constantFor(leaf *vertex, user end, origin *vertex) *vertex {
	if !leaf.isLeaf() {
		return nil
	}
	for i, input := range origin.inputs[:min(len(origin.inputs), maxWants)] {
		if !input.isLeaf() || paired(input.vertex) {
			continue
		}
		inPlace := i == user.port && len(origin.inputs) == len(user.inputs)
		isSameKind := leaf.Def.Has(ir.ConstantLike) && input.Def.Has(ir.ConstantLike)
		if sameConstant(leaf, input.vertex) || inPlace && (!isSameKind || t.names.likeness(user.vertex, origin) > 0) {
			return input.vertex
		}
	}
	return nil
}

// adoptConstants gives the constants that are left the removed ones of the same value, in order.
func (t *tracer) adoptConstants() {
	taken := t.withHeirs()
	key := func(v *vertex) [2]hash { return [2]hash{v.scope, hashText(mnemonic(v.Name()))} }
	type value struct {
		kind     [2]hash
		constant *ir.Attr
	}
	left := map[value][]*vertex{}
	for _, v := range t.earlier {
		if v.isLeaf() && !paired(v) && !taken[v] {
			left[value{key(v), constantOf(v)}] = append(left[value{key(v), constantOf(v)}], v)
		}
	}
	for _, v := range t.later {
		if !v.isLeaf() || paired(v) || t.originOf(v) != nil {
			continue
		}
		if k := (value{key(v), constantOf(v)}); len(left[k]) > 0 {
			t.addOrigin(v, left[k][0])
			left[k] = left[k][1:]
		}
	}
}

func (t *tracer) withHeirs() map[*vertex]bool {
	has := map[*vertex]bool{}
	for _, from := range t.from {
		for _, origin := range from {
			has[origin] = true
		}
	}
	return has
}

// adoptSymbols takes a new symbol to be made for the first op that names it. A declaration serves the whole module.
func (t *tracer) adoptSymbols() {
	strays := map[string]*vertex{}
	for _, v := range t.later {
		if v.symbol() != nil && !paired(v) && t.originOf(v) == nil {
			strays[v.symbol().Str()] = v
		}
	}
	for _, v := range t.later {
		if len(strays) == 0 || t.originOf(v) == nil {
			continue
		}
		for _, name := range syntax.SymbolsNamed(v.Node) {
			symbol := strays[name]
			if symbol == nil {
				continue
			}
			delete(strays, name)
			t.addOrigin(symbol, t.originOf(v))
			if symbol.last == symbol.index && symbol.parent != nil {
				t.addOrigin(symbol, symbol.parent.partner)
			}
		}
	}
}

// originOfNeighbour is for a constant that nothing uses, and that stands among the ops that it was made with.
func (t *tracer) originOfNeighbour(v *vertex) *vertex {
	for _, i := range []int{v.index + 1, v.index - 1} {
		if i < len(t.later) && !paired(t.later[i]) && t.originOf(t.later[i]) != nil {
			return t.originOf(t.later[i])
		}
	}
	return nil
}
