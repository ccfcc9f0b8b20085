package proto

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	maxDepth = 256
	// maxValues bounds the memory of a file's structure. It is enough for the most ops that a program may have.
	maxValues = 30_000_000
	// heldBytes is the longest string that is copied out of the file.
	heldBytes   = 16 << 10
	windowBytes = 64 << 10
)

// decoder reads a file from its start to its end, through a window.
type decoder struct {
	file     *io.SectionReader
	window   []byte
	windowAt int64
	at       int64
	values   int
	// path has the messages that are being read, each with the field that it is at.
	path []step
}

type step struct {
	message *Message
	field   *field
}

// Decode reads a message of a type from its binary form.
func Decode(name string, file *io.SectionReader) *Message {
	d, m := &decoder{file: file}, New(name)
	d.message(m, file.Size())
	return m
}

func (d *decoder) failf(at int64, format string, arguments ...any) {
	const shown = 6
	var within []string
	for i, s := range d.path[:min(len(d.path), shown)] {
		if s.field == nil {
			continue
		}
		place := s.field.name
		if s.field.repeated && s.field.kind == messageKind {
			index := len(s.message.Messages(place))
			if i+1 < len(d.path) {
				index-- // it has been entered
			}
			place = fmt.Sprint(place, " ", index)
		}
		within = append(within, place)
	}
	failAt(nil, at, strings.Join(within, ", "), fmt.Sprintf(format, arguments...))
}

// peek returns the next bytes, which must be in the file and fit the window.
func (d *decoder) peek(size int64) []byte {
	if d.at+size > d.windowAt+int64(len(d.window)) {
		length := int(min(windowBytes, d.file.Size()-d.at))
		d.window, d.windowAt = slices.Grow(d.window[:0], length)[:length], d.at
		if n, err := d.file.ReadAt(d.window, d.at); n < length {
			d.failf(d.at, "the file cannot be read: %v", err)
		}
	}
	return d.window[d.at-d.windowAt:][:size]
}

func (d *decoder) number(t protowire.Type, end int64) uint64 {
	bits, size := consumeNumber(t, d.peek(min(binary.MaxVarintLen64, end-d.at)))
	if size < 0 && d.file.Size()-d.at < binary.MaxVarintLen64 {
		d.failf(d.at, "the file is cut off inside a number")
	}
	if size < 0 {
		d.failf(d.at, "a number is corrupt")
	}
	d.at += int64(size)
	return bits
}

// length reads that of a string or a message.
func (d *decoder) length(end int64) int64 {
	start := d.at
	size := d.number(protowire.VarintType, end)
	switch left := uint64(end - d.at); {
	case size > left && len(d.path) == 1:
		d.failf(start, "the file is cut off or corrupt: it promises %d bytes here, and has only %d more", size, left)
	case size > left:
		d.failf(start, "a field claims %d bytes, but its message has only %d more", size, left)
	}
	return int64(size)
}

func (d *decoder) message(m *Message, end int64) {
	if len(d.path) == maxDepth {
		d.failf(d.at, "messages are nested more than %d deep, which is the limit", maxDepth)
	}
	depth := len(d.path)
	d.path = append(d.path, step{message: m})
	for d.at < end {
		start := d.at
		d.path[depth].field = nil
		number, t := protowire.DecodeTag(d.number(protowire.VarintType, end))
		isGroup := t == protowire.StartGroupType || t == protowire.EndGroupType
		if number < 1 || isGroup || t > protowire.Fixed32Type {
			d.failf(start, "no field of a %s starts like this", m.schema.name)
		}
		f := m.schema.numbered(number)
		d.path[depth].field = f
		if f != nil && t != f.kind.wireType() && (t != protowire.BytesType || !f.repeated) {
			d.failf(start, "this field of a %s holds the wrong kind of value", m.schema.name)
		}
		d.values++
		if d.values > maxValues {
			d.failf(start, "the file has more than %d fields, which is the limit", maxValues)
		}
		d.value(m, f, t, end)
	}
	d.path = d.path[:depth]
}

// value reads that of a field, which is nil if a newer TensorFlow has added it.
func (d *decoder) value(m *Message, f *field, t protowire.Type, end int64) {
	if t != protowire.BytesType {
		if bits := d.number(t, end); f != nil {
			m.AddInt(f.name, int64(bits))
		}
		return
	}
	size := d.length(end)
	next := d.at + size
	switch {
	case f == nil || f.kind == skippedKind:
	case f.kind == messageKind:
		d.message(m.enter(f, d.at), next)
	case size > heldBytes:
		m.put(entry{field: f, stored: io.NewSectionReader(d.file, d.at, size)})
	default:
		m.put(entry{field: f, bytes: string(d.peek(size))})
	}
	d.at = next
}

// entries returns those of all fields, in the order of their numbers.
func (m *Message) entries() []entry {
	all := slices.Concat(m.single, m.repeated)
	slices.SortStableFunc(all, func(a, b entry) int { return int(a.number - b.number) })
	return all
}

// Encode returns the binary form.
func (m *Message) Encode() []byte { return m.appendBinary(nil) }

func (m *Message) appendBinary(out []byte) []byte {
	for _, e := range m.entries() {
		t := e.kind.wireType()
		switch {
		case e.kind == messageKind:
			out = protowire.AppendTag(out, e.number, t)
			start := len(out)
			out = e.message.appendBinary(out)
			out = slices.Insert(out, start, protowire.AppendVarint(nil, uint64(len(out)-start))...)
		case e.kind == bytesKind || e.repeated:
			out = protowire.AppendString(protowire.AppendTag(out, e.number, protowire.BytesType), e.load())
		default:
			out = appendNumber(protowire.AppendTag(out, e.number, t), t, e.bits)
		}
	}
	return out
}
