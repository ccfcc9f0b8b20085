package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Liveness tells which values are live at a place: defined before it, and used on some way on from it. It works out
// each region when it is first asked about, and holds until the IR changes. The zero Liveness is ready.
type Liveness struct {
	// entering has, for each block, the values from elsewhere that its own region may still use.
	entering map[*ir.Block]valueSet
}

type valueSet map[*ir.Value]bool

func (s valueSet) add(values []*ir.Value) {
	for _, v := range values {
		s[v] = true
	}
}

func (s valueSet) remove(values []*ir.Value) {
	for _, v := range values {
		delete(s, v)
	}
}

func (s valueSet) sorted() []*ir.Value {
	return slices.SortedFunc(maps.Keys(s), func(a, b *ir.Value) int { return cmp.Compare(a.ID(), b.ID()) })
}

// Before returns the values that are live just before an op.
func (l *Liveness) Before(op *ir.Op) []*ir.Value { return l.at(op.Block(), op).sorted() }

// After returns the values that are live just after an op.
func (l *Liveness) After(op *ir.Op) []*ir.Value { return l.at(op.Block(), op.Next()).sorted() }

// Out returns the values that are live when a block is left.
func (l *Liveness) Out(block *ir.Block) []*ir.Value { return l.at(block, nil).sorted() }

// In returns the values that are live when a block is entered. Its arguments do not exist yet.
func (l *Liveness) In(block *ir.Block) []*ir.Value {
	live := l.at(block, block.First())
	live.remove(block.Args())
	return live.sorted()
}

// at takes nil for the end of the block.
func (l *Liveness) at(block *ir.Block, next *ir.Op) valueSet {
	if block == nil {
		return nil
	}
	live := l.around(block)
	for _, successor := range block.Successors() {
		maps.Copy(live, l.enteringOf(successor))
	}
	for op := block.Last(); op != nil && next != nil && op != next.Prev(); op = op.Prev() {
		live.remove(op.Results())
		live.add(usedBy(op))
	}
	return live
}

// around returns the values that are live all through a block's region, since the op that holds it still needs them.
func (l *Liveness) around(block *ir.Block) valueSet {
	owner := block.Parent()
	if owner.Has(ir.IsolatedFromAbove) || owner.Block() == nil {
		return valueSet{}
	}
	live := l.at(owner.Block(), owner.Next())
	live.remove(owner.Results())
	if mayRepeat(owner) {
		live.add(ir.Captures(owner.Regions()...))
	}
	return live
}

// mayRepeat reports whether an op may run its regions more than once, as a body with arguments does for each element.
func mayRepeat(op *ir.Op) bool {
	hasArguments := op.Body() != nil && len(op.Body().Args()) > 0
	return op.Has(ir.Loop) || !op.Def().Known || hasArguments && !op.Has(ir.IsolatedFromAbove|ir.Chooses)
}

func usedBy(op *ir.Op) []*ir.Value { return append(op.Operands(), ir.Captures(op.Regions()...)...) }

func (l *Liveness) enteringOf(block *ir.Block) valueSet {
	if l.entering[block] == nil {
		l.solve(block.Region())
	}
	return l.entering[block]
}

// solve walks back from each use until it meets the definition.
func (l *Liveness) solve(region *ir.Region) {
	if l.entering == nil {
		l.entering = map[*ir.Block]valueSet{}
	}
	for _, block := range region.Blocks() {
		l.entering[block] = valueSet{}
	}
	predecessors := Predecessors(region)
	for _, block := range region.Blocks() {
		for op := range block.Ops() {
			for _, value := range usedBy(op) {
				l.spread(value, block, predecessors)
			}
		}
	}
}

func (l *Liveness) spread(value *ir.Value, from *ir.Block, predecessors map[*ir.Block][]*ir.Block) {
	for pending := []*ir.Block{from}; len(pending) > 0; {
		block := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if block != value.Block() && !l.entering[block][value] {
			l.entering[block][value] = true
			pending = append(pending, predecessors[block]...)
		}
	}
}
