package savedmodel

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// checkpoint has the values of a model's variables: an index, and shards with their bytes.
type checkpoint struct {
	prefix  string
	records map[string]record
	shards  int64
	files   map[string]read.File
	// values has those that have been read, and room counts down the bytes of the shards as they are.
	values map[string]*ir.Attr
	room   int64
}

// openCheckpoint returns that of the model in a folder, or nil if it is not among the files.
func openCheckpoint(folder string, files []read.File) *checkpoint {
	// Files that the user picks one by one lose their folders.
	for _, prefix := range []string{path.Join(folder, "variables/variables"), path.Join(folder, "variables")} {
		c := &checkpoint{prefix: prefix, files: map[string]read.File{}, values: map[string]*ir.Attr{}}
		for _, file := range files {
			if strings.HasPrefix(file.Name, prefix+".") {
				c.files[file.Name] = file
				c.room += file.Bytes().Size()
			}
		}
		if index, found := c.files[c.indexName()]; found {
			c.readIndex(index)
			return c
		}
	}
	return nil
}

func (c *checkpoint) indexName() string { return c.prefix + ".index" }

func (c *checkpoint) readIndex(file read.File) {
	held, err := file.Held()
	if err != nil {
		proto.Fail(err)
	}
	c.records = readTable(file.Name, held.Text)
	c.shards = inRecord(c, "", "BundleHeaderProto", func(header *proto.Message) int64 {
		if header.Int("endianness") != 0 {
			header.Failf("the checkpoint is big-endian, which Passlens does not read")
		}
		return header.Int("num_shards")
	})
}

// inRecord hands the message of a key to a function, and places a fault in it at its block of the index.
func inRecord[T any](c *checkpoint, key, kind string, use func(*proto.Message) T) T {
	found := c.records[key]
	result, err := proto.Try(func() T { return use(proto.Decode(kind, read.Section(found.value))) })
	if fault := (*read.Fault)(nil); errors.As(err, &fault) && errors.Unwrap(err) == nil {
		within := fmt.Sprintf("the entry %q", key)
		failIn(c.indexName(), &read.Fault{Offset: found.at, Within: within, Message: fault.Message})
	}
	if err != nil {
		proto.Fail(err)
	}
	return result
}

func (c *checkpoint) has(key string) bool { return c != nil && key != "" && c.records[key].value != "" }

// value returns the tensor of a key that the checkpoint has.
func (c *checkpoint) value(key string) *ir.Attr {
	if c.values[key] == nil {
		c.values[key] = inRecord(c, key, "BundleEntryProto", func(entry *proto.Message) *ir.Attr {
			if len(entry.Messages("slices")) > 0 {
				return c.assemble(key, entry)
			}
			return c.whole(key, entry)
		})
	}
	return c.values[key]
}

func (c *checkpoint) whole(key string, entry *proto.Message) *ir.Attr {
	t := graphdef.TensorType(entry, "shape")
	name := fmt.Sprintf("%s.data-%05d-of-%05d", c.prefix, entry.Int("shard_id"), c.shards)
	shard, found := c.files[name]
	if !found {
		proto.Fail(fmt.Errorf("the file %s is missing, which has the variable %q", name, key))
	}
	offset, size, end := entry.Int("offset"), entry.Int("size"), shard.Bytes().Size()
	failf := func(at int64, format string, arguments ...any) {
		within := fmt.Sprintf("the variable %q", key)
		failIn(name, &read.Fault{Offset: at, Within: within, Message: fmt.Sprintf(format, arguments...)})
	}
	if offset < 0 || size < 0 || size > end-offset {
		failf(end, "the file is cut off: it should have %d bytes from byte %d on", size, offset)
	}
	if size > c.room {
		entry.Failf("it shares its bytes with other entries")
	}
	c.room -= size
	stored := io.NewSectionReader(shard.Bytes(), offset, size)
	if t.Elem() == tf.String {
		const checksumBytes = 4
		content := make([]byte, size)
		if _, err := io.ReadFull(stored, content); err != nil {
			failf(offset, "%v", err)
		}
		return ir.DenseStrings(t, graphdef.Strings(entry, content, t.NumElements(), checksumBytes)...)
	}
	if t.Elem().Kind() == ir.DialectKind {
		entry.Failf("Passlens does not read a variable of type %s", t)
	}
	sum := crc32.New(castagnoli)
	if _, err := io.CopyBuffer(sum, stored, make([]byte, min(size+1, 1<<20))); err != nil {
		failf(offset, "%v", err)
	}
	if masked(sum.Sum32()) != uint32(entry.Int("crc32c")) {
		failf(offset, "its bytes are corrupt: they do not match their checksum")
	}
	return graphdef.Dense(entry, t, stored)
}
