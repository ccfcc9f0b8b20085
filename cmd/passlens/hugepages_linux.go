package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
	"unsafe"
)

// askForHugePages spares a run most of its page faults, which take a quarter of its time. Linux mostly gives huge pages
// only on request, and Go makes none. So this asks for a stretch of the heap, untouched, and hands it back to Go.
func askForHugePages(arguments []string) {
	const heapPerByte, smallInput, largestStretch = 64, 64 << 10, 1 << 30
	var input uint64
	if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() {
		input = uint64(info.Size())
	}
	for _, argument := range arguments {
		if info, err := os.Stat(argument); err == nil {
			input += uint64(info.Size())
		}
	}
	var machine syscall.Sysinfo_t
	if input < smallInput || syscall.Sysinfo(&machine) != nil {
		return
	}
	memory := uint64(machine.Totalram) * uint64(machine.Unit) //nolint:unconvert // its type depends on the processor
	defer debug.SetGCPercent(debug.SetGCPercent(-1))          // or the stretch would start a collection that cannot free it
	stretch := make([]byte, min(heapPerByte*input, largestStretch, memory/4))
	_ = syscall.Madvise(stretch, syscall.MADV_HUGEPAGE) // without them the run is only slower
	start, size := uintptr(unsafe.Pointer(&stretch[0])), uintptr(len(stretch))
	runtime.GC()
	if runtime.GOMAXPROCS(0) > 1 {
		go mapAhead(start, size)
	}
}

// mapAhead has an idle core take the page faults of a stretch, a little before the heap grows into it. It ends when
// the heap stops growing.
func mapAhead(start, size uintptr) {
	const populate, piece, lead, patience = 23, 2 << 20, 12 << 20, 100 // MADV_POPULATE_WRITE, which changes no byte
	used := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for mapped, waits := uintptr(0), 0; mapped+piece <= size && waits < patience; {
		metrics.Read(used)
		if uint64(mapped) > used[0].Value.Uint64()+lead {
			waits++
			time.Sleep(time.Millisecond)
			continue
		}
		if _, _, err := syscall.Syscall(syscall.SYS_MADVISE, start+mapped, piece, populate); err != 0 {
			return
		}
		mapped, waits = mapped+piece, 0
	}
}
