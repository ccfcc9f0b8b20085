package main

import (
	"runtime"
	"syscall"
)

// askForHugePages spares a run most of its page faults, which take a quarter of a short one. Linux mostly gives huge
// pages only on request, and Go makes none. So this asks for a stretch of the heap, untouched, and gives it back to Go.
func askForHugePages() {
	const stretch = 160 << 20
	_ = syscall.Madvise(make([]byte, stretch), syscall.MADV_HUGEPAGE) // without them the run is only slower
	runtime.GC()
}
