package scene

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

func (m *model) fold(it *item) {
	it.kind = display.Folded
	count := 0
	for _, region := range it.node.Regions {
		count += m.hideRegion(it, region)
	}
	if m.isOverview && m.weights[it.op] > manyPorts {
		it.takesMany, it.hides = true, slices.Collect(it.node.Children())
	}
	switch {
	case it.node.Name() == hlo.Fusion:
		it.title += fusionSummary(it.node)
	case hasCombiner(it.node) && onlyOp(it.node) != "":
		it.title += " (" + onlyOp(it.node) + ")"
	case !it.node.Def.Has(ir.ImplicitBody):
		it.subtitle = countOps(count)
	}
	if loop := m.loopTitle(it.node); loop != "" {
		it.subtitle = display.Shorten(loop, subtitleLimit) + ", " + it.subtitle
	}
}

// hide lets a folded item stand for an op and all that it holds, and counts them.
func (m *model) hide(it *item, node *ir.Node) int {
	m.itemOf[node.ID] = it
	it.noteWithin(node.ID, m.marks[node.ID])
	for _, operand := range node.Operands {
		if !m.isInner[operand] && m.sources[operand].item != it {
			m.addHiddenUse(it, operand)
		}
	}
	count := 1
	for _, region := range node.Regions {
		count += m.hideRegion(it, region)
	}
	return count
}

// addHiddenUse only counts a use between two parts that is like one before it, since there may be a million.
func (m *model) addHiddenUse(user *item, value ir.ID) {
	if from := &m.sources[value]; from.item != nil && from.item.variant == display.Part && user.takesMany {
		last := &from.item.lastUses[0]
		if from.port == controlPort {
			last = &from.item.lastUses[1]
		}
		if from.constant != nil {
			return
		}
		if last.user == user {
			m.uses[last.index].more++
			return
		}
		*last = lastUse{user, len(m.uses)}
	}
	m.uses = append(m.uses, use{user: user, value: value, kind: hiddenUse})
}

// lastUse names one in [tables.uses].
type lastUse struct {
	user  *item
	index int
}

func (m *model) hideRegion(it *item, region []*ir.BlockNode) (count int) {
	for _, block := range region {
		m.noteInner(it, block.Args)
		for _, child := range block.Ops {
			m.noteInner(it, child.Results)
			count += m.hide(it, child)
		}
	}
	return count
}

// noteInner marks values that only the ops of one folded item can use, and that so need no wires.
func (m *model) noteInner(it *item, values []ir.Definition) {
	for _, value := range values {
		m.isInner[value.ID] = m.isInner[value.ID] || !it.ghost
	}
}

// foldOps lets an item that is no op stand for some.
func (m *model) foldOps(it *item, ops []*ir.Node) {
	it.kind = display.Folded
	for _, op := range ops {
		m.hide(it, op)
		for _, result := range op.Results {
			m.defineHidden(result, it, unassignedPort)
		}
	}
}

// defineHidden lets a value leave the item that hides it, at a port for data or at the one for control.
func (m *model) defineHidden(value ir.Definition, it *item, port int) {
	if value.Type == executor.ControlType {
		port = controlPort
	}
	m.define(value, it, port)
}
