//go:build lean

package read

import (
	"io"

	"github.com/passlens/passlens/core/lean"
)

func xzReader(io.Reader) (io.Reader, error) { return nil, lean.Lack() }

func zstdReader(io.Reader) (io.Reader, error) { return nil, lean.Lack() }

func zstdInZip(io.Reader) io.ReadCloser { return io.NopCloser(lacking{}) }

type lacking struct{}

func (lacking) Read([]byte) (int, error) { return 0, lean.Lack() }

func blockCodec() (pack func(block, to []byte) []byte, unpack func(block, to []byte) ([]byte, error), err error) {
	return nil, nil, lean.Lack()
}
