package tensor

// ConvolveToInput is the transpose of Convolve: the gradient by an input of some shape, given that by the output.
func (m *Math) ConvolveToInput(shape []int64, filter, output *Tensor, sweeps []Sweep) *Tensor {
	m.Reserve(shape...)
	v := m.convolution(shape, filter.Shape, sweeps)
	NeedShape(output, v.outputShape(v.features())...)
	return m.narrowed(v.input(m.factors(filter, output)), filter.Elem).WithShape(shape...)
}

// ConvolveToFilter is the gradient of Convolve by a filter of some shape, given that by the output.
func (m *Math) ConvolveToFilter(input *Tensor, shape []int64, output *Tensor, sweeps []Sweep) *Tensor {
	m.Reserve(shape...)
	v := m.convolution(input.Shape, shape, sweeps)
	NeedShape(output, v.outputShape(v.features())...)
	return m.narrowed(v.filter(m.factors(input, output)), input.Elem).WithShape(shape...)
}

// input returns wide sums, with a row for each pixel.
func (v convolution) input(filter, output *Tensor) *Tensor {
	if v.groups > 1 {
		return v.byGroups(filter, output, convolution.input)
	}
	sums := v.Zeros(wideType(filter.Elem), v.images*v.area, v.channels)
	weights := rowMajor(filter, 0, v.width(), v.outputs).transposed()
	products := v.multiplier()
	defer products.release()
	v.eachPatch(filter, func(first int64, patches matrix) {
		products.storeProduct(patches.of, 0, rowMajor(output, first*v.outputs, patches.rows, v.outputs), weights)
		v.each(first, patches.rows, func(window, tap, pixel int64) {
			sums.addSpan(pixel*v.channels, patches.of, (window-first)*v.width()+tap*v.channels, v.channels)
		})
	})
	return sums
}

// filter returns wide sums, with a row for each term of an output.
func (v convolution) filter(input, output *Tensor) *Tensor {
	if v.groups > 1 {
		return v.byGroups(input, output, convolution.filter)
	}
	sums := v.Zeros(wideType(input.Elem), v.width(), v.outputs)
	part := v.blank(input.Elem, sums.Shape...)
	products := v.multiplier()
	defer products.release()
	v.eachPatch(input, func(first int64, patches matrix) {
		v.unroll(input, first, patches)
		products.storeProduct(part, 0, patches.transposed(), rowMajor(output, first*v.outputs, patches.rows, v.outputs))
		sums.addSpan(0, part, 0, part.Len())
	})
	return sums
}
