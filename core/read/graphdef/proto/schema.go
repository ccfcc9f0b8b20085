// Package proto reads and writes the protocol buffers of TensorFlow's files, in binary and as text. A table gives their
// fields, so it needs no reflection, and long runs of bytes stay in their file.
//
// Whatever finds a fault in a file calls [Message.Failf], and [Try] turns that into an error that says where.
package proto

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// table has a row for each message, with a cell "name number kind" for each field, and one for each #enum.
//
//go:embed messages.tsv
var table string

type kind uint8

const (
	messageKind kind = iota
	// skippedKind is a message that nobody reads.
	skippedKind
	bytesKind
	boolKind
	intKind
	uintKind
	enumKind
	floatKind
	doubleKind
	fixed32Kind
)

var kinds = map[string]kind{
	"skipped": skippedKind, "bytes": bytesKind, "bool": boolKind, "int": intKind, "uint": uintKind,
	"float": floatKind, "double": doubleKind, "fixed32": fixed32Kind,
}

func (k kind) wireType() protowire.Type {
	switch k {
	case boolKind, intKind, uintKind, enumKind:
		return protowire.VarintType
	case floatKind, fixed32Kind:
		return protowire.Fixed32Type
	case doubleKind:
		return protowire.Fixed64Type
	}
	return protowire.BytesType
}

func (k kind) isNumber() bool { return k >= boolKind }

// field is one of a message, or a case of an enum.
type field struct {
	name     string
	number   protowire.Number
	kind     kind
	repeated bool
	// of is the message or the enum that the field holds.
	of *schema
}

// schema is a message or an enum.
type schema struct {
	name   string
	fields []*field
}

func (s *schema) named(name string) *field {
	return s.find(func(f *field) bool { return f.name == name })
}

func (s *schema) numbered(number protowire.Number) *field {
	return s.find(func(f *field) bool { return f.number == number })
}

func (s *schema) find(test func(*field) bool) *field {
	if at := slices.IndexFunc(s.fields, test); at >= 0 {
		return s.fields[at]
	}
	return nil
}

var schemas = sync.OnceValue(func() map[string]*schema {
	all := map[string]*schema{}
	get := func(name string) *schema {
		if all[name] == nil {
			all[name] = &schema{name: name}
		}
		return all[name]
	}
	for row := range strings.Lines(table) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		s := get(cells[0])
		for _, cell := range cells[1:] {
			s.fields = append(s.fields, parseField(cell, get))
		}
	}
	return all
})

func parseField(cell string, get func(name string) *schema) *field {
	words := strings.Fields(cell)
	number, _ := strconv.Atoi(words[1]) // the table is generated
	f := &field{name: words[0], number: protowire.Number(number)}
	if len(words) == 2 {
		return f
	}
	holds, repeated := strings.CutSuffix(words[2], "...")
	f.kind, f.repeated = kinds[holds], repeated
	if f.kind == messageKind {
		f.of = get(holds)
	}
	if holds[0] == '#' {
		f.kind = enumKind
	}
	return f
}

// Case returns the number of a case of an enum, if it has that case.
func Case(enum, name string) (number int64, found bool) {
	if f := schemas()["#"+enum].named(name); f != nil {
		return int64(f.number), true
	}
	return 0, false
}
