package scene

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/web/scene/display"
)

// orderByMemory adds a wire between ops that must keep their order, since they touch the same memory.
func (m *model) orderByMemory() {
	if !m.hasMemory {
		return
	}
	type pair struct{ from, to *item }
	wireOf := map[pair]int{}
	for _, d := range slices.Concat(ir.Map(m.openUnits(), analysis.Dependences)...) {
		from, to := m.itemOf[d.From.ID()], m.itemOf[d.To.ID()]
		if from == nil || to == nil || from == to || from.kind == display.Line || to.kind == display.Line {
			continue
		}
		w := orderWire(from, to)
		w.kind, w.label, w.unseen = display.Write, verbOf(d)+" "+m.Name(d.Memory.ID()), m.HideMemory
		if d.Does == opspec.Reads {
			w.kind = display.Read
		}
		at, exists := wireOf[pair{from, to}]
		switch {
		case !exists:
			wireOf[pair{from, to}], m.wires = len(m.wires), append(m.wires, w)
		case m.wires[at].kind == display.Read && w.kind == display.Write:
			m.wires[at] = w
		}
	}
}

func verbOf(d analysis.Dependence) string {
	switch does := d.Does; {
	case does&opspec.Frees != 0 && d.To.NumOperands()+len(d.To.Regions()) > 1:
		return "may free"
	case does&opspec.Frees != 0:
		return "frees"
	case does&opspec.Writes != 0:
		return "writes"
	case does&opspec.Unknown != 0:
		return "may write"
	}
	return "reads"
}

func orderWire(from, to *item) wire {
	return wire{source: source{item: from, port: memoryPort}, to: to, toPort: memoryPort, orders: from.op}
}

// putBranchesLast holds each branch below the other ops of its block. The layout does that for the terminators that lead
// nowhere.
func (m *model) putBranchesLast() {
	isAboveSibling := map[*item]bool{}
	for _, w := range m.wires {
		if w.item.parent == w.to.parent && !w.to.ghost {
			isAboveSibling[w.item] = true
		}
	}
	m.root.walk(func(it *item) {
		if it.kind != display.Block || it.listsOps {
			return
		}
		ops := it.ops()
		last := len(ops) - 1
		if last < 1 || ops[last].node == nil || len(ops[last].node.Successors) == 0 {
			return
		}
		for _, op := range ops[:last] {
			if !isAboveSibling[op] {
				m.holdInOrder(op, ops[last])
			}
		}
	})
}

// ops returns the children that stand for living ops.
func (it *item) ops() []*item {
	return slices.DeleteFunc(slices.Clone(it.children), func(child *item) bool {
		return child.ghost || child.kind == display.Argument || child.kind == display.Block
	})
}

func (m *model) holdInOrder(upper, lower *item) {
	w := orderWire(upper, lower)
	w.port, w.toPort, w.unseen = middlePort, middlePort, true
	m.wires = append(m.wires, w)
}

// orderAsWritten gives each op a row of its own, below the op before it.
func (m *model) orderAsWritten() {
	m.root.walk(func(it *item) {
		if it.listsOps || it.node != nil && it.node.Def.Has(ir.SymbolTable) {
			return
		}
		ops := it.ops()
		for i := 1; i < len(ops); i++ {
			m.holdInOrder(ops[i-1], ops[i])
		}
	})
}
