//go:build js

// App is the page's program and, in its Web Worker, the lean engine's. They are one file so that what they share, from
// Go's runtime on, is downloaded and compiled once.
package main

import (
	"syscall/js"

	"github.com/passlens/passlens/wasm/worker"
)

func main() {
	if host := js.Global().Get("passlensHost"); host.Truthy() {
		startPage(host)
	} else {
		worker.Start()
	}
	select {}
}
