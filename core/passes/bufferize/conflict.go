package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// obstacle is why an operand cannot stay in place: a write, and what that would spoil.
type obstacle struct {
	write ir.Use
	// Either readOnly is a value that must not change, or read needs contents that the write would destroy, or else the
	// write races with itself.
	readOnly *ir.Value
	read     ir.Use
	// loop, if not nil, brings the read round again after the write.
	loop *ir.Op
}

// obstacleTo returns nil if an operand can stay in place. Each buffer is free of conflicts by itself, so only the
// pairs that the decision would bring together are looked at.
func (a *analysis) obstacleTo(use ir.Use) *obstacle {
	all := a.buffersAt(use)
	own := &buffer{}
	if a.accessOf(use)&writes != 0 {
		own.writes = []ir.Use{use}
		if a.races(use) {
			own.racing = use
		}
	}
	for _, written := range append([]*buffer{own}, all...) {
		if len(written.writes) == 0 {
			continue
		}
		for _, other := range all {
			if found := a.obstacleBetween(written, other); found != nil {
				return found
			}
		}
	}
	return nil
}

func (a *analysis) obstacleBetween(written, other *buffer) *obstacle {
	switch {
	case other.readOnly != nil:
		return &obstacle{write: written.writes[len(written.writes)-1], readOnly: other.readOnly}
	case written.racing.Op != nil && len(other.reads) > 0:
		return &obstacle{write: written.racing}
	case written == other:
		return nil
	case len(other.reads) < len(written.writes):
		for _, read := range other.reads {
			if found := a.firstConflict([]ir.Use{read}, a.writesAround(read, written)); found != nil {
				return found
			}
		}
		return nil
	}
	for _, write := range written.writes {
		if found := a.firstConflict(a.readsAround(write, other), []ir.Use{write}); found != nil {
			return found
		}
	}
	return nil
}

func (a *analysis) firstConflict(reads, writes []ir.Use) *obstacle {
	for _, read := range reads {
		for _, write := range writes {
			if found := a.conflict(read, write); found != nil {
				return found
			}
		}
	}
	return nil
}

// loopAround returns the outermost loop that repeats a read while the contents that it wants stay the same, or nil.
func (a *analysis) loopAround(read ir.Use) (loop *ir.Op) {
	for _, definition := range a.definitionsOf(read.Value()) {
		for op := read.Op.Parent(); op != nil && !op.Contains(definition.Block().Parent()); op = op.Parent() {
			// MLIR takes only the loops of scf to repeat, and so spoils a tensor that affine.for reads again.
			repeats := a.repeats(op) || op.Has(ir.Loop) && a.modelOf(op) == nil
			if repeats && (loop == nil || op.Contains(loop)) {
				loop = op
			}
		}
	}
	return loop
}

// conflict returns an obstacle if a write may come between a read and the definition of the contents that it wants.
func (a *analysis) conflict(read, write ir.Use) *obstacle {
	definitions := a.definitionsOf(read.Value())
	if !slices.ContainsFunc(definitions, func(v *ir.Value) bool { return a.mayFollow(write, v) }) {
		return nil
	}
	loop := a.loopAround(read)
	if loop != nil && !loop.Contains(write.Op) {
		loop = nil
	}
	repeats := loop != nil || a.inCycle(read.Op, write.Op, definitions)
	comesFirst := read == write || a.happensBefore(read.Op, write.Op) || exclude(read.Op, write.Op) ||
		a.goesElementByElement(read, write)
	if comesFirst && !repeats || a.touchOtherParts(read, write) {
		return nil
	}
	if !comesFirst {
		loop = nil
	}
	return &obstacle{write: write, read: read, loop: loop}
}

// mayFollow reports whether a write may come after a value has got its contents.
func (a *analysis) mayFollow(write ir.Use, definition *ir.Value) bool {
	if definition.IsArg() {
		return a.dominates(definition.Block(), write.Op)
	}
	if op := definition.Def(); op != write.Op {
		return !a.happensBefore(write.Op, op) && !op.Contains(write.Op)
	}
	written := a.aliasesOf(write)
	return len(written) != 1 || written[0].value != definition
}

// goesElementByElement reports whether one op reads each element of a buffer just before it overwrites that element.
func (a *analysis) goesElementByElement(read, write ir.Use) bool {
	if read.Op != write.Op || a.modelOf(read.Op) == nil || !isElementwise(read, write) {
		return false
	}
	keepsPlaces := func(step alias) bool {
		return step.whole && (step.use.Value().Type() == step.value.Type() || step.value.Def().Is("tensor.cast"))
	}
	comesFrom := func(later, earlier *ir.Value) bool {
		found, _ := a.back(later, walk{func(v *ir.Value) bool { return v == earlier }, keepsPlaces})
		return len(found) > 0
	}
	return comesFrom(read.Value(), write.Value()) || comesFrom(write.Value(), read.Value())
}

// touchOtherParts knows the round trip in which a slice is taken out of a tensor, changed, and put back in its place.
func (a *analysis) touchOtherParts(read, write ir.Use) bool {
	const source, destination = 0, 1
	if insertsPart(read.Op) {
		if read.Index == destination && a.isPartOf(write.Value(), read.Op) {
			return true
		}
	}
	return insertsPart(write.Op) && write.Index == destination && read.Value() == write.Op.Operand(source) &&
		a.isPartOf(read.Value(), write.Op)
}

// isPartOf reports whether a tensor surely lies in just that part of an insertion's destination which it overwrites.
func (a *analysis) isPartOf(v *ir.Value, insertion *ir.Op) bool {
	_, ends := a.back(v, walk{until: func(v *ir.Value) bool { return isTarget(v, insertion) }})
	return len(ends) == 0
}

// races reports whether the turns of a parallel loop would all make a write into memory from outside that loop.
func (a *analysis) races(write ir.Use) bool {
	loop := a.parallelLoopOf(write.Op.Block())
	if loop == nil || !a.Bool("check-parallel-regions") {
		return false
	}
	found, ends := a.back(write.Value(), walk{until: a.isFreshlyWritten})
	return slices.ContainsFunc(append(found, ends...), func(v *ir.Value) bool {
		return a.parallelLoopOf(v.Block()) != loop
	})
}

func (a *analysis) parallelLoopOf(block *ir.Block) *ir.Op {
	op := block.Parent()
	for op != nil && (!op.Is(forall) || !a.repeats(op)) {
		op = op.Parent()
	}
	return op
}
