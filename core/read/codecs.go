//go:build !lean

package read

import (
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

func xzReader(file io.Reader) (io.Reader, error) { return xz.NewReader(file) }

// blockPacker returns a function that appends a block in zstd. Without concurrency, nothing has to be closed.
func blockPacker() (func(block, to []byte) []byte, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	return encoder.EncodeAll, err
}
