package read

import (
	"bytes"
	"errors"
	"io"
)

// packedText holds a long text in compressed blocks, any of which can be read alone.
type packedText struct {
	blocks [][]byte
	unpack func(block, to []byte) ([]byte, error)
	// open is the text of the block that was read last.
	open   []byte
	openAt int
}

const blockBytes = 4 << 20

// pack reads a stream to its end, and follows a byte order mark. It takes the bytes that it keeps from room.
func pack(stream io.Reader, room *int) (*io.SectionReader, error) {
	stream = decoding(stream)
	packBlock, unpackBlock, err := blockCodec()
	if err != nil {
		return nil, err
	}
	text, size := &packedText{unpack: unpackBlock, openAt: -1}, int64(0)
	block := make([]byte, blockBytes)
	var packed []byte
	for {
		n, err := fill(stream, block)
		packed = packBlock(block[:n], packed[:0])
		text.blocks = append(text.blocks, bytes.Clone(packed))
		*room -= len(packed)
		size += int64(n)
		switch {
		case *room < 0:
			return nil, errPackTooLarge
		case size > MaxLogBytes:
			return nil, errLogTooLarge
		case errors.Is(err, io.EOF):
			return io.NewSectionReader(text, 0, size), nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return io.NewSectionReader(text, 0, size), err
		case err != nil:
			return nil, err
		}
	}
}

// fill is io.ReadFull, but tells the end of a stream from a stream that is cut off.
func fill(stream io.Reader, block []byte) (filled int, err error) {
	for filled < len(block) && err == nil {
		var n int
		n, err = stream.Read(block[filled:])
		filled += n
	}
	return filled, err
}

// ReadAt is not safe for concurrent use.
func (t *packedText) ReadAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) {
		at, within := int((offset+int64(n))/blockBytes), int((offset+int64(n))%blockBytes)
		if at >= len(t.blocks) {
			return n, io.EOF
		}
		if at != t.openAt {
			if t.open, err = t.unpack(t.blocks[at], t.open[:0]); err != nil {
				return n, err
			}
			t.openAt = at
		}
		if within >= len(t.open) {
			return n, io.EOF
		}
		n += copy(into[n:], t.open[within:])
	}
	return n, nil
}
