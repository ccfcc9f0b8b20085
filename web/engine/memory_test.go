package engine

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

const fileBytes = 16 << 20

// filler returns hexadecimal digits that no other seed gives.
func filler(seed, length int) string {
	return fmt.Sprintf("%08X", seed) + strings.Repeat("0123456789ABCDEF", length/16)[8:]
}

// moduleOf also has small things that are new in each file, and that must not hold on to its text.
func moduleOf(seed int, op string) string {
	const text = `module {
  "my.op%[1]d"() <{property = 1}> {dict = {key%[1]d = 1}, shared = {key = 1}} : () -> !my.type%[1]d<i32>
  %[2]s
}
`
	return fmt.Sprintf(text, seed, op)
}

func largeConstant(seed, bytes int) string {
	const op = `%%0 = "tf.Const"() {value = dense<"0x%s"> : tensor<%[2]dxi32>} : () -> tensor<%[2]dxi32>`
	return moduleOf(seed, fmt.Sprintf(op, filler(seed, bytes), bytes/8))
}

func longString(seed int) string {
	return moduleOf(seed, `"my.op"() {text = "`+filler(seed, fileBytes)+`"} : () -> ()`)
}

func longType(seed int) string {
	return moduleOf(seed, `%0 = "my.op"() : () -> !my.type<"`+filler(seed, fileBytes)+`">`)
}

func longName(seed int) string {
	return moduleOf(seed, `"my.op`+filler(seed, fileBytes)+`"() : () -> ()`)
}

func largeLog(seed int) string {
	const banner = "// -----// IR Dump After CSE (cse) //----- //\n"
	return banner + largeConstant(seed, fileBytes/2) + banner + largeConstant(seed+100, fileBytes/2)
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // the first only moves pooled buffers aside
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestClosedFilesLeaveTheHeapWhereItWas(t *testing.T) {
	kinds := []func(seed int) string{
		func(seed int) string { return largeConstant(seed, fileBytes) }, longString, longType, longName, largeLog,
	}
	e := &Engine{}
	open := func(text string) {
		must(t, e, protocol.Open, protocol.None{}, project.File{Name: "file", Data: []byte(text)})
		timeline := follow(t, e, project.Entry{Pass: "symbol-dce"})
		same(t, timeline.Steps[1].Fault, nil)
		must(t, e, protocol.Describe, at(1))
		must(t, e, protocol.Draw, protocol.Drawing{At: at(1)})
	}
	open(program)
	before := liveHeap()
	for seed := range 20 {
		open(kinds[seed%len(kinds)](seed))
	}
	if held := liveHeap() - before; held < fileBytes {
		t.Fatalf("an open file holds only %d bytes, so this test measures nothing", held)
	}
	open(program)
	if grown := liveHeap() - before; grown > 1<<20 {
		t.Errorf("the heap has grown by %d bytes", grown)
	}
	runtime.KeepAlive(e)
}
