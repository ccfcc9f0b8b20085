package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Convolve slides a filter over images. The filter has the spatial dimensions, which give the widths of the sweeps,
// then the input channels of one group, and then all output channels.
func (m *Math) Convolve(input, filter *Tensor, sweeps []Sweep) *Tensor {
	v := m.convolution(input.Shape, filter.Shape, sweeps)
	v.input = m.Wide(NeedFloats(input))
	v.filter = m.Wide(NeedFloats(filter))
	v.output = m.Zeros(ir.F64, v.outputShape(v.features())...)
	v.find(theOutput)
	return m.narrowed(v.output, input.Elem)
}

// ConvolveToInput is the transpose of Convolve: the gradient by an input of some shape, given that by the output.
func (m *Math) ConvolveToInput(shape []int64, filter, output *Tensor, sweeps []Sweep) *Tensor {
	input := m.Zeros(ir.F64, shape...)
	v := m.convolution(shape, filter.Shape, sweeps)
	v.input = input
	v.filter = m.Wide(NeedFloats(filter))
	v.output = m.Wide(NeedShape(NeedFloats(output), v.outputShape(v.features())...))
	v.find(theInput)
	return m.narrowed(v.input, filter.Elem)
}

// ConvolveToFilter is the gradient of Convolve by a filter of some shape, given that by the output.
func (m *Math) ConvolveToFilter(input *Tensor, shape []int64, output *Tensor, sweeps []Sweep) *Tensor {
	filter := m.Zeros(ir.F64, shape...)
	v := m.convolution(input.Shape, shape, sweeps)
	v.input = m.Wide(NeedFloats(input))
	v.filter = filter
	v.output = m.Wide(NeedShape(NeedFloats(output), v.outputShape(v.features())...))
	v.find(theFilter)
	return m.narrowed(v.filter, input.Elem)
}

// A convolution relates three tensors of f64, of which each can be computed from the other two.
type convolution struct {
	*Math
	windows
	input, filter, output *Tensor
	// Each group of inputs channels feeds its own outputs channels.
	groups, inputs, outputs int64
}

type convolutionPart int

const (
	theOutput convolutionPart = iota
	theInput
	theFilter
)

func (m *Math) convolution(input, filter []int64, sweeps []Sweep) convolution {
	spatial := len(sweeps)
	if len(filter) != spatial+2 {
		Failf("needs a filter of rank %d, but got shape %v", spatial+2, filter)
	}
	sweeps = slices.Clone(sweeps)
	for axis := range sweeps {
		sweeps[axis].Width = filter[axis]
	}
	v := convolution{Math: m, windows: m.windowsOf(input, sweeps)}
	depth, features := filter[spatial], filter[spatial+1]
	if depth == 0 || v.channels == 0 || v.channels%depth != 0 || features%(v.channels/depth) != 0 {
		Failf("has a shape mismatch: the input has %d channels, and the filter has shape %v", v.channels, filter)
	}
	v.groups = v.channels / depth
	v.inputs = depth
	v.outputs = features / v.groups
	return v
}

func (v convolution) features() int64 { return v.groups * v.outputs }

func (v convolution) find(part convolutionPart) {
	if v.groups == 1 {
		v.byPatches(part)
	} else {
		v.byGroups(part)
	}
}

// patchRows is how many windows are unrolled into a matrix at a time.
const patchRows = 384

// byPatches unrolls windows into the rows of a matrix, which turns each part into a matrix product.
func (v convolution) byPatches(part convolutionPart) {
	width := v.taps * v.channels
	products := v.multiplier()
	defer products.release()
	buffer := v.Zeros(ir.F64, min(patchRows, v.count()), width)
	weights := rowMajor(v.filter, 0, width, v.outputs)
	unrolled, image := elements[float64](buffer), elements[float64](v.input)
	for first := int64(0); first < v.count(); first += patchRows {
		rows := min(patchRows, v.count()-first)
		patches := rowMajor(buffer, 0, rows, width)
		results := rowMajor(v.output, first*v.outputs, rows, v.outputs)
		clear(unrolled)
		if part == theInput {
			products.addProduct(unrolled, results, weights.transposed())
		}
		v.each(first, rows, func(window, tap, pixel int64) {
			patch := unrolled[(window-first)*width+tap*v.channels:]
			channels := image[pixel*v.channels:][:v.channels]
			if part != theInput {
				copy(patch, channels)
				return
			}
			for i := range channels {
				channels[i] += patch[i]
			}
		})
		switch part {
		case theOutput:
			products.addProduct(elements[float64](v.output)[results.start:], patches, weights)
		case theFilter:
			products.addProduct(elements[float64](v.filter), patches.transposed(), results)
		}
	}
}

// byGroups computes grouped and depthwise convolutions directly, since their matrices would be too small to pay.
func (v convolution) byGroups(part convolutionPart) {
	features := v.features()
	round := same[float64]
	if v.BF16 {
		round = roundBF16
	}
	input, filter, output := elements[float64](v.input), elements[float64](v.filter), elements[float64](v.output)
	for first := range v.count() {
		v.poll()
		v.each(first, 1, func(window, tap, pixel int64) {
			for feature := range features {
				y := &output[window*features+feature]
				for i := range v.inputs {
					x := &input[pixel*v.channels+feature/v.outputs*v.inputs+i]
					w := &filter[(tap*v.inputs+i)*features+feature]
					switch part {
					case theOutput:
						*y += round(*x) * round(*w)
					case theInput:
						*x += round(*y) * round(*w)
					case theFilter:
						*w += round(*x) * round(*y)
					}
				}
			}
		})
	}
}
