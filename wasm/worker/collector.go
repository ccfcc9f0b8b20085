//go:build js

package worker

import (
	"runtime"
	"runtime/debug"
)

// collector paces the collections, which run on the one thread that does the work.
type collector struct {
	// expected is the size of what is about to be built, and so will be alive.
	expected  int64
	isReading bool
}

// readingPace holds while gigabytes may pass through one request. What is allocated during a collection counts as
// alive, so at the usual pace each would leave a larger heap than the last.
const readingPace = 50

// whileReading runs a request that has brought files.
func (c *collector) whileReading(call func()) {
	c.isReading = true
	c.pace()
	call()
	c.isReading = false
	c.pace()
}

// keepPacing sets the pace now, and after each collection.
func (c *collector) keepPacing() {
	c.pace()
	runtime.AddCleanup(new(*int), (*collector).keepPacing, c)
}

// pace lets a small heap grow fourfold until the next collection. A large one may grow only by half,
// since WebAssembly never gives memory back.
func (c *collector) pace() {
	const room, ceiling = 160 << 20, 2400 << 20
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	alive := int64(max(stats.HeapAlloc, 1))
	percent := min(max(100*room/alive, 50), 300)
	// Most of what the heap has taken already is free to use, and near the end of the address space nothing else is.
	spare := int64(stats.HeapSys)*2/3 - alive
	percent = max(percent, min(100*spare/alive, 300), 100*c.expected/alive)
	percent = min(percent, max(100*(ceiling-alive)/alive, 15))
	if c.isReading {
		percent = readingPace
	}
	debug.SetGCPercent(int(percent))
}

// expectTreeOf frees the last document, and then puts collections off until a text has been parsed. They would find
// nothing to free, and slow each store of a pointer meanwhile.
func (c *collector) expectTreeOf(textBytes int) {
	const treePerByte, smallText, largestTree = 18, 1 << 20, 1 << 30
	if textBytes > smallText {
		c.expected = min(treePerByte*int64(textBytes), largestTree)
		runtime.GC()
	}
}
