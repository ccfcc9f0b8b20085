package main

import (
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/passlens/passlens/core/read"
)

// collector says whether Go's first collection is being put off.
var collector struct {
	sync.Mutex
	isWaiting bool
}

const soonestCollection, latestCollection = 192 << 20, 1 << 30

// collectRarely suits a run, which builds one large tree and then ends: early collections find nothing to free.
func collectRarely() {
	collector.isWaiting = true
	putOffCollection(soonestCollection)
	runtime.AddCleanup(new(*int), func(percent int) {
		collector.Lock()
		defer collector.Unlock()
		collector.isWaiting = false
		debug.SetGCPercent(percent)
	}, 200)
}

// expectTreeOf puts the first collection off until the texts of some files can have been parsed.
func expectTreeOf(bundle read.Bundle) {
	const treePerByte = 12
	var tree int64
	for _, file := range bundle.Files {
		tree += treePerByte * int64(len(file.Text))
	}
	putOffCollection(int(min(max(tree, soonestCollection), latestCollection)))
}

func putOffCollection(heapBytes int) {
	const bytesPerPercent = (4 << 20) / 100 // Go collects no heap that is smaller than its percentage of 4 MiB
	collector.Lock()
	defer collector.Unlock()
	if collector.isWaiting {
		debug.SetGCPercent(heapBytes / bytesPerPercent)
	}
}
