package read

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/passlens/passlens/core/syntax"
)

var errTooLarge = fmt.Errorf("it holds more than %d MiB, which is the limit", syntax.MaxBytes>>20)

// Unpack turns a file's bytes into its text: it undoes gzip, xz or zstd, and follows a byte order mark. It refuses a
// text past the limit without taking memory for it.
func Unpack(data string) (string, error) {
	data, err := decompress(data, syntax.MaxBytes)
	if err != nil {
		return "", err
	}
	return decode(data)
}

// decoding is decode for a stream.
func decoding(stream io.Reader) io.Reader {
	return transform.NewReader(stream, unicode.BOMOverride(transform.Nop))
}

func decode(data string) (string, error) {
	if data == "" || data[0] < utf8.RuneSelf {
		return data, nil // no byte order mark starts so
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

const (
	gzipMagic = "\x1f\x8b"
	xzMagic   = "\xfd7zXZ\x00"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

const zipMethodOfZstd = 93

func isCompressed(head string) bool {
	return strings.HasPrefix(head, gzipMagic) || strings.HasPrefix(head, xzMagic) || strings.HasPrefix(head, zstdMagic)
}

// decompressor undoes the compression that the first bytes of a file tell of, if any.
func decompressor(head string, file io.Reader) (io.Reader, error) {
	switch {
	case strings.HasPrefix(head, gzipMagic):
		return gzip.NewReader(file)
	case strings.HasPrefix(head, xzMagic):
		return xzReader(file)
	case strings.HasPrefix(head, zstdMagic):
		return zstdReader(file)
	}
	return file, nil
}

// decompress returns what there is of a file that is cut off, with io.ErrUnexpectedEOF. If the guess at the size is too
// low, the first pass only counts.
func decompress(data string, room int) (string, error) {
	if !isCompressed(data) {
		return data, nil
	}
	size := likelySize(data, int64(room))
	for {
		reader, err := decompressor(data, strings.NewReader(data))
		if err != nil {
			return "", err
		}
		text, err := readUpTo(reader, size)
		if err != nil {
			return text, err
		}
		more, err := io.Copy(io.Discard, io.LimitReader(reader, int64(room)-size+1))
		size += more
		if size > int64(room) {
			return "", errTooLarge
		}
		if more == 0 {
			return text, err
		}
	}
}

func likelySize(data string, room int64) int64 {
	const usualRatio, bestGzipRatio, modest = 200, 1032, 16 << 20
	packed := int64(len(data))
	if !strings.HasPrefix(data, gzipMagic) || packed < 4 {
		return min(usualRatio*packed, modest, room)
	}
	// The trailer gives the size, unless the file is cut off, joined from several, or huge.
	size := int64(binary.LittleEndian.Uint32([]byte(data[packed-4:])))
	if size > min(room, bestGzipRatio*packed) {
		return 0
	}
	return size
}

func readUpTo(r io.Reader, size int64) (string, error) {
	text, count := make([]byte, size), 0
	var err error
	for count < len(text) && err == nil {
		var more int
		more, err = r.Read(text[count:])
		count += more
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	// Nothing writes to the bytes again, and a copy would double the memory that a large file takes.
	return unsafe.String(unsafe.SliceData(text), count), err
}
