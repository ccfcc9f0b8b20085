package kernel

import "strings"

// A convolution relates three tensors. Its forward op and its two gradients each compute one from the other two.
type convolution struct {
	*Call
	windows
	input, filter, output *Tensor
	// Each group of inputs channels feeds its own outputs channels.
	groups, inputs, outputs int64
}

type convolutionPart int

const (
	findOutput convolutionPart = iota
	findInput
	findFilter
)

// patchRows is how many windows are unrolled into a matrix at a time.
const patchRows = 384

func init() {
	define(func(c *Call) *Tensor {
		return c.inDataFormat(c.convolve(findOutput, c.channelsLast(0), c.floats(1), nil).output)
	}, "Conv2D", "Conv3D", "DepthwiseConv2dNative")
	define(func(c *Call) *Tensor {
		input := c.zeros(c.Inputs[1].Elem, c.shapeChannelsLast(c.ints(0))...)
		return c.inDataFormat(c.convolve(findInput, input, c.floats(1), c.channelsLast(2)).input)
	}, "Conv2DBackpropInput", "Conv3DBackpropInputV2", "DepthwiseConv2dNativeBackpropInput")
	define(func(c *Call) *Tensor {
		return c.convolve(findFilter, c.channelsLast(0), c.zeros(c.Inputs[0].Elem, c.ints(1)...), c.channelsLast(2)).filter
	}, "Conv2DBackpropFilter", "Conv3DBackpropFilterV2", "DepthwiseConv2dNativeBackpropFilter")
}

func (c *Call) convolve(part convolutionPart, input, filter, output *Tensor) convolution {
	spatial := needRank(filter, input.rank()).rank() - 2
	v := convolution{Call: c, windows: c.windowsOf(input.Shape, filter.Shape[:spatial]), input: input, filter: filter}
	depth, features := filter.Shape[spatial], filter.Shape[spatial+1]
	if strings.HasPrefix(c.Name, "tf.Depthwise") {
		depth, features = 1, depth*features
	}
	if depth == 0 || v.channels == 0 || v.channels%depth != 0 || features%(v.channels/depth) != 0 {
		fail("has a shape mismatch: the input has %d channels, and the filter is %s", v.channels, filter.Type())
	}
	v.groups, v.inputs, v.outputs = v.channels/depth, depth, features/(v.channels/depth)
	if output == nil {
		output = c.zeros(input.Elem, v.outputShape(features)...)
	}
	v.output = needShape(output, v.outputShape(features))
	if v.groups == 1 {
		v.byPatches(part)
	} else {
		v.byGroups(part)
	}
	return v
}

// byPatches unrolls windows into the rows of a matrix, which turns each part into a matrix product.
func (v convolution) byPatches(part convolutionPart) {
	width, m := v.taps*v.channels, multiplier{Call: v.Call}
	buffer, weights := v.zeros(v.input.Elem, min(patchRows, v.count()), width).Floats, rowMajor(v.filter.Floats, width, v.outputs)
	for first := int64(0); first < v.count(); first += patchRows {
		rows := min(patchRows, v.count()-first)
		patches, results := rowMajor(buffer, rows, width), rowMajor(v.output.Floats[first*v.outputs:], rows, v.outputs)
		clear(buffer)
		if part == findInput {
			m.addProduct(buffer, results, weights.transposed())
		}
		v.each(first, rows, func(window, tap, pixel int64) {
			patch, channels := buffer[(window-first)*width+tap*v.channels:], v.input.Floats[pixel*v.channels:][:v.channels]
			if part != findInput {
				copy(patch, channels)
				return
			}
			for i := range channels {
				channels[i] += patch[i]
			}
		})
		switch part {
		case findOutput:
			m.addProduct(results.data, patches, weights)
		case findFilter:
			m.addProduct(v.filter.Floats, patches.transposed(), results)
		}
	}
}

// byGroups computes grouped and depthwise convolutions directly, since their matrices would be too small to pay.
func (v convolution) byGroups(part convolutionPart) {
	features, round := v.groups*v.outputs, same[float64]
	if v.BF16 {
		round = roundBF16
	}
	for first := range v.count() {
		v.poll()
		v.each(first, 1, func(window, tap, pixel int64) {
			for feature := range features {
				y := &v.output.Floats[window*features+feature]
				for i := range v.inputs {
					x, w := &v.input.Floats[pixel*v.channels+feature/v.outputs*v.inputs+i], &v.filter.Floats[(tap*v.inputs+i)*features+feature]
					switch part {
					case findOutput:
						*y += round(*x) * round(*w)
					case findInput:
						*x += round(*y) * round(*w)
					case findFilter:
						*w += round(*x) * round(*y)
					}
				}
			}
		})
	}
}
