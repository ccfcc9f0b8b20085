package engine

import (
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

// maxInScope bounds the values that a pause lists besides the operands, and maxRowsInScope their parts on all cores.
const maxInScope, maxRowsInScope = 16, 64

// stopOf describes where a run has paused or failed. It is nil for one that has ended.
func (s *state) stopOf(report *tpu.Report) *protocol.Stop {
	at := report.Stopped
	if at == nil || s.node(at.Op) == nil {
		return nil
	}
	node := s.node(at.Op)
	stop := &protocol.Stop{Ref: refOf(node), Number: at.Number}
	for _, caller := range at.Callers {
		stop.Callers = append(stop.Callers, refOf(s.node(caller)))
	}
	stop.Operands = s.valueRows(report, node.Operands...)
	// An op of a program that is serialized in an attribute is not thawed.
	if op := s.Thaw().Find(node.ID); op != nil {
		stop.InScope = s.valueRows(report, inScope(op)...)
		stop.InScope = stop.InScope[:min(len(stop.InScope), maxRowsInScope)]
	}
	return stop
}

// inScope returns the results of the op before one, and the arguments of the blocks through which each way to it leads,
// the nearest first.
func inScope(op *ir.Op) []ir.ID {
	var values []*ir.Value
	if op.Prev() != nil {
		values = slices.Clone(op.Prev().Results())
	}
	for ; op.Block() != nil; op = op.Parent() {
		region := op.Block().Region()
		tree := analysis.DominatorsOf(region)
		for _, block := range slices.Backward(region.Blocks()) {
			if tree.Dominates(block, op.Block()) {
				values = append(values, block.Args()...)
			}
		}
	}
	return ir.Map(values[:min(len(values), maxInScope)], (*ir.Value).ID)
}

func (s *state) allocations(report *tpu.Report) []protocol.Allocation {
	return ir.Map(report.Memory, func(a tpu.Allocation) protocol.Allocation {
		row := protocol.Allocation{Tensor: summaryRow("allocation "+strconv.Itoa(a.Number), a.Summary)}
		if origin := s.node(a.Origin); origin != nil {
			row.Origin = refOf(origin)
		}
		if a.Start == nil {
			return row
		}
		row.Cut = a.Start.Len() < a.Type.NumElements()
		row.Columns = columnsFor(a.Type.Dim(-1))
		for i := range a.Start.Len() {
			row.Cells = append(row.Cells, cellText(a, i))
		}
		return row
	})
}

// columnsFor keeps a row of an array on one line, if it is short.
func columnsFor(rowLength int64) int {
	const widest, wrapped = 16, 8
	if rowLength > widest {
		return wrapped
	}
	return int(max(rowLength, 1))
}

func cellText(a tpu.Allocation, i int64) string {
	switch {
	case a.StartHoles != nil && a.StartHoles[i]:
		return protocol.Hole
	case a.Start.Elem.IsFloat():
		return figure(a.Start.At(i))
	}
	return literal.ElementText(a.Start, i)
}
