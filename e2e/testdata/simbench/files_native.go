//go:build !js

package main

import (
	"os"
	"path/filepath"
)

// file returns one that the peer has left in the folder that the last argument names, or nil.
func file(name string) []byte {
	data, _ := os.ReadFile(filepath.Join(os.Args[len(os.Args)-1], name))
	return data
}
