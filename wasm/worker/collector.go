//go:build js

package worker

import (
	"runtime"
	"runtime/debug"
)

// paceCollector sets the pace anew after each collection. Those run on the one thread that does the work, so a small
// heap may grow fourfold between them. A large one may grow only by half, since WebAssembly never gives memory back.
func paceCollector(struct{}) {
	const room, ceiling = 160 << 20, 2400 << 20
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	alive := int64(max(stats.HeapAlloc, 1))
	percent := min(max(100*room/alive, 50), 300)
	// What the heap has taken already is free to use, and near the end of the address space nothing else is.
	percent = max(percent, min(80*(int64(stats.HeapSys)-alive)/alive, 300))
	percent = min(percent, max(100*(ceiling-alive)/alive, 15))
	debug.SetGCPercent(int(percent))
	runtime.AddCleanup(new(*int), paceCollector, struct{}{})
}
