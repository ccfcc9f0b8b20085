// Package bytecode reads MLIR bytecode.
package bytecode

import (
	"errors"

	"github.com/passlens/passlens/core/read"
)

// Open reads MLIR bytecode.
func Open(read.File, []read.File) (*read.Model, error) {
	return nil, errors.New("MLIR bytecode cannot be read yet")
}
