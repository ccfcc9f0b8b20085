package tflite

import (
	"iter"
	"math"

	"github.com/passlens/passlens/core/ir"
)

const offsetBytes = 4

// table is one of a flatbuffer. Its fields are found by their slots, and the zero table has none.
type table struct {
	source *source
	at     int64
	// slots has the offset of each field from the table's start, or 0 for one that is left out.
	slots span
}

// follow returns the place to which the offset at another leads.
func (s *source) follow(from int64) int64 { return s.span(from, from+s.int(from, u32), offsetBytes).at }

// tableFrom returns the table to which the offset at a place leads.
func (s *source) tableFrom(from int64) table {
	const headerBytes = 4 // the sizes of the list of slots and of the table
	at := s.follow(from)
	header := s.span(at, at-s.int(at, i32), headerBytes)
	size := s.int(header.at, u16)
	if size < headerBytes || size%2 != 0 {
		s.failf(at, "a table is expected here; the file is corrupt")
	}
	return table{s, at, s.span(at, header.at+headerBytes, size-headerBytes)}
}

func (t table) exists() bool { return t.source != nil }

func (t table) failf(format string, arguments ...any) { t.source.failf(t.at, format, arguments...) }

// field returns where a field lies, or 0 if it is left out.
func (t table) field(slot int) int64 {
	if 2*int64(slot) >= t.slots.size {
		return 0
	}
	if offset := t.source.int(t.slots.at+2*int64(slot), u16); offset != 0 {
		return t.at + offset
	}
	return 0
}

func (t table) intOr(slot int, n number, missing int64) int64 {
	if at := t.field(slot); at != 0 {
		return t.source.int(at, n)
	}
	return missing
}

func (t table) int(slot int, n number) int64 { return t.intOr(slot, n, 0) }

func (t table) flag(slot int) bool { return t.int(slot, u8) != 0 }

func (t table) table(slot int) table {
	if at := t.field(slot); at != 0 {
		return t.source.tableFrom(at)
	}
	return table{}
}

// vector returns the bytes of a vector's elements.
func (t table) vector(slot int, elementBytes int64) span {
	from := t.field(slot)
	if from == 0 {
		return span{}
	}
	at := t.source.follow(from)
	return t.source.span(at, at+offsetBytes, t.source.int(at, u32)*elementBytes)
}

func (t table) string(slot int) string {
	if text := t.vector(slot, 1); text.size > 0 {
		return string(t.source.bytes(text))
	}
	return ""
}

func (t table) ints(slot int, n number) []int64 {
	if elements := t.vector(slot, n.bytes); elements.size > 0 {
		return t.source.ints(elements, n)
	}
	return nil
}

func (t table) floats(slot int) []float64 { return ir.Map(t.ints(slot, u32), float32Of) }

func float32Of(bits int64) float64 { return float64(math.Float32frombits(uint32(bits))) }

// tables is a vector of them.
type tables struct {
	source  *source
	offsets span
	// what one of them is called in an error
	what string
}

func (t table) tables(slot int, what string) tables {
	return tables{t.source, t.vector(slot, offsetBytes), what}
}

func (v tables) len() int { return int(v.offsets.size / offsetBytes) }

// check returns an index that some table holds, which must be that of one of these.
func (v tables) check(holder table, index int64) int {
	if index < 0 || index >= int64(v.len()) {
		holder.failf("there is no %s %d; their number is %d", v.what, index, v.len())
	}
	return int(index)
}

func (v tables) get(index int) table {
	return v.source.tableFrom(v.offsets.at + int64(index)*offsetBytes)
}

// all gives each table, and meanwhile names it in errors.
func (v tables) all() iter.Seq2[int, table] {
	return func(yield func(int, table) bool) {
		for i := range v.len() {
			leave := v.source.enter(v.what, i)
			goesOn := yield(i, v.get(i))
			leave()
			if !goesOn {
				return
			}
		}
	}
}
