//go:build js

// App is the page's program and, in its Web Worker, the engine's. They are one file so that what they share, from Go's
// runtime on, is downloaded and compiled once.
package main

import "syscall/js"

func main() {
	if host := js.Global().Get("passlensHost"); host.Truthy() {
		startPage(host)
	} else {
		startEngine()
	}
	select {}
}

var uint8Array = js.Global().Get("Uint8Array")

func array(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}
