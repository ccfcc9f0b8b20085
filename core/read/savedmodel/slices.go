package savedmodel

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/graphdef/proto"
	"github.com/passlens/passlens/core/tensor"
)

// extent is the part of one dimension that a slice has. With a length of -1 it is all of it.
type extent struct{ start, length int64 }

// sliceKey returns the key of a slice of a variable, in an encoding that keeps numbers and strings in order.
func sliceKey(name string, extents []extent) string {
	key := []byte("\x00" + strings.NewReplacer("\x00", "\x00\xff", "\xff", "\xff\x00").Replace(name) + "\x00\x01")
	key = append(key, 1, byte(len(extents)))
	for _, e := range extents {
		key = appendOrdered(appendOrdered(key, e.start), e.length)
	}
	return string(key)
}

// appendOrdered writes a number in as many bytes as it has leading ones. The bits of a negative one are flipped.
func appendOrdered(key []byte, number int64) []byte {
	size := min(8, bits.Len64(uint64(max(number, ^number)))/7+1)
	encoded := uint64(number) ^ (1<<size-1)<<(7*size)
	for i := size - 1; i >= 0; i-- {
		key = append(key, byte(encoded>>(8*i)))
	}
	return key
}

// keyOfPart returns the key for a name and what a RestoreV2 says of its slice, such as "4 6 0,2:-" or "".
func keyOfPart(name, spec string) string {
	if spec == "" {
		return name
	}
	var extents []extent
	for part := range strings.SplitSeq(spec[strings.LastIndexByte(spec, ' ')+1:], ":") {
		e := extent{0, -1}
		if start, length, isPartial := strings.Cut(part, ","); isPartial {
			// A wrong number gives a key that is not there.
			e.start, _ = strconv.ParseInt(start, 10, 64)
			e.length, _ = strconv.ParseInt(length, 10, 64)
		}
		extents = append(extents, e)
	}
	return sliceKey(name, extents)
}

// assemble puts a variable together that was saved in slices. Unlike others, it is held in memory.
func (c *checkpoint) assemble(key string, entry *proto.Message) *ir.Attr {
	t := graphdef.TensorType(entry, "shape")
	if !tensor.Holds(t.Elem()) || t.NumElements() > c.room {
		entry.Failf("the shards cannot hold the slices of a %s", t)
	}
	whole, missing := tensor.Zeros(t.Elem(), t.Shape()...), t.NumElements()
	for _, slice := range entry.Messages("slices") {
		extents := ir.Map(slice.Messages("extent"), func(m *proto.Message) extent {
			if !m.Has("length") {
				return extent{0, -1}
			}
			return extent{m.Int("start"), m.Int("length")}
		})
		partKey := sliceKey(key, extents)
		if !c.has(partKey) || len(extents) != t.Rank() {
			entry.Failf("one of its slices is missing")
		}
		part := inRecord(c, partKey, "BundleEntryProto", func(m *proto.Message) *ir.Attr { return c.whole(key, m) })
		box := tensor.Box{Sizes: part.Type().Shape(), Strides: slices.Repeat([]int64{1}, t.Rank())}
		fits := part.Type().Elem() == t.Elem() && len(box.Sizes) == t.Rank()
		for axis, e := range extents {
			fits = fits && e.start >= 0 && e.start <= t.Dim(axis)-box.Sizes[axis]
			box.Offsets = append(box.Offsets, e.start)
		}
		if !fits {
			entry.Failf("a slice of type %s does not fit into a %s", part.Type(), t)
		}
		whole.Paste(box, tensor.FromAttr(part))
		missing -= part.Type().NumElements()
	}
	if missing != 0 {
		entry.Failf("its slices do not add up to a %s", t)
	}
	return whole.Attr()
}
