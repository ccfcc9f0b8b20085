package scene

import (
	"cmp"

	"github.com/passlens/passlens/core/ir"
)

// thawed has ops in the form that specs and analyses take, made when first needed. An overview thaws only the
// functions that are open.
type thawed struct {
	ops []*ir.Op // by ID
	// unit is the function that is being added, and units are all such. Without any, the whole program is one.
	unit  *ir.Node
	units []*ir.Node
}

func (m *model) enterUnit(node *ir.Node) (leave func()) {
	if !m.isOverview || m.unit != nil || !node.Def.Has(ir.IsolatedFromAbove) || node.Def.Has(ir.SymbolTable) {
		return func() {}
	}
	m.unit, m.units = node, append(m.units, node)
	return func() { m.unit = nil }
}

// opOf takes an op of the unit that is being added.
func (m *model) opOf(node *ir.Node) *ir.Op {
	m.thaw(cmp.Or(m.unit, m.snapshot.Root))
	return m.ops[node.ID]
}

func (m *model) thaw(unit *ir.Node) *ir.Op {
	if m.ops == nil {
		m.ops = make([]*ir.Op, len(m.itemOf))
	}
	if m.ops[unit.ID] == nil {
		alone := ir.NewSnapshot(unit, m.snapshot.Trailer, m.snapshot.MaxOpID(), m.snapshot.MaxValueID())
		for op := range alone.Thaw().Root().Walk() {
			m.ops[op.ID()] = op
		}
	}
	return m.ops[unit.ID]
}

// openUnits returns what holds all ops in view.
func (m *model) openUnits() []*ir.Op {
	if m.units == nil {
		return []*ir.Op{m.thaw(m.snapshot.Root)}
	}
	return ir.Map(m.units, m.thaw)
}
