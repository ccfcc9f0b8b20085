package savedmodel

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/klauspost/compress/snappy"

	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// The index of a checkpoint is a table of LevelDB's: blocks of keys and values, a block that lists those, and a footer.
const (
	footerBytes  = 48
	tableMagic   = 0xdb4775248b80fb57
	trailerBytes = 5 // after each block: its compression and its checksum
	// maxGrowth bounds what blocks and keys unpack to, in times the size of the file.
	maxGrowth = 64
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// masked returns a checksum as it is stored.
func masked(sum uint32) uint32 { return bits.RotateLeft32(sum, -15) + 0xa282ead8 }

// record is a value of the table, with the offset of its block.
type record struct {
	value string
	at    int64
}

type table struct {
	name  string
	bytes []byte
	room  int64
}

// cursor reads numbers and strings from a part of the table that starts at an offset.
type cursor struct {
	*table
	rest []byte
	at   int64
}

func failIn(file string, fault *read.Fault) { proto.Fail(fmt.Errorf("%s: %w", file, fault)) }

func (c *cursor) failf(format string, arguments ...any) {
	failIn(c.name, &read.Fault{Offset: c.at, Message: fmt.Sprintf(format, arguments...)})
}

func (c *cursor) number() uint64 {
	value, size := binary.Uvarint(c.rest)
	if size <= 0 {
		c.failf("a block has a corrupt number")
	}
	c.rest = c.rest[size:]
	return value
}

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.rest)) {
		c.failf("an entry claims %d bytes, but its block has only %d more", size, len(c.rest))
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

func (c *cursor) spend(bytes int) {
	c.room -= int64(bytes)
	if c.room < 0 {
		c.failf("the index unpacks to more than %d times its size, which is the limit", maxGrowth)
	}
}

// readTable returns the records of a file by their keys.
func readTable(name, text string) map[string]record {
	t := &table{name: name, bytes: []byte(text), room: maxGrowth * int64(len(text))}
	start := max(0, len(text)-footerBytes)
	footer := &cursor{t, t.bytes[start:], int64(start)}
	if len(text) < footerBytes || binary.LittleEndian.Uint64(t.bytes[len(text)-8:]) != tableMagic {
		footer.failf("the file does not end as the index of a checkpoint does, so it may be cut off")
	}
	footer.number() // the offset and the size of a block that TensorFlow leaves empty
	footer.number()
	records := map[string]record{}
	index := footer.block()
	index.entries(func(_ string, handle []byte) {
		block := (&cursor{t, handle, index.at}).block()
		block.entries(func(key string, value []byte) { records[key] = record{string(value), block.at} })
	})
	return records
}

// block reads an offset and a size, and returns the entries of the block there.
func (c *cursor) block() *cursor {
	offset, size, whole := c.number(), c.number(), uint64(len(c.bytes))
	if offset > whole || size > whole || offset+size+trailerBytes > whole {
		c.failf("a block of %d bytes at byte %d lies beyond the end of the file", size, offset)
	}
	stored := c.bytes[offset : offset+size+trailerBytes]
	block := &cursor{c.table, stored[:size], int64(offset)}
	block.spend(len(stored))
	if masked(crc32.Checksum(stored[:size+1], castagnoli)) != binary.LittleEndian.Uint32(stored[size+1:]) {
		block.failf("a block is corrupt: it does not match its checksum")
	}
	if isCompressed := stored[size] != 0; isCompressed {
		block.unpack()
	}
	// It ends with the offsets of its whole keys, and their number.
	const word = 4
	words := int64(len(block.rest) / word)
	if words == 0 || int64(binary.LittleEndian.Uint32(block.rest[len(block.rest)-word:])) >= words {
		block.failf("a block is too short for the keys that it counts")
	}
	restarts := int(binary.LittleEndian.Uint32(block.rest[len(block.rest)-word:]))
	block.rest = block.rest[:len(block.rest)-word*(restarts+1)]
	return block
}

func (c *cursor) unpack() {
	size, err := snappy.DecodedLen(c.rest)
	if err == nil {
		c.spend(size)
		c.rest, err = snappy.Decode(nil, c.rest)
	}
	if err != nil {
		c.failf("a block cannot be unpacked: %v", err)
	}
}

// entries visits those of a block. Each key shares its start with the one before.
func (c *cursor) entries(visit func(key string, value []byte)) {
	for key := ""; len(c.rest) > 0; {
		shared, own, size := c.number(), c.number(), c.number()
		if shared > uint64(len(key)) {
			c.failf("a key shares %d bytes with one of %d", shared, len(key))
		}
		key = key[:shared] + string(c.take(own))
		c.spend(len(key))
		visit(key, c.take(size))
	}
}
