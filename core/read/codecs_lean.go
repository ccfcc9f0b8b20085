//go:build lean

package read

import (
	"io"

	"github.com/passlens/passlens/core/lean"
)

func xzReader(io.Reader) (io.Reader, error) { return nil, lean.Lack() }

func blockPacker() (func(block, to []byte) []byte, error) { return nil, lean.Lack() }
