package tensor

import (
	"slices"

	"github.com/passlens/passlens/core/tensor/simd"
)

// Convolve slides a filter over images. The filter has the spatial dimensions, which give the widths of the sweeps,
// then the input channels of one group, and then all output channels.
func (m *Math) Convolve(input, filter *Tensor, sweeps []Sweep) *Tensor {
	v := m.convolution(input.Shape, filter.Shape, sweeps)
	return m.finished(v.output(m.factors(input, filter)), input.Elem)
}

// factors is factor for both operands of a convolution, which may be floats of different types.
func (m *Math) factors(x, y *Tensor) (_, _ *Tensor) {
	if x.Elem != y.Elem && x.Elem.IsFloat() && y.Elem.IsFloat() {
		x, y = m.Wide(x), m.Wide(y)
	}
	return m.factor(x), m.factor(NeedElem(y, x.Elem))
}

// A convolution relates an input, a filter and an output, of which each can be computed from the other two.
type convolution struct {
	*Math
	windows
	// Each group of inputs channels feeds its own outputs channels.
	groups, inputs, outputs int64
}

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

// width is the number of terms of one output.
func (v convolution) width() int64 { return v.taps * v.inputs }

func (v convolution) output(input, filter *Tensor) *Tensor {
	switch {
	case input.Len() == 0 || filter.Len() == 0 || v.count() == 0:
		return v.Zeros(input.Elem, v.outputShape(v.features())...)
	case v.groups == 1:
		return v.byPatches(input, filter)
	case v.inputs == 1 && input.storage.size() == 4:
		return v.depthwise(input, filter)
	}
	return v.byGroups(input, filter, convolution.output)
}

// byGroups computes one of the three tensors for each group on its own. In all of them, the groups share the last axis.
func (v convolution) byGroups(x, y *Tensor, compute func(v convolution, x, y *Tensor) *Tensor) *Tensor {
	group := v
	group.groups, group.channels = 1, v.inputs
	parts, others := v.SplitEvenly(x, -1, int(v.groups)), v.SplitEvenly(y, -1, int(v.groups))
	for i := range parts {
		parts[i] = compute(group, parts[i], others[i])
	}
	return v.Concat(parts, -1)
}

// patchRows is how many windows are unrolled into a matrix at a time, if that has no more than patchElements.
const patchRows, patchElements = 4 * blockRows, 1 << 22

// eachPatch visits the windows a few at a time, with a matrix that has room for a row of terms for each.
func (v convolution) eachPatch(like *Tensor, visit func(first int64, patches matrix)) {
	rows := max(1, min(patchRows, v.count(), patchElements/max(1, v.width())))
	buffer := v.blank(like.Elem, rows, v.width())
	for first := int64(0); first < v.count(); first += rows {
		visit(first, rowMajor(buffer, 0, min(rows, v.count()-first), v.width()))
	}
}

// unroll copies the windows from first on into the rows of a matrix.
func (v convolution) unroll(input *Tensor, first int64, patches matrix) {
	size, rest := v.channels*input.storage.size(), patches.of.bytes
	for window := first; window < first+patches.rows; window++ {
		image := input.bytes[window/v.positions*v.area*size:]
		for pixels := v.pixelsOf(window); len(pixels) > 0; {
			count := 1 // of neighbors, which are copied together
			for count < len(pixels) && pixels[0] >= 0 && pixels[count] == pixels[0]+int32(count) {
				count++
			}
			if part := rest[:int64(count)*size]; pixels[0] < 0 {
				clear(part)
			} else {
				copy(part, image[int64(pixels[0])*size:])
			}
			pixels, rest = pixels[count:], rest[int64(count)*size:]
		}
	}
}

// byPatches turns a convolution of one group into matrix products.
func (v convolution) byPatches(input, filter *Tensor) *Tensor {
	output := v.blank(input.Elem, v.outputShape(v.outputs)...)
	weights := rowMajor(filter, 0, v.width(), v.outputs)
	products := v.multiplier()
	defer products.release()
	if v.arePixels() {
		products.storeProduct(output, 0, rowMajor(input, 0, v.count(), v.channels), weights)
		return output
	}
	v.eachPatch(input, func(first int64, patches matrix) {
		v.unroll(input, first, patches)
		products.storeProduct(output, first*v.outputs, patches, weights)
	})
	return output
}

// windowsBetweenPolls is how many one call of the vector code takes.
const windowsBetweenPolls = 1024

// depthwise computes a convolution of f32 or i32 in which each output channel reads one input channel.
func (v convolution) depthwise(input, filter *Tensor) *Tensor {
	pixels, features := v.images*v.area, v.features()
	input = v.Broadcast(input.WithShape(pixels, v.channels, 1), []int64{pixels, v.channels, v.outputs})
	output := v.blank(input.Elem, v.outputShape(features)...)
	w := simd.Windows{OfInts: input.storage.isInt(), Weights: elements[simd.Word](filter), Taps: v.taps, Channels: features}
	for image := range v.images {
		w.Image = elements[simd.Word](input.Span(image*v.area*features, v.area*features))
		for first := int64(0); first < v.positions; first += windowsBetweenPolls {
			v.poll()
			w.Out = elements[simd.Word](output)[(image*v.positions+first)*features:]
			w.Pixels = v.pixels[first*v.taps : min(first+windowsBetweenPolls, v.positions)*v.taps]
			w.Compute()
		}
	}
	return output
}
