package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Buffer is a strided view of memory that ops may change.
type Buffer struct {
	// Element [i, j] is number Offset + i×Strides[0] + j×Strides[1] of the allocation.
	Offset         int64
	Sizes, Strides []int64

	memory *allocation
}

type allocation struct {
	elem *ir.Type
	// elements is nil once they are freed.
	elements *tensor.Tensor
	// unwritten marks the elements that were never written. It is nil if all were.
	unwritten []bool
}

// JunkSource gives the value of memory that was never written. An op passes its machine.
type JunkSource interface{ Junk(elem *ir.Type) Value }

type zeroSource struct{}

func (zeroSource) Junk(*ir.Type) Value { return Value{} }

var zeros zeroSource

// ErrFreed is the error for any use of memory after its end.
var ErrFreed = errors.New("uses memory that was freed")

// BufferOf returns new memory, in row-major order, that starts as a copy of a tensor.
func BufferOf(contents *tensor.Tensor) *Buffer {
	strides := make([]int64, len(contents.Shape))
	for axis := range strides {
		strides[axis] = ir.Product(contents.Shape[axis+1:])
	}
	return &Buffer{Sizes: contents.Shape, Strides: strides, memory: &allocation{elem: contents.Elem, elements: contents.Clone()}}
}

// Allocate returns new memory, in row-major order, of which nothing is written yet.
func Allocate(elem *ir.Type, shape []int64, maxElements int64) (*Buffer, error) {
	if !tensor.Holds(elem) {
		return nil, tensor.Unsupported(fmt.Sprintf("has no kernel for elements of type %s", elem))
	}
	if err := tensor.Fits(shape, maxElements); err != nil {
		return nil, err
	}
	b := BufferOf(tensor.Zeros(elem, shape...))
	b.memory.unwritten = slices.Repeat([]bool{true}, int(ir.Product(shape)))
	return b, nil
}

// Type returns that of the buffer's contents.
func (b *Buffer) Type() *ir.Type { return ir.Tensor(b.memory.elem, b.Sizes...) }

// View returns another view of the same memory.
func (b *Buffer) View(offset int64, sizes, strides []int64) *Buffer {
	return &Buffer{offset, sizes, strides, b.memory}
}

// Free ends the memory of this view and of all others.
func (b *Buffer) Free() error {
	if b.memory.elements == nil {
		return errors.New("frees memory a second time")
	}
	b.memory.elements = nil
	return nil
}

func (b *Buffer) position(indexes []int64) (int64, error) {
	if b.memory.elements == nil {
		return 0, ErrFreed
	}
	at := b.Offset
	for axis, index := range indexes {
		if index < 0 || index >= b.Sizes[axis] {
			return 0, tensor.IndexError{Index: index, Size: b.Sizes[axis]}
		}
		at += index * b.Strides[axis]
	}
	if size := b.memory.elements.Len(); at < 0 || at >= size {
		return 0, fmt.Errorf("reaches element %d of an allocation of %d", at, size)
	}
	return at, nil
}

// Load returns the element at an index for each dimension.
func (b *Buffer) Load(junk JunkSource, indexes []int64) (Value, error) {
	at, err := b.position(indexes)
	if err != nil {
		return Value{}, err
	}
	if b.memory.unwritten != nil && b.memory.unwritten[at] {
		return junk.Junk(b.memory.elem), nil
	}
	return ElementOf(b.memory.elements, at), nil
}

// Store changes the element at an index for each dimension.
func (b *Buffer) Store(indexes []int64, value Value) error {
	at, err := b.position(indexes)
	if err != nil {
		return err
	}
	SetElement(b.memory.elements, at, value)
	if b.memory.unwritten != nil {
		b.memory.unwritten[at] = false
	}
	return nil
}

// Contents returns a copy of what the view shows.
func (b *Buffer) Contents(junk JunkSource) (*tensor.Tensor, error) {
	copied := tensor.Zeros(b.memory.elem, b.Sizes...)
	for i := range copied.Len() {
		value, err := b.Load(junk, tensor.Unravel(i, b.Sizes))
		if err != nil {
			return nil, err
		}
		SetElement(copied, i, value)
	}
	return copied, nil
}

// Fill stores a tensor of the view's shape in it.
func (b *Buffer) Fill(from *tensor.Tensor) error {
	if !slices.Equal(from.Shape, b.Sizes) {
		return fmt.Errorf("has a shape mismatch: %v against %v", from.Shape, b.Sizes)
	}
	for i := range from.Len() {
		if err := b.Store(tensor.Unravel(i, b.Sizes), ElementOf(from, i)); err != nil {
			return err
		}
	}
	return nil
}
