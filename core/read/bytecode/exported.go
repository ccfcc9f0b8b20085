package bytecode

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/passlens/passlens/core/read"
)

// openExported reads the module in the flatbuffer of jax.export. Its field says how far off its size and bytes lie.
func openExported(bytes *io.SectionReader, field int64) (*read.Model, error) {
	distance, err := wordAt(bytes, field)
	if err != nil {
		return nil, err
	}
	size, err := wordAt(bytes, field+distance)
	if err != nil {
		return nil, err
	}
	start := field + distance + 4
	if size > bytes.Size()-start {
		return nil, &read.Fault{Offset: bytes.Size(), Within: exportedModule, Message: "the file is cut off"}
	}
	model, err := open(io.NewSectionReader(bytes, start, size))
	if fault, isFault := errors.AsType[*read.Fault](err); isFault {
		fault.Offset += start
	}
	return model, err
}

const exportedModule = "the module of a function that JAX exported"

func wordAt(bytes *io.SectionReader, offset int64) (int64, error) {
	var word [4]byte
	if n, _ := bytes.ReadAt(word[:], offset); n < len(word) {
		return 0, &read.Fault{Offset: bytes.Size(), Within: exportedModule, Message: "the file is cut off"}
	}
	return int64(binary.LittleEndian.Uint32(word[:])), nil
}
