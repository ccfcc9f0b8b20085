package graphdef

import (
	"errors"

	"github.com/passlens/passlens/core/ir"
)

// Export returns a program as a GraphDef, in binary or as text. It may change the program.
func Export(*ir.Program, bool) ([]byte, error) {
	return nil, errors.New("a GraphDef cannot be written yet")
}
