package main

import "syscall/js"

// file returns one that the peer has left, or nil.
func file(name string) []byte {
	array := js.Global().Get("files").Get(name)
	if array.IsUndefined() {
		return nil
	}
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}
