package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// winners returns the shape of the pooled images, and for each of its elements the index of the one of x that it is.
func (m *Math) winners(x *Tensor, sweeps []Sweep) (shape, indexes []int64) {
	w := m.windowsOf(x.Shape, sweeps)
	shape = w.outputShape(w.channels)
	m.Reserve(shape...)
	indexes = slices.Repeat([]int64{-1}, int(ir.Product(shape)))
	values := elements[float64](m.Cast(x, ir.F64))
	w.each(0, w.count(), func(window, _, pixel int64) {
		for channel := range w.channels {
			best := &indexes[window*w.channels+channel]
			at := pixel*w.channels + channel
			if *best < 0 || values[at] > values[*best] {
				*best = at
			}
		}
	})
	return shape, indexes
}

// MaxPool returns the largest element of each window.
func (m *Math) MaxPool(x *Tensor, sweeps []Sweep) *Tensor {
	shape, indexes := m.winners(x, sweeps)
	result := m.Zeros(x.Elem, shape...)
	for i, index := range indexes {
		result.CopySpan(int64(i), x, index, 1)
	}
	return result
}

// MaxPoolGradient returns the gradient of MaxPool by x, given that by its result.
func (m *Math) MaxPoolGradient(x, gradient *Tensor, sweeps []Sweep) *Tensor {
	shape, indexes := m.winners(x, sweeps)
	sums := m.scratch(x.Shape...)
	for i, g := range NeedShape(NeedFloats(gradient), shape...).Floats() {
		sums[indexes[i]] += g
	}
	return m.Rounded(x.Elem, x.Shape, sums)
}

// eachShare visits each pair of an input and an output element, with the weight of the one in the average that is
// the other.
func (w windows) eachShare(visit func(input, output int64, weight float64)) {
	covered := make([]float64, w.positions)
	w.each(0, w.positions, func(window, _, _ int64) { covered[window]++ })
	w.each(0, w.count(), func(window, _, pixel int64) {
		weight := 1 / covered[window%w.positions]
		for channel := range w.channels {
			visit(pixel*w.channels+channel, window*w.channels+channel, weight)
		}
	})
}

// AveragePool returns the mean of each window, without its padding.
func (m *Math) AveragePool(x *Tensor, sweeps []Sweep) *Tensor {
	w := m.windowsOf(x.Shape, sweeps)
	shape := w.outputShape(w.channels)
	values, sums := NeedFloats(x).Floats(), m.scratch(shape...)
	w.eachShare(func(input, output int64, weight float64) { sums[output] += weight * values[input] })
	return m.Rounded(x.Elem, shape, sums)
}

// AveragePoolGradient returns the gradient of AveragePool by an input of some shape, given that by its result.
func (m *Math) AveragePoolGradient(shape []int64, gradient *Tensor, sweeps []Sweep) *Tensor {
	sums := m.scratch(shape...)
	w := m.windowsOf(shape, sweeps)
	values := NeedShape(NeedFloats(gradient), w.outputShape(w.channels)...).Floats()
	w.eachShare(func(input, output int64, weight float64) { sums[input] += weight * values[output] })
	return m.Rounded(gradient.Elem, shape, sums)
}
