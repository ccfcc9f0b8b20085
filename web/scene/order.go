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
	for _, d := range analysis.Dependences(m.thawed().Root()) {
		from, to := m.itemOf[d.From.ID()], m.itemOf[d.To.ID()]
		if from == nil || to == nil || from == to || from.kind == display.Line || to.kind == display.Line {
			continue
		}
		w := orderWire(from, to)
		w.kind, w.label, w.unseen = display.Write, verbOf(d.Does)+" "+m.Name(d.Memory.ID()), m.HideMemory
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

func verbOf(does opspec.Effects) string {
	switch {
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

// orderAsWritten gives each op a row of its own, below the op before it.
func (m *model) orderAsWritten() {
	m.root.walk(func(it *item) {
		if it.listsOps || it.node != nil && it.node.Def.Has(ir.SymbolTable) {
			return
		}
		ops := slices.DeleteFunc(slices.Clone(it.children), func(child *item) bool {
			return child.ghost || child.kind == display.Argument || child.kind == display.Block
		})
		for i := 1; i < len(ops); i++ {
			w := orderWire(ops[i-1], ops[i])
			w.port, w.toPort, w.unseen = middlePort, middlePort, true
			m.wires = append(m.wires, w)
		}
	})
}
