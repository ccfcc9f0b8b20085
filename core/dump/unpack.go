package dump

import (
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/passlens/passlens/core/syntax"
)

var errTooLarge = fmt.Errorf("it holds more than %d MiB, which is the limit", syntax.MaxBytes>>20)

// Gunzip unpacks a file's bytes if they are gzipped. It refuses a text past the limit without taking memory for it. Of
// a file that is cut off it returns what there is, with io.ErrUnexpectedEOF.
func Gunzip(data string) (string, error) { return gunzip(data, syntax.MaxBytes) }

func gunzip(data string, room int) (string, error) {
	if !strings.HasPrefix(data, "\x1f\x8b") {
		return data, nil
	}
	// The trailer gives the size, unless the file is cut off, joined from several, or huge. Then a first pass counts.
	const bestRatio = 1032
	size := int64(binary.LittleEndian.Uint32(append([]byte(data[max(0, len(data)-4):]), 0, 0)))
	if size > int64(room) || size > bestRatio*int64(len(data)) {
		size = 0
	}
	for {
		reader, err := gzip.NewReader(strings.NewReader(data))
		if err != nil {
			return "", err
		}
		text, err := readUpTo(reader, size)
		if err != nil {
			return text, err
		}
		more, err := io.Copy(io.Discard, io.LimitReader(reader, int64(room)-size+1))
		if size += more; size > int64(room) {
			return "", errTooLarge
		} else if more == 0 {
			return text, err
		}
	}
}

func readUpTo(r io.Reader, size int64) (string, error) {
	var text strings.Builder
	text.Grow(int(size))
	_, err := io.Copy(&text, io.LimitReader(r, size))
	return text.String(), err
}
