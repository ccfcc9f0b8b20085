package interp

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Buffer is a strided view of memory: the value of a memref. It is never changed, but its memory is.
type Buffer struct {
	Memory  *Memory
	Element *Element
	// Base is the byte of the memory from which elements are counted.
	Base int64
	// Element [i, j] is number Offset + i×Strides[0] + j×Strides[1].
	Offset         int64
	Sizes, Strides []int64
}

// Type returns a memref of the buffer's sizes and elements.
func (b *Buffer) Type() *ir.Type { return ir.MemRef(b.Element.Type, b.Sizes, nil, nil) }

// View returns another view of the same memory.
func (b *Buffer) View(offset int64, sizes, strides []int64) *Buffer {
	return &Buffer{b.Memory, b.Element, b.Base, offset, sizes, strides}
}

// Free ends the memory of this view and of all others.
func (b *Buffer) Free() error { return b.Memory.Free() }

// Position returns the byte of the memory at which an element starts.
func (b *Buffer) Position(indexes []int64) (int64, error) {
	if len(indexes) != len(b.Sizes) {
		return 0, errRank
	}
	at := b.Offset
	for axis, index := range indexes {
		if uint64(index) >= uint64(b.Sizes[axis]) {
			return 0, b.outOfBounds(axis, index)
		}
		at += index * b.Strides[axis]
	}
	return b.Base + at*b.Element.Size, nil
}

// PositionOf is Position for the values of operands.
func (b *Buffer) PositionOf(indexes []Value) (int64, error) {
	if len(indexes) != len(b.Sizes) {
		return 0, errRank
	}
	at, strides := b.Offset, b.Strides[:len(indexes)]
	for axis, size := range b.Sizes {
		index := indexes[axis].Bits
		if index >= uint64(size) {
			return 0, b.outOfBounds(axis, int64(index))
		}
		at += int64(index) * strides[axis]
	}
	return b.Base + at*b.Element.Size, nil
}

var errRank = errors.New("gets a buffer of another rank than its type says")

func (b *Buffer) outOfBounds(axis int, index int64) error {
	fault := fmt.Errorf("is out of bounds: index %d in dimension %d, of size %d", index, axis, b.Sizes[axis])
	return Because(fault, tensor.IndexError{Index: index, Size: b.Sizes[axis]})
}

// Load returns the element at an index for each dimension.
func (b *Buffer) Load(junk JunkSource, indexes []int64) (Value, error) {
	at, err := b.Position(indexes)
	if err != nil {
		return Value{}, err
	}
	return b.Memory.Load(junk, at, b.Element)
}

// Store changes the element at an index for each dimension.
func (b *Buffer) Store(indexes []int64, value Value) error {
	at, err := b.Position(indexes)
	if err != nil {
		return err
	}
	return b.Memory.Store(at, b.Element, value)
}

// Positions yields the number of each element in row-major order, and the byte at which it starts.
func (b *Buffer) Positions() iter.Seq2[int64, int64] {
	return func(yield func(int64, int64) bool) {
		indexes, at := make([]int64, len(b.Sizes)), b.Offset
		for i := range ir.Product(b.Sizes) {
			if !yield(i, b.Base+at*b.Element.Size) {
				return
			}
			for axis := len(indexes) - 1; axis >= 0; axis-- {
				indexes[axis]++
				at += b.Strides[axis]
				if indexes[axis] < b.Sizes[axis] {
					break
				}
				at -= indexes[axis] * b.Strides[axis]
				indexes[axis] = 0
			}
		}
	}
}

// numbers returns a view of a buffer of vectors in which their dimensions are the last ones.
func (b *Buffer) numbers() *Buffer {
	e := b.Element
	if e.lane == nil {
		return b
	}
	padded := slices.Clone(e.Type.Shape())
	if len(padded) > 0 {
		padded[len(padded)-1] = e.rowSize / e.lane.Size
	}
	lanes := e.Size / e.lane.Size
	strides := ir.Map(b.Strides, func(stride int64) int64 { return stride * lanes })
	sizes := slices.Concat(b.Sizes, e.Type.Shape())
	return &Buffer{b.Memory, e.lane, b.Base, b.Offset * lanes, sizes, append(strides, ir.RowMajor(padded)...)}
}

// Contents returns a copy of what the view shows.
func (b *Buffer) Contents(junk JunkSource) (*tensor.Tensor, error) {
	b = b.numbers()
	if err := tensor.Fits(b.Sizes, DefaultMaxElements); err != nil {
		return nil, err
	}
	copied := tensor.Zeros(b.Element.Type, b.Sizes...)
	for i, at := range b.Positions() {
		value, err := b.Memory.Load(junk, at, b.Element)
		if err != nil {
			return nil, err
		}
		SetElement(copied, i, value)
	}
	return copied, nil
}

// Unwritten marks the numbers of Contents that were never written. It is nil if all were.
func (b *Buffer) Unwritten() (marks []bool) {
	b = b.numbers()
	for i, at := range b.Positions() {
		if b.Memory.holds(at, b.Element.Size) && !b.Memory.isWritten(at, b.Element) {
			if marks == nil {
				marks = make([]bool, ir.Product(b.Sizes))
			}
			marks[i] = true
		}
	}
	return marks
}

// Fill stores a tensor of the view's shape in it.
func (b *Buffer) Fill(from *tensor.Tensor) error {
	b = b.numbers()
	if !slices.Equal(from.Shape, b.Sizes) {
		return fmt.Errorf("has a shape mismatch: %v against %v", from.Shape, b.Sizes)
	}
	for i, at := range b.Positions() {
		if err := b.Memory.Store(at, b.Element, ElementOf(from, i)); err != nil {
			return err
		}
	}
	return nil
}

// Copy takes the elements of a view of the same sizes. Those that were never written there count as never written here.
func (b *Buffer) Copy(from *Buffer) error {
	if !slices.Equal(from.Sizes, b.Sizes) {
		return fmt.Errorf("has a shape mismatch: %v against %v", from.Sizes, b.Sizes)
	}
	if err := tensor.Fits(b.Sizes, DefaultMaxElements); err != nil {
		return err
	}
	sources := make([]int64, ir.Product(b.Sizes))
	for i, at := range from.Positions() {
		sources[i] = at
	}
	for i, at := range b.Positions() {
		if err := b.Memory.Copy(at, from.Memory, sources[i], b.Element.Size); err != nil {
			return err
		}
	}
	return nil
}
