// Package tflite reads TensorFlow Lite's files into the tfl dialect.
package tflite

import (
	"errors"

	"github.com/passlens/passlens/core/read"
)

// Open reads a .tflite.
func Open(read.File, []read.File) (*read.Model, error) {
	return nil, errors.New("a .tflite cannot be read yet")
}
