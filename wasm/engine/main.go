//go:build js

// Engine is the whole engine, which takes the place of the lean one in wasm/app when a request needs it.
package main

import "github.com/passlens/passlens/wasm/worker"

func main() {
	worker.Start()
	select {}
}
