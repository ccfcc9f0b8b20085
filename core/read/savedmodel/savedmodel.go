// Package savedmodel reads the SavedModels of TensorFlow.
package savedmodel

import (
	"errors"

	"github.com/passlens/passlens/core/read"
)

// Open reads a SavedModel.
func Open(read.File, []read.File) (*read.Model, error) {
	return nil, errors.New("a SavedModel cannot be read yet")
}
