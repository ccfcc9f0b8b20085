package tensor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Slice returns the block of a size at a corner. A size of -1 reaches to the end.
func (m *Math) Slice(x *Tensor, corner, size []int64) *Tensor {
	size = slices.Clone(size)
	for axis := range size {
		if size[axis] == -1 {
			size[axis] = x.Shape[axis] - corner[axis]
		}
	}
	return m.copyOf(whole(x).box(corner, size))
}

// SliceWithin is Slice, but moves the block until it lies inside x.
func (m *Math) SliceWithin(x *Tensor, corner, size []int64) *Tensor {
	return m.copyOf(whole(x).box(clampCorner(corner, size, x.Shape), size))
}

// UpdateWithin returns x with a block replaced, which is moved until it lies inside.
func (m *Math) UpdateWithin(x, block *Tensor, corner []int64) *Tensor {
	result := x.Clone()
	whole(result).box(clampCorner(corner, block.Shape, x.Shape), block.Shape).assign(whole(block))
	return result
}

func clampCorner(corner, size, shape []int64) []int64 {
	corner = slices.Clone(corner)
	for axis := range corner {
		corner[axis] = max(0, min(corner[axis], shape[axis]-size[axis]))
	}
	return corner
}

// Subscript is what stands in the brackets of a Python slice. Each mask has a bit for each entry.
type Subscript struct {
	Begin, End, Strides []int64
	// OpenBegin and OpenEnd mark the bounds that are left out.
	OpenBegin, OpenEnd int64
	// Ellipsis marks a "...", NewAxis a None, and Shrink a single index.
	Ellipsis, NewAxis, Shrink int64
}

// Slicing is what a Subscript takes from a tensor.
type Slicing struct {
	// First, Count and Step have an entry for each dimension of the tensor. Count is dynamic where that is.
	First, Count, Step []int64
	// Shape is that of the result, with the new axes and without the shrunk ones.
	Shape []int64
}

func (s *Slicing) take(first, count, step int64) {
	s.First = append(s.First, first)
	s.Count = append(s.Count, count)
	s.Step = append(s.Step, step)
}

// takeWhole takes all of those dimensions that have not been sliced yet.
func (s *Slicing) takeWhole(shape []int64) {
	for axis := len(s.First); axis < len(shape); axis++ {
		s.take(0, shape[axis], 1)
		s.Shape = append(s.Shape, shape[axis])
	}
}

func hasBit(mask int64, i int) bool { return mask>>i&1 == 1 }

// Resolve applies the subscript to a shape, which may have dynamic dimensions.
func (sub Subscript) Resolve(shape []int64) (Slicing, error) {
	var s Slicing
	if len(sub.Begin) != len(sub.End) || len(sub.Begin) != len(sub.Strides) {
		return s, errors.New("needs begin, end and strides of one length")
	}
	for i, step := range sub.Strides {
		switch axis := len(s.First); {
		case hasBit(sub.Ellipsis, i):
			s.takeWhole(shape[:max(0, len(shape)-sub.axesAfter(i))])
		case hasBit(sub.NewAxis, i):
			s.Shape = append(s.Shape, 1)
		case axis >= len(shape) || step == 0:
			return s, fmt.Errorf("cannot slice shape %v with strides %v", shape, sub.Strides)
		case hasBit(sub.Shrink, i):
			index := fromEnd(sub.Begin[i], shape[axis])
			if shape[axis] != ir.Dynamic && (index < 0 || index >= shape[axis]) {
				return s, fmt.Errorf("takes index %d of a dimension of size %d", sub.Begin[i], shape[axis])
			}
			s.take(index, 1, 1)
		case shape[axis] == ir.Dynamic:
			s.take(0, ir.Dynamic, step)
			s.Shape = append(s.Shape, ir.Dynamic)
		default:
			first := sliceBound(sub.Begin[i], shape[axis], step, hasBit(sub.OpenBegin, i), step < 0)
			last := sliceBound(sub.End[i], shape[axis], step, hasBit(sub.OpenEnd, i), step > 0)
			count := max(0, -floorDivide(first-last, step))
			s.take(first, count, step)
			s.Shape = append(s.Shape, count)
		}
	}
	s.takeWhole(shape)
	return s, nil
}

// axesAfter counts the dimensions that the entries after one take.
func (sub Subscript) axesAfter(entry int) (count int) {
	for i := entry + 1; i < len(sub.Begin); i++ {
		if !hasBit(sub.NewAxis, i) {
			count++
		}
	}
	return count
}

func fromEnd(index, size int64) int64 {
	if index < 0 {
		return index + size
	}
	return index
}

// sliceBound clamps one end of a slice as Python does. An open end goes as far up, or down, as it can.
func sliceBound(index, size, step int64, open, up bool) int64 {
	low := -truth(step < 0)
	switch {
	case open && up:
		return low + size
	case open:
		return low
	}
	return min(max(fromEnd(index, size), low), low+size)
}

func (s Slicing) of(x *Tensor) view {
	v := whole(x)
	for axis := range x.Rank() {
		v = v.along(axis, s.First[axis], s.Count[axis], s.Step[axis])
	}
	return v
}

// StridedSlice returns x[sub].
func (m *Math) StridedSlice(x *Tensor, sub Subscript) *Tensor {
	s := Must(sub.Resolve(x.Shape))
	return m.copyOf(s.of(x)).WithShape(s.Shape...)
}

// UpdateStrided returns what x is after x[sub] = value.
func (m *Math) UpdateStrided(x *Tensor, sub Subscript, value *Tensor) *Tensor {
	s := Must(sub.Resolve(x.Shape))
	result := x.Clone()
	s.of(result).assign(whole(m.Broadcast(value, s.Shape).WithShape(s.Count...)))
	return result
}
