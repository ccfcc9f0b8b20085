//go:build !lean

package read

import (
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/passlens/passlens/core/syntax"
)

func xzReader(file io.Reader) (io.Reader, error) { return xz.NewReader(file) }

// zstdReader, like the codec below, has no concurrency, and so starts nothing that would have to be closed.
func zstdReader(file io.Reader) (io.Reader, error) {
	return zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(syntax.MaxBytes))
}

func zstdInZip(member io.Reader) io.ReadCloser { return zstd.ZipDecompressor()(member) }

// blockCodec returns functions that append a block in zstd, and its text.
func blockCodec() (pack func(block, to []byte) []byte, unpack func(block, to []byte) ([]byte, error), err error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	decoder, decoderErr := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return encoder.EncodeAll, decoder.DecodeAll, errors.Join(err, decoderErr)
}
