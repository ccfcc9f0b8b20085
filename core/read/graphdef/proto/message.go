package proto

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
)

// Message is a protocol buffer. Its fields go by their names, and a nil message reads as an empty one.
type Message struct {
	schema *schema
	// single has an entry for each field that is set and not repeated, the latest last.
	single, repeated []entry
	// at is its offset in the file, and text the file if that is one.
	at   int64
	text *string
}

// entry is one value of a field, or several numbers that are packed as on the wire.
type entry struct {
	*field
	bits    uint64
	bytes   string
	stored  *io.SectionReader // in place of bytes
	message *Message
}

// New returns an empty message of a type, such as "NodeDef".
func New(name string) *Message { return &Message{schema: schemas()[name]} }

type failure struct{ error }

// Try runs f, and returns the fault at which it gave up.
func Try[T any](f func() T) (result T, err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			err = caught.error
		default:
			panic(caught)
		}
	}()
	return f(), nil
}

// Fail ends a [Try] with an error.
func Fail(err error) { panic(failure{err}) }

// Failf ends a [Try] with a fault at the place of m in its file.
func (m *Message) Failf(format string, arguments ...any) {
	failAt(m.text, m.at, "", fmt.Sprintf(format, arguments...))
}

func failAt(text *string, at int64, within, message string) {
	if text == nil {
		Fail(&read.Fault{Offset: at, Within: within, Message: message})
	}
	before := (*text)[:at]
	line, column := strings.Count(before, "\n")+1, len(before)-strings.LastIndexByte(before, '\n')
	Fail(&ir.Error{Pos: ir.Pos{Line: int32(line), Col: int32(column)}, Message: message})
}

func (m *Message) get(name string) entry {
	if m != nil {
		for _, e := range m.single {
			if e.name == name {
				return e
			}
		}
	}
	return entry{}
}

func (m *Message) all(name string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for i := 0; m != nil && i < len(m.repeated); i++ {
			if m.repeated[i].name == name && !yield(m.repeated[i]) {
				return
			}
		}
	}
}

func (e entry) section() *io.SectionReader {
	if e.stored != nil {
		return e.stored
	}
	return read.Section(e.bytes)
}

func (e entry) load() string {
	if e.stored == nil {
		return e.bytes
	}
	var bytes strings.Builder
	bytes.Grow(int(e.stored.Size()))
	if _, err := io.CopyN(&bytes, io.NewSectionReader(e.stored, 0, e.stored.Size()), e.stored.Size()); err != nil {
		Fail(err)
	}
	return bytes.String()
}

// Which returns the name of the field that was set last, which of a oneof is the one that counts, or "".
func (m *Message) Which() string {
	if m == nil || len(m.single) == 0 {
		return ""
	}
	return m.single[len(m.single)-1].name
}

// Has reports whether a field that is not repeated is set.
func (m *Message) Has(name string) bool { return m.get(name).field != nil }

// Int returns an integer or an enum, or the bits of a float.
func (m *Message) Int(name string) int64 { return int64(m.get(name).bits) }

// Bool returns a flag.
func (m *Message) Bool(name string) bool { return m.Int(name) != 0 }

// Text returns a string.
func (m *Message) Text(name string) string { return m.get(name).load() }

// Message returns a field that holds one message, or nil.
func (m *Message) Message(name string) *Message { return m.get(name).message }

// Texts returns a repeated string.
func (m *Message) Texts(name string) (texts []string) {
	for e := range m.all(name) {
		texts = append(texts, e.load())
	}
	return texts
}

// Messages returns a repeated message.
func (m *Message) Messages(name string) (messages []*Message) {
	for e := range m.all(name) {
		messages = append(messages, e.message)
	}
	return messages
}

// Map returns the entries of a map with string keys, in the order of the keys. Of two with one key the later counts.
func (m *Message) Map(name string) []*Message {
	entries := m.Messages(name)
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b *Message) int { return strings.Compare(a.Text("key"), b.Text("key")) })
	return slices.CompactFunc(entries, func(a, b *Message) bool { return a.Text("key") == b.Text("key") })
}

// Bytes returns a string, or the packed form of repeated numbers, without reading it.
func (m *Message) Bytes(name string) *io.SectionReader {
	pieces := slices.Collect(m.all(name))
	switch len(pieces) {
	case 0:
		return m.get(name).section()
	case 1:
		return pieces[0].section()
	}
	return entry{bytes: strings.Join(ir.Map(pieces, entry.load), "")}.section()
}

// Ints yields repeated numbers, as [Message.Int] gives them.
func (m *Message) Ints(name string) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for e := range m.all(name) {
			for rest := []byte(e.load()); len(rest) > 0; {
				bits, size := consumeNumber(e.kind.wireType(), rest)
				if size < 0 {
					m.Failf("the last number of %s is cut off", name)
				}
				if !yield(int64(bits)) {
					return
				}
				rest = rest[size:]
			}
		}
	}
}

func consumeNumber(t protowire.Type, bytes []byte) (bits uint64, size int) {
	switch t {
	case protowire.Fixed32Type:
		half, size := protowire.ConsumeFixed32(bytes)
		return uint64(half), size
	case protowire.Fixed64Type:
		return protowire.ConsumeFixed64(bytes)
	}
	return protowire.ConsumeVarint(bytes)
}

func appendNumber(out []byte, t protowire.Type, bits uint64) []byte {
	switch t {
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(out, uint32(bits))
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(out, bits)
	}
	return protowire.AppendVarint(out, bits)
}

func (m *Message) put(e entry) {
	if e.repeated {
		m.repeated = append(m.repeated, e)
		return
	}
	m.single = append(slices.DeleteFunc(m.single, func(other entry) bool { return other.field == e.field }), e)
}

// enter returns the message into which the next value of a field is read. One that comes twice is merged.
func (m *Message) enter(f *field, at int64) *Message {
	inner := m.Message(f.name)
	if inner == nil {
		inner = &Message{schema: f.of, at: at, text: m.text}
	}
	m.put(entry{field: f, message: inner})
	return inner
}

// AddInt sets a number, given as [Message.Int] gives it, or appends it to a repeated field. It returns m.
func (m *Message) AddInt(name string, value int64) *Message {
	f := m.schema.named(name)
	if f.repeated {
		m.put(entry{field: f, bytes: string(appendNumber(nil, f.kind.wireType(), uint64(value)))})
	} else {
		m.put(entry{field: f, bits: uint64(value)})
	}
	return m
}

// AddText is AddInt for a string.
func (m *Message) AddText(name, text string) *Message {
	m.put(entry{field: m.schema.named(name), bytes: text})
	return m
}

// AddMessage is AddInt for a message.
func (m *Message) AddMessage(name string, inner *Message) *Message {
	m.put(entry{field: m.schema.named(name), message: inner})
	return m
}

// Inner returns the message in a field, which it makes if there is none, or appends one to a repeated field.
func (m *Message) Inner(name string) *Message { return m.enter(m.schema.named(name), 0) }
