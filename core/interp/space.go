package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Space is all the memory of a run. A pointer is a plain number: that of its allocation, and below it an offset. So it
// can be stored and computed with, and one that strays from its allocation reaches no other.
type Space struct {
	// all has the allocations by their numbers. One that has ended gives way to a marker.
	all   []*Memory
	stack []*Memory
	// room is the bytes that may yet be taken.
	room, budget int64
	// user is the op that has last asked for the space.
	user ir.ID
}

const (
	offsetBits = 36
	// An element of the memory budget is worth bytesPerElement, and each allocation costs some more.
	bytesPerElement    = 4
	bytesPerAllocation = 128
)

// Life says how long memory lasts, and who may change it.
type Life uint8

// Stack memory ends when the function that took it returns. Static and ReadOnly memory never ends.
const (
	Heap Life = iota
	Stack
	Static
	ReadOnly
)

var endedMarkers = [...]*Memory{Heap: {life: Heap, ended: true}, Stack: {life: Stack, ended: true}}

// NewSpace returns an empty one, with a budget of elements.
func NewSpace(maxElements int64) *Space {
	return &Space{all: []*Memory{nil}, room: maxElements * bytesPerElement, budget: maxElements}
}

// SpaceOf returns the memory of the run in which a call takes place.
func SpaceOf(c *opspec.Call) *Space {
	space := c.Machine.(*site).thread.Space
	space.user = c.Op.ID()
	return space
}

// Allocate returns new memory, of which nothing is written yet.
func (s *Space) Allocate(life Life, bytes int64) (*Memory, error) {
	if bytes < 0 {
		return nil, fmt.Errorf("asks for %d bytes", bytes)
	}
	if bytes > s.room-bytesPerAllocation || len(s.all) >= 1<<(63-offsetBits) {
		return nil, tensor.Unsupported(fmt.Sprintf("takes memory beyond the budget of %d elements", s.budget))
	}
	s.room -= bytes + bytesPerAllocation
	m := &Memory{Origin: s.user, space: s, number: len(s.all), life: life}
	m.bytes, m.written = make([]byte, bytes), make([]byte, bytes)
	s.all = append(s.all, m)
	if life == Stack {
		s.stack = append(s.stack, m)
	}
	return m, nil
}

// NewBuffer returns new memory for elements in row-major order, of which nothing is written yet.
func (s *Space) NewBuffer(life Life, elem *ir.Type, shape []int64) (*Buffer, error) {
	element, err := ElementFor(elem)
	if err != nil {
		return nil, err
	}
	if err := tensor.Fits(shape, s.budget); err != nil {
		return nil, err
	}
	m, err := s.Allocate(life, ir.Product(shape)*element.Size)
	if err != nil {
		return nil, err
	}
	m.whole = &Buffer{Memory: m, Element: element, Sizes: shape, Strides: ir.RowMajor(shape)}
	return m.whole, nil
}

// BufferOf returns new memory that starts as a copy of a tensor.
func (s *Space) BufferOf(life Life, contents *tensor.Tensor) (*Buffer, error) {
	b, err := s.NewBuffer(Static, contents.Elem, contents.Shape)
	if err != nil {
		return nil, err
	}
	err = b.Fill(contents)
	b.Memory.life = life
	if life == Stack {
		s.stack = append(s.stack, b.Memory)
	}
	return b, err
}

// At returns the allocation that a pointer belongs to, and how far into it that points. The offset may be out of bounds,
// and the memory may have ended: an access finds out.
func (s *Space) At(pointer uint64) (*Memory, int64, error) {
	number := (pointer + 1<<(offsetBits-1)) >> offsetBits
	switch {
	case pointer == 0:
		return nil, 0, errors.New("uses a null pointer")
	case number == 0 || number >= uint64(len(s.all)):
		return nil, 0, fmt.Errorf("uses the address %#x, which is in no allocation", pointer)
	}
	return s.all[number], int64(pointer - number<<offsetBits), nil
}

// Alive returns the allocations that have not ended, in their order.
func (s *Space) Alive() []*Memory {
	return slices.DeleteFunc(slices.Clone(s.all[1:]), (*Memory).Ended)
}

// Mark returns the height of the stack.
func (s *Space) Mark() int { return len(s.stack) }

// Unwind ends the stack memory that was taken since a mark.
func (s *Space) Unwind(mark int) {
	for last := len(s.stack) - 1; last >= max(mark, 0); last-- {
		s.end(s.stack[last])
		s.stack = s.stack[:last]
	}
}

func (s *Space) end(m *Memory) {
	s.room += int64(len(m.bytes)) + bytesPerAllocation
	m.bytes, m.written, m.ended = nil, nil, true
	s.all[m.number] = endedMarkers[m.life]
}
