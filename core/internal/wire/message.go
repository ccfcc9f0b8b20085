// Package wire reads and writes protocol buffers without their schemas.
package wire

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is a protocol buffer as a list of fields in the order of the wire. It keeps fields that it does not know.
type Message []Field

// Field is one entry of a message.
type Field struct {
	Number protowire.Number
	Kind   protowire.Type
	Value  uint64 // of a varint
	Bytes  string // of anything else
}

// Parse splits bytes into fields.
func Parse(text string) (m Message, ok bool) {
	for rest := []byte(text); len(rest) > 0; {
		number, kind, size := protowire.ConsumeField(rest)
		if size < 0 {
			return nil, false
		}
		field, payload := Field{Number: number, Kind: kind}, rest[protowire.SizeTag(number):size]
		switch kind {
		case protowire.VarintType:
			field.Value, _ = protowire.ConsumeVarint(payload)
		case protowire.BytesType:
			payload, _ = protowire.ConsumeBytes(payload)
			fallthrough
		default:
			field.Bytes = string(payload)
		}
		m, rest = append(m, field), rest[size:]
	}
	return m, true
}

// Encode returns the bytes.
func (m Message) Encode() string {
	var out []byte
	for _, field := range m {
		switch out = protowire.AppendTag(out, field.Number, field.Kind); field.Kind {
		case protowire.VarintType:
			out = protowire.AppendVarint(out, field.Value)
		case protowire.BytesType:
			out = protowire.AppendString(out, field.Bytes)
		default:
			out = append(out, field.Bytes...)
		}
	}
	return string(out)
}

// Ints returns the number of a varint, or those that are packed in the field.
func (f Field) Ints() (values []int64) {
	if f.Kind == protowire.VarintType {
		return []int64{int64(f.Value)}
	}
	for rest := []byte(f.Bytes); len(rest) > 0; {
		value, size := protowire.ConsumeVarint(rest)
		if size < 0 {
			break
		}
		values, rest = append(values, int64(value)), rest[size:]
	}
	return values
}

// Ints returns the values of a repeated field, packed or not.
func (m Message) Ints(number protowire.Number) (values []int64) {
	for _, field := range m {
		if field.Number == number {
			values = append(values, field.Ints()...)
		}
	}
	return values
}

// Int returns a number, an enum or a bool; one that is absent is 0.
func (m Message) Int(number protowire.Number) int64 {
	if values := m.Ints(number); len(values) > 0 {
		return values[len(values)-1]
	}
	return 0
}

// Text returns the bytes of a string field.
func (m Message) Text(number protowire.Number) (text string) {
	for _, field := range m {
		if field.Number == number {
			text = field.Bytes
		}
	}
	return text
}

// Message returns a field that holds one message, which is empty if the field is absent.
func (m Message) Message(number protowire.Number) Message {
	inner, _ := Parse(m.Text(number))
	return inner
}

// Messages returns the values of a field that holds messages.
func (m Message) Messages(number protowire.Number) (messages []Message) {
	for _, field := range m {
		if field.Number == number {
			inner, _ := Parse(field.Bytes)
			messages = append(messages, inner)
		}
	}
	return messages
}

// with replaces a field, and keeps the fields in the order of their numbers as protobuf writes them.
func (m Message) with(number protowire.Number, fields ...Field) Message {
	m = slices.DeleteFunc(slices.Clone(m), func(field Field) bool { return field.Number == number })
	at := slices.IndexFunc(m, func(field Field) bool { return field.Number > number })
	if at < 0 {
		at = len(m)
	}
	return slices.Insert(m, at, fields...)
}

// WithInt sets a number; 0 is written as nothing.
func (m Message) WithInt(number protowire.Number, value int64) Message {
	if value == 0 {
		return m.with(number)
	}
	return m.with(number, Field{Number: number, Kind: protowire.VarintType, Value: uint64(value)})
}

// WithBool sets a flag.
func (m Message) WithBool(number protowire.Number, value bool) Message {
	if value {
		return m.WithInt(number, 1)
	}
	return m.with(number)
}

// WithInts sets a packed field.
func (m Message) WithInts(number protowire.Number, values ...int64) Message {
	if len(values) == 0 {
		return m.with(number)
	}
	var packed []byte
	for _, value := range values {
		packed = protowire.AppendVarint(packed, uint64(value))
	}
	return m.with(number, Field{Number: number, Kind: protowire.BytesType, Bytes: string(packed)})
}

// WithMessages sets a field that holds one message or several.
func (m Message) WithMessages(number protowire.Number, messages ...Message) Message {
	fields := make([]Field, len(messages))
	for i, inner := range messages {
		fields[i] = Field{Number: number, Kind: protowire.BytesType, Bytes: inner.Encode()}
	}
	return m.with(number, fields...)
}
