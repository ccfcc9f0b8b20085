package analysis

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// memoryFlow pairs the ops that write some memory with those that may read it later, or the reverse.
type memoryFlow struct {
	isBackward bool
	writes     map[*ir.Op]bool
	// starts are the accesses that a pair is looked for from, and ends those that no pair has led to yet.
	starts map[*ir.Op][]orderedAccess
	ends   map[*ir.Value][]orderedAccess
}

type orderedAccess struct {
	op     *ir.Op
	memory *ir.Value
	// position counts in the order of the text, which says nothing among the ops inside one cycle.
	position int
	cycle    *ir.Op
}

func memoryFlowIn(root *ir.Op, isBackward bool) *memoryFlow {
	m := &memoryFlow{isBackward, map[*ir.Op]bool{}, map[*ir.Op][]orderedAccess{}, map[*ir.Value][]orderedAccess{}}
	aliases, position := AliasesIn(root), 0
	for op := range root.Walk() {
		position++
		for i, operand := range op.Operands() {
			does := effectsOn(op, i)
			if does == 0 {
				continue
			}
			access := orderedAccess{op, aliases.Of(operand), position, outermostCycle(op, root)}
			starts, ends := does&(opspec.Writes|opspec.Unknown) != 0, does&(opspec.Reads|opspec.Unknown) != 0
			m.writes[op] = m.writes[op] || starts
			if isBackward {
				starts, ends = ends, starts
			}
			if starts {
				m.starts[op] = append(m.starts[op], access)
			}
			if ends {
				m.ends[access.memory] = append(m.ends[access.memory], access)
			}
		}
	}
	return m
}

// outermostCycle returns the op around another that is a loop, or has blocks that may run in any order.
func outermostCycle(op, root *ir.Op) (cycle *ir.Op) {
	for ; op != root; op = op.Parent() {
		if mayRepeat(op.Parent()) || op.Block().Region().Branches() {
			cycle = op.Parent()
		}
	}
	return cycle
}

// take returns the ops that pair with one, each only the first time.
func (m *memoryFlow) take(op *ir.Op) (paired []*ir.Op) {
	for _, start := range m.starts[op] {
		m.ends[start.memory] = slices.DeleteFunc(m.ends[start.memory], func(end orderedAccess) bool {
			isInOrder := start.position != end.position && start.position > end.position == m.isBackward
			isPaired := isInOrder || start.cycle != nil && start.cycle == end.cycle
			if isPaired {
				paired = append(paired, end.op)
			}
			return isPaired
		})
	}
	return paired
}
