// Package tpu reads and writes the protocol buffers that TPU programs carry in string attributes: topologies,
// shardings and compile metadata. [Decode] turns any of them into named fields for display.
package tpu

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is a protocol buffer as a list of fields in the order of the wire. It keeps fields that it does not know.
type Message []wireField

type wireField struct {
	number protowire.Number
	kind   protowire.Type
	value  uint64 // of a varint
	bytes  string // of anything else
}

// ParseMessage splits bytes into fields.
func ParseMessage(text string) (m Message, ok bool) {
	for rest := []byte(text); len(rest) > 0; {
		number, kind, size := protowire.ConsumeField(rest)
		if size < 0 {
			return nil, false
		}
		field, payload := wireField{number: number, kind: kind}, rest[protowire.SizeTag(number):size]
		switch kind {
		case protowire.VarintType:
			field.value, _ = protowire.ConsumeVarint(payload)
		case protowire.BytesType:
			payload, _ = protowire.ConsumeBytes(payload)
			fallthrough
		default:
			field.bytes = string(payload)
		}
		m, rest = append(m, field), rest[size:]
	}
	return m, true
}

// Encode returns the bytes.
func (m Message) Encode() string {
	var out []byte
	for _, field := range m {
		switch out = protowire.AppendTag(out, field.number, field.kind); field.kind {
		case protowire.VarintType:
			out = protowire.AppendVarint(out, field.value)
		case protowire.BytesType:
			out = protowire.AppendString(out, field.bytes)
		default:
			out = append(out, field.bytes...)
		}
	}
	return string(out)
}

func (f wireField) ints() (values []int64) {
	if f.kind == protowire.VarintType {
		return []int64{int64(f.value)}
	}
	for rest := []byte(f.bytes); len(rest) > 0; {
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
		if field.number == number {
			values = append(values, field.ints()...)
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

// Messages returns the values of a field that holds messages.
func (m Message) Messages(number protowire.Number) (messages []Message) {
	for _, field := range m {
		if field.number == number {
			inner, _ := ParseMessage(field.bytes)
			messages = append(messages, inner)
		}
	}
	return messages
}

// with replaces a field, and keeps the fields in the order of their numbers as protobuf writes them.
func (m Message) with(number protowire.Number, fields ...wireField) Message {
	m = slices.DeleteFunc(slices.Clone(m), func(field wireField) bool { return field.number == number })
	at := slices.IndexFunc(m, func(field wireField) bool { return field.number > number })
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
	return m.with(number, wireField{number: number, kind: protowire.VarintType, value: uint64(value)})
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
	return m.with(number, wireField{number: number, kind: protowire.BytesType, bytes: string(packed)})
}

// WithMessages sets a field that holds one message or several.
func (m Message) WithMessages(number protowire.Number, messages ...Message) Message {
	fields := make([]wireField, len(messages))
	for i, inner := range messages {
		fields[i] = wireField{number: number, kind: protowire.BytesType, bytes: inner.Encode()}
	}
	return m.with(number, fields...)
}
