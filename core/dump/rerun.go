package dump

import "slices"

// isRerunBy reports whether the records of another file are a log of their own, and not the sequel of this one: they
// have several passes, and begin as this log does.
func (g *group) isRerunBy(records []*record) bool {
	first := records[0]
	isOtherPass := func(r *record) bool { return r.pass() != first.pass() }
	if !slices.ContainsFunc(records, isOtherPass) {
		return false
	}
	ownFirst, ownLast := g.records[0], g.records[len(g.records)-1]
	if first.pass() == ownFirst.pass() {
		return true
	}
	return first.whole && ownFirst.whole && ownLast.whole && startsOver(ownFirst, ownLast, first)
}
