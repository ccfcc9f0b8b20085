package interp

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/passlens/passlens/core/ir"
)

// Memory is one allocation.
type Memory struct {
	// Origin is the op that made it, or 0 if the run's caller did.
	Origin ir.ID

	bytes []byte
	// written has all bits set for each byte that was written.
	written []byte

	space  *Space
	number int
	life   Life
	ended  bool
	// whole is the buffer for which it was made, or nil. Then firstStored tells what it is for, from the byte firstAt on.
	whole       *Buffer
	firstStored *Element
	firstAt     int64
}

// ErrFreed is the error for any use of memory after it was freed.
var ErrFreed = errors.New("uses memory that was freed")

// Address returns the pointer to the first byte.
func (m *Memory) Address() uint64 { return uint64(m.number) << offsetBits }

// Number tells the allocations of a run apart. The first is 1.
func (m *Memory) Number() int { return m.number }

// Whole returns a view of all of the memory: as it was allocated, or else as a row of what was first stored in it. It is
// nil if neither is known.
func (m *Memory) Whole() *Buffer {
	e := m.firstStored
	if m.whole != nil || e == nil {
		return m.whole
	}
	base := m.firstAt % e.Size
	return &Buffer{Memory: m, Element: e, Base: base, Sizes: []int64{(m.Size() - base) / e.Size}, Strides: []int64{1}}
}

// Size counts the bytes.
func (m *Memory) Size() int64 { return int64(len(m.bytes)) }

// Ended reports whether the memory was freed, or was that of a function which has returned.
func (m *Memory) Ended() bool { return m.ended }

// Protect makes Static memory ReadOnly, once it is filled.
func (m *Memory) Protect() { m.life = ReadOnly }

// Free ends memory of the heap.
func (m *Memory) Free() error {
	switch {
	case m.life == Stack:
		return errors.New("frees memory of the stack")
	case m.life != Heap:
		return errors.New("frees the memory of a global")
	case m.ended:
		return errors.New("frees memory a second time")
	}
	m.space.end(m)
	return nil
}

func (m *Memory) holds(at, size int64) bool { return at >= 0 && size >= 0 && size <= m.Size()-at }

// refusal says why some bytes cannot be reached.
func (m *Memory) refusal(at, size int64) error {
	switch {
	case m.ended && m.life == Stack:
		return errors.New("uses memory of the stack after its scope has ended")
	case m.ended:
		return ErrFreed
	case !m.holds(at, size):
		return fmt.Errorf("is out of bounds: it reaches %d bytes at offset %d of an allocation of %d", size, at, m.Size())
	}
	return errors.New("writes to a constant")
}

func (m *Memory) mayWrite(at, size int64) bool { return m.holds(at, size) && m.life != ReadOnly }

func (m *Memory) isWritten(at int64, e *Element) bool { return word(m.written[at:], e.Size) == e.ones }

// Load returns the element that starts at a byte.
func (m *Memory) Load(junk JunkSource, at int64, e *Element) (Value, error) {
	// Most loads are of an f32 that was written.
	if e.Type == ir.F32 && m.holds(at, 4) && binary.LittleEndian.Uint32(m.written[at:]) == math.MaxUint32 {
		number := math.Float32frombits(binary.LittleEndian.Uint32(m.bytes[at:]))
		return Value{Bits: math.Float64bits(float64(number))}, nil
	}
	if e.lane != nil {
		return m.loadVector(junk, at, e)
	}
	if !m.holds(at, e.Size) {
		return Value{}, m.refusal(at, e.Size)
	}
	if !m.isWritten(at, e) {
		return junk.Junk(e.Type), nil
	}
	return e.decode(word(m.bytes[at:], e.Size)), nil
}

// Store changes the element that starts at a byte.
func (m *Memory) Store(at int64, e *Element, value Value) error {
	if e.lane != nil {
		return m.storeVector(at, e, value)
	}
	if !m.mayWrite(at, e.Size) {
		return m.refusal(at, e.Size)
	}
	if m.firstStored == nil {
		m.firstStored, m.firstAt = e, at
	}
	putWord(m.bytes[at:], e.Size, e.encode(value))
	putWord(m.written[at:], e.Size, e.ones)
	return nil
}

// Copy takes bytes from other memory, or the same. Those that were never written there count as never written here.
func (m *Memory) Copy(at int64, from *Memory, fromAt, size int64) error {
	switch {
	case size == 0:
		return nil
	case !from.holds(fromAt, size):
		return from.refusal(fromAt, size)
	case !m.mayWrite(at, size):
		return m.refusal(at, size)
	}
	if m.firstStored == nil {
		m.firstStored, m.firstAt = from.firstStored, at
	}
	copy(m.bytes[at:], from.bytes[fromAt:][:size])
	copy(m.written[at:], from.written[fromAt:][:size])
	return nil
}

// Set gives some bytes one value.
func (m *Memory) Set(at, size int64, value byte) error {
	if size != 0 && !m.mayWrite(at, size) {
		return m.refusal(at, size)
	}
	for i := range size {
		m.bytes[at+i], m.written[at+i] = value, math.MaxUint8
	}
	return nil
}
