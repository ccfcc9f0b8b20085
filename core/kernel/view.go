package kernel

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// view picks elements of a tensor by strides. Slicing, transposing, reversing and broadcasting are all copies of views.
type view struct {
	of      *Tensor
	shape   []int64
	strides []int64
	start   int64
}

func stridesOf(shape []int64) []int64 {
	strides, stride := make([]int64, len(shape)), int64(1)
	for i, size := range slices.Backward(shape) {
		strides[i], stride = stride, stride*size
	}
	return strides
}

func whole(t *Tensor) view { return view{t, t.Shape, stridesOf(t.Shape), 0} }

// along keeps count indexes of one axis, from first on and step apart.
func (v view) along(axis, first, count, step int64) view {
	last := first + (count-1)*step
	if count < 0 || count > 0 && (min(first, last) < 0 || max(first, last) >= v.shape[axis]) {
		fail("takes %d elements from index %d of a dimension of size %d", count, first, v.shape[axis])
	}
	v.shape, v.strides = slices.Clone(v.shape), slices.Clone(v.strides)
	v.start += first * v.strides[axis]
	v.shape[axis], v.strides[axis] = count, v.strides[axis]*step
	return v
}

// box keeps a block of this size at this corner.
func (v view) box(corner, size []int64) view {
	if len(corner) != len(v.shape) || len(size) != len(v.shape) {
		fail("needs %d indexes, one for each dimension, but got %v and %v", len(v.shape), corner, size)
	}
	for axis := range corner {
		v = v.along(int64(axis), corner[axis], size[axis], 1)
	}
	return v
}

func (v view) permuted(order []int64) view {
	pick := func(from []int64) []int64 { return ir.Map(order, func(axis int64) int64 { return from[axis] }) }
	return view{v.of, pick(v.shape), pick(v.strides), v.start}
}

// stretched repeats the view to a shape that it broadcasts to.
func (v view) stretched(shape []int64) view {
	strides, extra := make([]int64, len(shape)), len(shape)-len(v.shape)
	for i, size := range v.shape {
		if extra < 0 || size != 1 && size != shape[extra+i] {
			fail("cannot broadcast shape %v to %v", v.shape, shape)
		}
		if size != 1 {
			strides[extra+i] = v.strides[i]
		}
	}
	return view{v.of, shape, strides, v.start}
}

// eachRow calls visit with the positions, in two views of one shape, at which each innermost row starts.
func eachRow(a, b view, visit func(atA, atB, length, stepA, stepB int64)) {
	last := len(a.shape) - 1
	var descend func(axis int, atA, atB int64)
	descend = func(axis int, atA, atB int64) {
		if axis == last {
			visit(atA, atB, a.shape[last], a.strides[last], b.strides[last])
			return
		}
		for i := range a.shape[axis] {
			descend(axis+1, atA+i*a.strides[axis], atB+i*b.strides[axis])
		}
	}
	if last < 0 {
		visit(a.start, b.start, 1, 1, 1)
	} else if ir.Product(a.shape) > 0 {
		descend(0, a.start, b.start)
	}
}

func copyElements[T any](to, from []T, toView, fromView view) {
	eachRow(toView, fromView, func(atTo, atFrom, length, stepTo, stepFrom int64) {
		for i := range length {
			to[atTo+i*stepTo] = from[atFrom+i*stepFrom]
		}
	})
}

// assign writes the elements of another view of the same shape into v's tensor.
func (v view) assign(from view) {
	needElem(from.of, v.of.Elem)
	if !slices.Equal(v.shape, from.shape) {
		fail("has a shape mismatch: %v against %v", from.shape, v.shape)
	}
	switch {
	case v.of.Floats != nil:
		copyElements(v.of.Floats, from.of.Floats, v, from)
	case v.of.Ints != nil:
		copyElements(v.of.Ints, from.of.Ints, v, from)
	default:
		copyElements(v.of.Strings, from.of.Strings, v, from)
	}
}

// copyOf returns the elements of a view as a tensor.
func (c *Call) copyOf(v view) *Tensor {
	result := c.zeros(v.of.Elem, v.shape...)
	whole(result).assign(v)
	return result
}

func (c *Call) broadcast(t *Tensor, shape []int64) *Tensor {
	if slices.Equal(t.Shape, shape) {
		return t
	}
	return c.copyOf(whole(t).stretched(shape))
}

func (c *Call) transpose(t *Tensor, order ...int64) *Tensor {
	return c.copyOf(whole(t).permuted(order))
}

// span returns count elements of t, from an offset on, as a vector that shares them.
func (t *Tensor) span(offset, count int64) *Tensor {
	part := t.reshaped(count)
	switch {
	case t.Floats != nil:
		part.Floats = t.Floats[offset : offset+count]
	case t.Ints != nil:
		part.Ints = t.Ints[offset : offset+count]
	case t.Strings != nil:
		part.Strings = t.Strings[offset : offset+count]
	}
	return part
}

// copySpan copies count elements from one tensor into t.
func (t *Tensor) copySpan(at int64, from *Tensor, offset, count int64) {
	switch {
	case count == 0:
	case t.Floats != nil:
		copy(t.Floats[at:at+count], from.Floats[offset:offset+count])
	case t.Ints != nil:
		copy(t.Ints[at:at+count], from.Ints[offset:offset+count])
	default:
		copy(t.Strings[at:at+count], from.Strings[offset:offset+count])
	}
}

func broadcastShape(a, b []int64) []int64 {
	shape, ok := ir.BroadcastShapes(a, b)
	if !ok {
		fail("has a shape mismatch: %v and %v do not broadcast", a, b)
	}
	return shape
}

// withDim returns a copy of shape with one dimension changed.
func withDim(shape []int64, axis, size int64) []int64 {
	shape = slices.Clone(shape)
	shape[axis] = size
	return shape
}

func insertDim(shape []int64, axis, size int64) []int64 {
	return slices.Concat(shape[:axis], []int64{size}, shape[axis:])
}

func removeDim(shape []int64, axis int64) []int64 { return slices.Concat(shape[:axis], shape[axis+1:]) }
