package graphdef

import (
	"encoding/hex"
	"io"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// maxPadding is the most bytes that the tensors of a file may gain by repeating their last element.
const maxPadding = 64 << 20

// A tensor that has no dense form keeps its message, as text in hex digits.
const mangledOpening, mangledPrefix, mangledClosing = `#tf_type<tensor_proto : "0x`, "tftensor$", `">`

// tensor converts a TensorProto.
func (g *Graph) tensor(m *proto.Message) *ir.Attr {
	t := TensorType(m, "tensor_shape")
	switch content := m.Bytes("tensor_content"); {
	case t.Elem() == tf.String:
		return g.stringTensor(m, t)
	case t.Elem().Kind() == ir.DialectKind:
		digits := strings.ToUpper(hex.EncodeToString([]byte(mangledPrefix + m.PrintShort())))
		return ir.Opaque(mangledOpening+digits+mangledClosing, t)
	case content.Size() > 0:
		return Dense(m, t, content)
	}
	return g.listedTensor(m, t)
}

// Dense returns the numbers of a static type that lie in a file. It blames a message if they are too few or too many.
func Dense(at *proto.Message, t *ir.Type, raw *io.SectionReader) *ir.Attr {
	if want := t.NumElements() * int64(t.Elem().ByteWidth()); raw.Size() != want {
		at.Failf("a %s takes %d bytes, but this one has %d", t, want, raw.Size())
	}
	value, err := ir.DenseStored(t, raw)
	if err != nil {
		at.Failf("%v", err)
	}
	return value
}

// listedTensor converts one whose elements are listed. The last of them stands for those that are left out.
func (g *Graph) listedTensor(m *proto.Message, t *ir.Type) *ir.Attr {
	elem, field := t.Elem(), dataTypes[m.Int("dtype")].values
	width := int64(elem.ByteWidth())
	size := t.NumElements() * width
	isRawOnTheWire := elem.Part().IsFloat() && field != "half_val"
	var raw []byte
	switch {
	case isRawOnTheWire && m.Bytes(field).Size() == size:
		return Dense(m, t, m.Bytes(field))
	case field == "float8_val":
		raw = []byte(m.Text(field))
	default:
		for bits := range m.Ints(field) {
			raw = ir.AppendElement(raw, elem.Part(), uint64(bits))
		}
	}
	switch have := int64(len(raw)); {
	case have > size || have%width != 0:
		m.Failf("a %s cannot have the %d numbers that are listed", t, have/int64(elem.Part().ByteWidth()))
	case have == 0:
		return ir.DenseRaw(t, string(make([]byte, width)))
	case have == size || string(raw[width:]) == string(raw[:have-width]):
		return ir.DenseRaw(t, string(raw))
	}
	missing := size - int64(len(raw))
	g.pad(m, missing)
	return ir.DenseRaw(t, string(raw)+strings.Repeat(string(raw[int64(len(raw))-width:]), int(missing/width)))
}

func (g *Graph) pad(m *proto.Message, bytes int64) {
	if bytes > maxPadding-g.padding {
		m.Failf("tensors repeat their last element for more than %d MiB, which is the limit", maxPadding>>20)
	}
	g.padding += bytes
}

func (g *Graph) stringTensor(m *proto.Message, t *ir.Type) *ir.Attr {
	const bytesPerString = 64
	values, count := m.Texts("string_val"), t.NumElements()
	if content := m.Text("tensor_content"); content != "" {
		values = Strings(m, []byte(content), count, 0)
	}
	switch missing := count - int64(len(values)); {
	case missing < 0:
		m.Failf("a %s cannot have the %d strings that are listed", t, len(values))
	case len(values) == 0:
		values = []string{""}
	case len(values) > 1:
		last := values[len(values)-1]
		g.pad(m, min(missing, maxPadding)*int64(bytesPerString+len(last)))
		for range missing {
			values = append(values, last)
		}
	}
	return ir.DenseStrings(t, values...)
}

// Strings splits bytes that hold the lengths of so many strings, then a gap, and then the strings.
func Strings(at *proto.Message, content []byte, count int64, gap uint64) []string {
	var lengths []uint64
	for range count {
		length, size := protowire.ConsumeVarint(content)
		if size < 0 {
			at.Failf("a tensor lacks the lengths of its %d strings", count)
		}
		lengths, content = append(lengths, length), content[size:]
	}
	take := func(length uint64) string {
		if length > uint64(len(content)) {
			at.Failf("a string claims %d bytes, but its tensor has only %d more", length, len(content))
		}
		taken := content[:length]
		content = content[length:]
		return string(taken)
	}
	take(gap)
	return ir.Map(lengths, take)
}
