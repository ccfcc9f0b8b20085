package scene

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

// findSought notes the ops on the way to those that must be in view, and in an overview to a step's few changes.
func (m *model) findSought(root *ir.Node, change Change) {
	if m.isOverview && change.Before != nil && change.Diff != nil && len(change.Diff.Removed) > 0 {
		m.findHosts(change.Before.Root, root.ID)
	}
	kept := []ir.ID{ir.ID(m.Reveal)}
	if m.isOverview {
		kept = append(kept, ir.Map(m.Keep, func(op uint32) ir.ID { return ir.ID(op) })...)
	}
	m.markWays(root, kept, m.revealed)
	if !m.isOverview || change.Diff == nil {
		return
	}
	m.inviting = map[ir.ID]bool{}
	diff := change.Diff
	if len(diff.Added)+len(diff.Removed)+len(diff.Moved)+len(diff.Modified) <= fewChanges || m.OnlyChanges {
		m.markWays(root, changedOps(diff), m.inviting)
	}
}

func changedOps(diff *history.Diff) []ir.ID {
	changed := ir.Map(slices.Concat(diff.Added, diff.Removed, diff.Moved), func(op *ir.Node) ir.ID { return op.ID })
	for _, change := range diff.Modified {
		// What has only changed around its regions shows without being opened.
		if len(change.After.Regions) == 0 {
			changed = append(changed, change.After.ID)
		}
	}
	return changed
}

// markWays marks some ops and all that hold them.
func (m *model) markWays(root *ir.Node, ops []ir.ID, ways map[ir.ID]bool) {
	var isSought []bool
	for _, op := range ops {
		if op == 0 || int(op) >= len(m.marks) {
			continue
		}
		if isSought == nil {
			isSought = make([]bool, len(m.marks))
		}
		isSought[cmp.Or(m.hosts[op], op)] = true
	}
	if isSought != nil {
		markWay(root, isSought, ways)
	}
}

func markWay(node *ir.Node, isSought []bool, ways map[ir.ID]bool) bool {
	found := isSought[node.ID]
	for child := range node.Children() {
		found = markWay(child, isSought, ways) || found
	}
	if found {
		ways[node.ID] = true
	}
	return found
}

// findHosts gives each removed op what it became, or else its first user that lives, or else the next op that does.
// It goes backwards, and returns the host for the op before.
func (m *model) findHosts(node *ir.Node, next ir.ID) ir.ID {
	host := cmp.Or(m.wrapped(node), node).ID
	isRemoved := m.marks[host]&display.Removed != 0
	if l := m.lowered.byOp[host]; isRemoved && l != nil {
		host = l.Main.ID
	} else if isRemoved {
		host = next
		for _, result := range slices.Backward(node.Results) {
			host = cmp.Or(m.userHosts[result.ID], host)
		}
	} else {
		next = host
	}
	if m.marks[node.ID]&display.Removed != 0 {
		m.hosts[node.ID] = host
	}
	inner := host
	for r := len(node.Regions) - 1; r >= 0; r-- {
		for b := len(node.Regions[r]) - 1; b >= 0; b-- {
			ops := node.Regions[r][b].Ops
			for i := len(ops) - 1; i >= 0; i-- {
				inner = m.findHosts(ops[i], inner)
			}
		}
	}
	for _, operand := range node.Operands {
		m.userHosts[operand] = host
	}
	return next
}

// homeOfGhost returns the part that a removed op belongs in, or else the item of the nearest op around it.
func (m *model) homeOfGhost(node *ir.Node, around *item) *item {
	if !m.isOverview || around == nil {
		return around
	}
	var home *item
	for it := m.itemOf[m.hosts[node.ID]]; it != nil; it = it.parent {
		if it == around {
			return cmp.Or(home, around)
		}
		if home == nil && it.variant == display.Part {
			home = it
		}
	}
	return around
}
