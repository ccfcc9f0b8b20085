package match

import (
	"slices"

	"github.com/passlens/passlens/core/history"
)

// findMerges looks for what became of the removed ops that have no heir: one may have gone into its twin, or into the
// op that used it. Users come first, so that a whole chain can go into one op.
func (t *tracer) findMerges() {
	heirs := map[*vertex][]*vertex{}
	for i, from := range t.from {
		for _, origin := range from {
			heirs[origin] = append(heirs[origin], t.later[i])
		}
	}
	for _, old := range slices.Backward(t.earlier) {
		if paired(old) || isDependent(old) || len(heirs[old]) > 0 {
			continue
		}
		into := t.twinOf(old)
		if into == nil {
			into = t.fusionOf(old, heirs)
		}
		if into == nil {
			continue
		}
		t.addOrigin(into, old)
		t.basis[into.index], heirs[old] = history.Inferred, []*vertex{into}
	}
}

// twinOf returns the op that is just like a removed one and has taken over its uses, or nil.
func (t *tracer) twinOf(old *vertex) *vertex {
	if twin := t.successor[old]; twin != nil && twin.content == old.content && len(twin.inputs) == len(old.inputs) {
		return twin
	}
	return nil
}

// fusionOf returns the op that does the work of a removed one and of its user, or nil. It has an operand that only the
// removed op had, or holds its contents.
func (t *tracer) fusionOf(old *vertex, heirs map[*vertex][]*vertex) *vertex {
	const mostLooks = 8
	for _, user := range old.users[:min(len(old.users), mostLooks)] {
		ops := heirs[user.vertex]
		if paired(user.vertex) {
			// An op that is as it was has only got an equal value.
			if rentOf(user.vertex) == untouchedRent && len(old.Regions) == 0 {
				continue
			}
			ops = []*vertex{user.partner}
		}
		for _, op := range ops[:min(len(ops), maxWants)] {
			if !isDependent(op) && t.tookOperand(op, old, user.vertex) {
				return op
			}
		}
	}
	return nil
}

func (t *tracer) tookOperand(op, old, user *vertex) bool {
	few := func(v *vertex) []end { return v.inputs[:min(len(v.inputs), maxWants)] }
	for _, input := range few(op) {
		s := source{value: input.value}
		if _, lasts := t.oldValues[input.value]; !lasts {
			s = source{op: t.originOf(input.vertex)}
		}
		if !input.isLeaf() && slices.ContainsFunc(few(old), s.is) && !slices.ContainsFunc(few(user), s.is) {
			return true
		}
	}
	return false
}
