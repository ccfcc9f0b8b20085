package bufferize

import (
	"math"
	"math/bits"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// A write can spoil a read only between the definition of the contents and that read. This file finds such pairs
// without a look at all of them, so that a long chain of ops on one buffer takes linear time.

// shelf holds the reads of a buffer whose lifetimes lie in one aligned stretch of 2^level times, and in neither half.
type shelf struct {
	buffer       *buffer
	level, index int
}

// lifetimeOf returns the times between which the contents that a read wants must stay.
func (a *analysis) lifetimeOf(read ir.Use) span {
	life := span{math.MaxInt, a.spans[read.Op].end}
	if loop := a.loopAround(read); loop != nil {
		life.end = a.spans[loop].end
	}
	life.end = a.widened(read.Op.Block(), life.end).end
	for _, definition := range a.definitionsOf(read.Value()) {
		life.start = min(life.start, a.widened(definition.Block(), a.timeOf(definition)).start)
	}
	return life
}

func (a *analysis) shelve(b *buffer, read ir.Use) {
	if life := a.lifetimeOf(read); life.start <= life.end {
		level := bits.Len(uint(life.start ^ life.end))
		at := shelf{b, level, life.start >> level}
		a.shelves[at] = append(a.shelves[at], read)
	}
}

// few is as many reads or writes as are quicker to try than to look up.
const few = 8

// readsAround returns the reads of a buffer that a write might spoil, and perhaps others.
func (a *analysis) readsAround(write ir.Use, b *buffer) (reads []ir.Use) {
	if len(b.reads) <= few {
		return b.reads
	}
	for _, read := range b.reads[b.shelved:] {
		a.shelve(b, read)
	}
	b.shelved = len(b.reads)
	during := a.spans[write.Op]
	for level := range bits.Len(uint(a.spans[a.root].end)) + 1 {
		reads = append(reads, a.shelves[shelf{b, level, during.start >> level}]...)
		if during.end>>level != during.start>>level {
			reads = append(reads, a.shelves[shelf{b, level, during.end >> level}]...)
		}
	}
	for inner := range write.Op.Walk() {
		for _, use := range tensorUses(inner) {
			if a.bufferOf(use.Value()) == b && a.needsContents(use) {
				reads = append(reads, use)
			}
		}
	}
	return reads
}

// writesAround returns the writes into a buffer that might spoil a read, and perhaps others.
func (a *analysis) writesAround(read ir.Use, b *buffer) (writes []ir.Use) {
	life := a.lifetimeOf(read)
	if len(b.writes) <= max(few, life.end-life.start) {
		return b.writes
	}
	for time := life.start; time <= life.end; time++ {
		writes = append(writes, a.writesEnding[time]...)
	}
	for op := read.Op.Parent(); a.root.Contains(op); op = op.Parent() {
		writes = append(writes, a.writesEnding[a.spans[op].end]...)
	}
	return slices.DeleteFunc(writes, func(write ir.Use) bool { return a.bufferOf(write.Value()) != b })
}
