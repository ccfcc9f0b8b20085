package engine

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

const (
	// excerptOps is the length of an excerpt, and contextOps what a diff has on each side of a change.
	excerptOps, contextOps = 3000, 3
	// mostOpsPrinted is the size of the largest program whose text fits in the page beside it.
	mostOpsPrinted = 400_000
)

// excerpt is the part of a large program's text, or of its diff, that is in view.
type excerpt struct {
	protocol.Excerpt
	// order has all ops as the whole text would, and shown are the places there of those that were asked for.
	order []ir.ID
	shown []int32
}

// isLarge says that the text is shown in excerpts. HLO is not, since it spreads an op over its file.
func (s *state) isLarge() bool {
	return s.MaxOpID() > history.MaxNamed && len(s.index().ops) > history.MaxNamed && !scene.IsHLO(s.Snapshot)
}

// excerptFor returns nil if the whole text is to be shown.
func (m *moment) excerptFor(request protocol.PrintRequest) *excerpt {
	isLarge := m.after.isLarge() || request.Diff && m.before.isLarge()
	if !isLarge {
		return nil
	}
	size := len(m.after.index().ops)
	if request.Diff {
		size += len(m.before.index().ops)
	}
	if request.Whole && size <= mostOpsPrinted {
		return nil
	}
	x := &excerpt{order: m.textOrder(request.Diff)}
	places := make([]int32, 0, len(x.order))
	isChanged := m.changeTable()
	for i := range x.order {
		near := x.order[max(0, i-contextOps):min(len(x.order), i+1+contextOps)]
		if !request.Diff || slices.ContainsFunc(near, func(op ir.ID) bool { return isChanged[op] }) {
			places = append(places, int32(i))
		}
	}
	first := 0
	if around := slices.Index(x.order, ir.ID(request.Around)); around >= 0 {
		first, _ = slices.BinarySearch(places, int32(around))
	}
	first = max(min(first, len(places)-1), 0) / excerptOps * excerptOps
	end := min(first+excerptOps, len(places))
	x.shown = places[first:end]
	x.Excerpt = protocol.Excerpt{
		Page: 1 + first/excerptOps, Pages: max(1, (len(places)+excerptOps-1)/excerptOps), Fits: size <= mostOpsPrinted,
	}
	if first > 0 {
		x.Earlier = protocol.ID(x.order[places[first-1]])
	}
	if end < len(places) {
		x.Later = protocol.ID(x.order[places[end]])
	}
	return x
}

// changeTable tells by op ID what the moment has changed.
func (m *moment) changeTable() []bool {
	isChanged := make([]bool, max(len(m.before.index().places), len(m.after.index().places)))
	for _, nodes := range [][]*ir.Node{m.diff.Added, m.diff.Removed, m.diff.Moved, modified(m.diff)} {
		for _, node := range nodes {
			isChanged[node.ID] = true
		}
	}
	return isChanged
}

// textOrder lists the ops that have text. With the removed ones, each follows the last before it that is still there.
func (m *moment) textOrder(withRemoved bool) []ir.ID {
	type removal struct {
		op    ir.ID
		after int32
	}
	var removals []removal
	before, after := m.before.index(), m.after.index()
	if withRemoved {
		last := int32(0)
		for _, node := range before.ops {
			switch {
			case before.embedded[node.ID]:
			case m.after.node(node.ID) != nil:
				last = after.places[node.ID]
			default:
				removals = append(removals, removal{node.ID, last})
			}
		}
		slices.SortStableFunc(removals, func(a, b removal) int { return cmp.Compare(a.after, b.after) })
	}
	order := make([]ir.ID, 0, len(after.ops)+len(removals))
	for i, node := range after.ops {
		if !after.embedded[node.ID] {
			order = append(order, node.ID)
		}
		for len(removals) > 0 && int(removals[0].after) <= i+1 {
			order, removals = append(order, removals[0].op), removals[1:]
		}
	}
	return order
}

// kept returns the ops that are shown, with what they cannot be printed without in some states: the ops around them,
// the ends of their blocks, and the inside of small ones.
func (x *excerpt) kept(states ...*state) map[ir.ID]bool {
	kept := map[ir.ID]bool{}
	var keep func(op ir.ID)
	keep = func(op ir.ID) {
		if op == 0 || kept[op] {
			return
		}
		kept[op] = true
		for _, s := range states {
			node := s.node(op)
			if node == nil {
				continue
			}
			keep(s.index().parents[op])
			for _, region := range node.Regions {
				for _, inner := range mustFollow(region) {
					keep(inner.ID)
				}
			}
		}
	}
	for _, s := range states {
		keep(s.Root.ID)
	}
	for _, place := range x.shown {
		keep(x.order[place])
	}
	return kept
}

// mustFollow returns the ops of a region that are shown whenever its op is: all of a small one, or else its end.
func mustFollow(region []*ir.BlockNode) []*ir.Node {
	const small = 3
	if len(region) != 1 || len(region[0].Ops) == 0 {
		return nil
	}
	ops := region[0].Ops
	hasRegions := func(op *ir.Node) bool { return len(op.Regions) > 0 }
	if len(ops) <= small && !slices.ContainsFunc(ops, hasRegions) {
		return ops
	}
	if last := len(ops) - 1; ops[last].Def.Has(ir.Terminator) {
		return ops[last:]
	}
	return nil
}
