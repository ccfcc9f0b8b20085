package interp

import (
	"errors"
	"fmt"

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
}

// ErrFreed is the error for any use of memory after its end.
var ErrFreed = errors.New("uses memory that was freed")

// BufferOf returns new memory, in row-major order, that starts as a copy of a tensor.
func BufferOf(contents *tensor.Tensor) *Buffer {
	strides := make([]int64, len(contents.Shape))
	for axis := range strides {
		strides[axis] = ir.Product(contents.Shape[axis+1:])
	}
	return &Buffer{Sizes: contents.Shape, Strides: strides, memory: &allocation{contents.Elem, contents.Clone()}}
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
func (b *Buffer) Load(indexes []int64) (Value, error) {
	at, err := b.position(indexes)
	if err != nil {
		return Value{}, err
	}
	return ElementOf(b.memory.elements, at), nil
}

// Store changes the element at an index for each dimension.
func (b *Buffer) Store(indexes []int64, value Value) error {
	at, err := b.position(indexes)
	if err == nil {
		SetElement(b.memory.elements, at, value)
	}
	return err
}

// Contents returns a copy of what the view shows, or nil if that cannot be read.
func (b *Buffer) Contents() *tensor.Tensor {
	copied := tensor.Zeros(b.memory.elem, b.Sizes...)
	for i := range copied.Len() {
		value, err := b.Load(tensor.Unravel(i, b.Sizes))
		if err != nil {
			return nil
		}
		SetElement(copied, i, value)
	}
	return copied
}
