// Package graphdef reads and writes the GraphDefs of TensorFlow.
package graphdef

import (
	"errors"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
)

// Open reads a GraphDef.
func Open(read.File, []read.File) (*read.Model, error) {
	return nil, errors.New("a GraphDef cannot be read yet")
}

// Export returns a program as a GraphDef, in binary or as text. It may change the program.
func Export(*ir.Program, bool) ([]byte, error) {
	return nil, errors.New("a GraphDef cannot be written yet")
}
