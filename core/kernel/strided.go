package kernel

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/ir"
)

// Slicing is what a tf.StridedSlice takes from a tensor.
type Slicing struct {
	// First, Count and Step have an entry for each dimension of the tensor. Count is dynamic where that is.
	First, Count, Step []int64
	// Shape is that of the result, with the new axes and without the shrunk ones.
	Shape []int64
}

// ResolveSlicing applies the masks among attrs to a slice of a tensor of this shape, which may have dynamic dimensions.
func ResolveSlicing(shape, begin, end, strides []int64, attrs ir.Attrs) (Slicing, error) {
	var s Slicing
	if len(begin) != len(end) || len(begin) != len(strides) {
		return s, errors.New("needs begin, end and strides of one length")
	}
	masked := func(name string, i int) bool { return attrs.Get(name).Int()>>i&1 == 1 }
	take := func(first, count, step int64) {
		s.First, s.Count, s.Step = append(s.First, first), append(s.Count, count), append(s.Step, step)
	}
	takeWhole := func(until int) {
		for axis := len(s.First); axis < until; axis++ {
			take(0, shape[axis], 1)
			s.Shape = append(s.Shape, shape[axis])
		}
	}
	for i, step := range strides {
		switch axis := len(s.First); {
		case masked("ellipsis_mask", i):
			until := len(shape)
			for later := i + 1; later < len(begin); later++ {
				until -= int(truth(!masked("new_axis_mask", later)))
			}
			takeWhole(until)
		case masked("new_axis_mask", i):
			s.Shape = append(s.Shape, 1)
		case axis >= len(shape) || step == 0:
			return s, fmt.Errorf("cannot slice shape %v with strides %v", shape, strides)
		case masked("shrink_axis_mask", i):
			index := begin[i] + shape[axis]*truth(begin[i] < 0)
			if shape[axis] != ir.Dynamic && (index < 0 || index >= shape[axis]) {
				return s, fmt.Errorf("takes index %d of a dimension of size %d", begin[i], shape[axis])
			}
			take(index, 1, 1)
		case shape[axis] == ir.Dynamic:
			take(0, ir.Dynamic, step)
			s.Shape = append(s.Shape, ir.Dynamic)
		default:
			first := sliceBound(begin[i], shape[axis], step, masked("begin_mask", i), step < 0)
			last := sliceBound(end[i], shape[axis], step, masked("end_mask", i), step > 0)
			take(first, max(0, (last-first+step-sign(step))/step), step)
			s.Shape = append(s.Shape, s.Count[axis])
		}
	}
	takeWhole(len(shape))
	return s, nil
}

// sliceBound clamps one end of a slice as Python does. An open end goes as far up, or down, as it can.
func sliceBound(index, size, step int64, open, up bool) int64 {
	low := -truth(step < 0)
	if open {
		return low + size*truth(up)
	}
	return min(max(index+size*truth(index < 0), low), low+size)
}

func init() {
	define(func(c *Call) *Tensor {
		v, shape := c.sliced(c.Inputs[0])
		return c.copyOf(v).reshaped(shape...)
	}, "StridedSlice")
	define(func(c *Call) *Tensor { return c.updateSlice(c.zeros(c.Inputs[4].Elem, c.ints(0)...)) }, "StridedSliceGrad")
	define(func(c *Call) *Tensor { return c.updateSlice(c.Inputs[0].clone()) }, "TensorStridedSliceUpdate")
	defineMany(func(c *Call) []*Tensor { return c.store(0, c.updateSlice(c.load(0).clone())) }, "ResourceStridedSliceAssign")
}

// sliced returns the part of x that operands 1 to 3 pick, and the shape that it has for the user.
func (c *Call) sliced(x *Tensor) (view, []int64) {
	s, err := ResolveSlicing(x.Shape, c.ints(1), c.ints(2), c.ints(3), c.Attrs)
	if err != nil {
		panic(failure{err})
	}
	v := whole(x)
	for axis := range x.rank() {
		v = v.along(axis, s.First[axis], s.Count[axis], s.Step[axis])
	}
	return v, s.Shape
}

func (c *Call) updateSlice(target *Tensor) *Tensor {
	v, shape := c.sliced(target)
	v.assign(whole(c.broadcast(c.Inputs[4], shape).reshaped(v.shape...)))
	return target
}
