package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

// Reduction folds many elements into one.
type Reduction struct {
	Step Binary
	// Start is the result for no elements. For integers, an infinity stands for the end of their range.
	Start float64
}

// The usual reductions.
var (
	Sum      = Reduction{Add, 0}
	Product  = Reduction{Multiply, 1}
	Greatest = Reduction{Maximum, math.Inf(-1)}
	Least    = Reduction{Minimum, math.Inf(1)}
	All      = Reduction{And, 1}
	Any      = Reduction{Or, 0}
)

// Nearest returns a number as a scalar. For an integer type, an infinity stands for the end of its range.
func Nearest(elem *ir.Type, value float64) *Tensor {
	if elem.IsFloat() {
		return Scalar(elem, value)
	}
	return new(Math).CastSaturating(Scalar(ir.F64, value), elem)
}

// accumulator returns a wide tensor that is filled with a scalar.
func (m *Math) accumulator(start *Tensor, shape []int64) *Tensor {
	result := m.Zeros(wideType(start.Elem), shape...)
	if bits := m.Wide(start).bits(0); bits != 0 {
		fill(elements[uint64](result), bits)
	}
	return result
}

func fill[T any](list []T, value T) {
	for i := range list {
		list[i] = value
	}
}

// update sets each element of a view of a wide tensor to f of itself and the matching element of another, which is
// of the same type or f32.
func (v view) update(f Binary, with view) {
	onInts := f.onInts(v.of.Elem)
	v, with = merged(v, with)
	switch {
	case with.of.Elem == ir.F32 && (f.floats == simd.Add || f.floats == simd.Maximum):
		foldFloats(f.floats, v, with)
	case with.of.Elem == ir.F32 && f.Float != nil:
		updateElements(elements[float64](v.of), elements[float32](with.of), v, with, f.Float)
	case with.of.Elem == ir.F64 && f.Float != nil:
		updateElements(elements[float64](v.of), elements[float64](with.of), v, with, f.Float)
	case onInts != nil:
		updateElements(elements[int64](v.of), elements[int64](with.of), v, with, onInts)
	default:
		noKernel(with.of.Elem)
	}
}

// foldFloats is updateElements for the two functions that models spend their time in, without a call for each element.
func foldFloats(op simd.Op, toView, fromView view) {
	to, from := elements[float64](toView.of), elements[float32](fromView.of)
	eachRow(toView, fromView, func(atTo, atFrom, length, stepTo, stepFrom int64) {
		switch {
		case op == simd.Maximum:
			for i := range length {
				to[atTo+i*stepTo] = maximum(to[atTo+i*stepTo], float64(from[atFrom+i*stepFrom]))
			}
		case stepTo == 0:
			sum := to[atTo]
			for i := range length {
				sum += float64(from[atFrom+i*stepFrom])
			}
			to[atTo] = sum
		default:
			for i := range length {
				to[atTo+i*stepTo] += float64(from[atFrom+i*stepFrom])
			}
		}
	})
}

func updateElements[N signed, From element](to []N, from []From, toView, fromView view, f func(a, b N) N) {
	eachRow(toView, fromView, func(atTo, atFrom, length, stepTo, stepFrom int64) {
		for range length {
			to[atTo] = f(to[atTo], N(from[atFrom]))
			atTo += stepTo
			atFrom += stepFrom
		}
	})
}

// Reduce folds x along some axes, and keeps those with size 1.
func (m *Math) Reduce(r Reduction, x *Tensor, axes ...int64) *Tensor {
	return m.narrowed(m.reduceWide(r, x, axes), x.Elem)
}

func (m *Math) reduceWide(r Reduction, x *Tensor, axes []int64) *Tensor {
	shape := slices.Clone(x.Shape)
	for _, axis := range axes {
		shape[Axis(axis, x.Rank())] = 1
	}
	terms := m.f32OrWide(x)
	result := m.accumulator(Nearest(x.Elem, r.Start), shape)
	whole(result).stretched(x.Shape).update(r.Step, whole(terms))
	return result
}

// Mean is Reduce for the average. That of integers is rounded toward zero.
func (m *Math) Mean(x *Tensor, axes ...int64) *Tensor {
	sums := m.reduceWide(Sum, x, axes)
	count := x.Len() / max(1, sums.Len())
	if !x.Elem.IsFloat() {
		count = max(1, count)
	}
	return m.Cast(m.Combine(Divide, sums, Scalar(sums.Elem, count)), x.Elem)
}

// Scan says how running results are formed.
type Scan struct {
	Axis int64
	// Exclusive leaves each element out of its own result, and Reverse runs from the end.
	Exclusive, Reverse bool
}

// Scan returns the running results of a reduction.
func (m *Math) Scan(r Reduction, x *Tensor, how Scan) *Tensor {
	axis := Axis(how.Axis, x.Rank())
	from := whole(m.f32OrWide(x))
	to := whole(m.accumulator(Nearest(x.Elem, r.Start), x.Shape))
	if how.Reverse {
		to, from = to.reversed(axis), from.reversed(axis)
	}
	lag := truth(how.Exclusive)
	for k := lag; k < x.Shape[axis]; k++ {
		layer := to.along(axis, k, 1, 1)
		if k > 0 {
			layer.assign(to.along(axis, k-1, 1, 1))
		}
		layer.update(r.Step, from.along(axis, k-lag, 1, 1))
	}
	return m.narrowed(to.of, x.Elem)
}

// Segments folds the blocks of x into count rows, each into the one that ids names. A negative id drops its block, and
// a row without blocks is finite.
func (m *Math) Segments(r Reduction, x, ids *Tensor, count int64) *Tensor {
	terms := m.f32OrWide(x)
	start := Nearest(x.Elem, r.Start)
	if math.IsInf(r.Start, 1) {
		start = Highest(x.Elem)
	} else if math.IsInf(r.Start, -1) {
		start = Lowest(x.Elem)
	}
	block := x.Shape[ids.Rank():]
	size := ir.Product(block)
	result := m.accumulator(start, InsertDim(block, 0, count))
	for i, id := range Indexes(NeedShape(ids, x.Shape[:ids.Rank()]...)) {
		if id >= 0 {
			row := result.Span(NeedIndex(id, count)*size, size)
			whole(row).update(r.Step, whole(terms.Span(int64(i)*size, size)))
		}
	}
	return m.narrowed(result, x.Elem)
}

// Extent returns the size of the smallest dimension into which these indexes fit.
func Extent(indexes *Tensor) int64 { return slices.Max(append(Indexes(indexes), -1)) + 1 }
