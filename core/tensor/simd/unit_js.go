package simd

import (
	"sync"
	"syscall/js"
	"unsafe"

	"github.com/passlens/passlens/core/tensor/simd/code"
)

// shared is where the module finds its arguments. A stack may move during a call through JavaScript; this does not.
var shared code.Arguments

var findUnit = sync.OnceValue(instantiate)

// instantiate compiles the kernels, on the memory that the program's loader has left in the global passlensMemory. It
// returns nil if there is none, or the browser refuses.
func instantiate() *unit {
	defer func() { _ = recover() }() // That is how syscall/js reports an exception.
	module := code.Wasm()
	bytes := js.Global().Get("Uint8Array").New(len(module))
	js.CopyBytesToJS(bytes, module)
	imports := map[string]any{code.MemoryModule: map[string]any{code.MemoryName: js.Global().Get("passlensMemory")}}
	api := js.Global().Get("WebAssembly")
	exports := api.Get("Instance").New(api.Get("Module").New(bytes), imports).Get("exports")

	var kernels [code.Kernels]js.Value
	for k := range code.Kernels {
		kernels[k] = exports.Get(k.Export()).Call("bind", nil, uintptr(unsafe.Pointer(&shared)))
	}
	run := func(kernel code.Kernel, arguments code.Arguments) bool {
		shared = arguments
		kernels[kernel].Invoke()
		hasNaN := hasMetNaN(&shared)
		shared = code.Arguments{}
		return hasNaN
	}
	return &unit{lanes: code.WasmLanes, leastWork: 256, run: run}
}
