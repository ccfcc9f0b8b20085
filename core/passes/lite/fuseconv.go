package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

var activationNames = map[string]string{"tfl.relu": "RELU", "tfl.relu6": "RELU6", "tfl.relu_n1_to_1": "RELU_N1_TO_1"}

var activationRules = []rewrite.Pattern{
	rule("fuse the activation",
		"relu|relu6|relu_n1_to_1(op=conv_2d|depthwise_conv_2d|average_pool_2d|max_pool_2d|add|sub|mul|div()!)",
		do(fuseActivation)),
	late("fuse the activation", "relu|relu6|relu_n1_to_1(op=fully_connected())", do(fuseActivation)),
}

func fuseActivation(m match) bool {
	return m.Replace(m.like(m.op("op"), m.resultType(), m.op("op").Operands(),
		ir.Named(rules.ActivationAttr, ir.String(activationNames[m.Root.Name()]))))
}

var convolutionFusions = []rewrite.Pattern{
	rule("add to the bias", "add|sub:*(conv=conv_2d|depthwise_conv_2d(_, filter, #bias)!, #value)", floats("value"),
		perChannel, do(shiftBias)),
	rule("add to the bias", "add|sub:*(conv=transpose_conv(_, filter, _, bias)!, #value)", floats("value"), perChannel,
		constantBias, do(shiftBias)).WithBenefit(4),
	rule("scale the filter", "mul|div:*(conv=conv_2d|depthwise_conv_2d(_, #filter, #bias)!, #value)", floats("value"),
		perChannel, do(scaleFilter)),
	rule("scale the filter", "mul|div:*(conv=transpose_conv(_, #filter, _, bias)!, #value)", floats("value"),
		perChannel, constantBias, do(scaleFilter)),
	rule("let the convolution pad", "conv_2d|depthwise_conv_2d|conv_3d:*(pad(x, #paddings), filter)", static("filter"),
		do(padInConvolution)),
	rule("add before transposing", "add:*(transpose(conv=conv_2d:*(), #order)!, #bias)", when(func(m match) bool {
		return slices.Equal(m.ints("order"), []int64{0, 3, 1, 2}) && m.typeOf("bias").Rank() == 4 &&
			m.typeOf("bias").Dim(1) == m.typeOf("bias").NumElements()
	}, "it is not a bias for channels that were moved to the front"), do(func(m match) bool {
		bias := m.constant(m.attr("bias").Reshaped(rules.PermutedType(m.typeOf("bias"), []int64{0, 2, 3, 1})))
		return m.replaceBy("tfl.transpose",
			ir.Values(m.binary("tfl.add", m.v("conv"), bias, activationLike(m.Root)), m.v("order")))
	})),
}

// channelAxis returns the axis of a layer's filter along which its output channels lie.
func channelAxis(layer *ir.Op) int {
	if layer.Is("tfl.depthwise_conv_2d") {
		return 3
	}
	return 0
}

var (
	perChannel = when(func(m match) bool {
		t := m.typeOf("value")
		return isRow(t) && t.Rank() <= 4 &&
			(t.NumElements() == 1 || t.NumElements() == m.typeOf("filter").Dim(channelAxis(m.op("conv"))))
	}, "the constant is neither one number nor one for each channel")
	constantBias = when(func(m match) bool { return isNone(m.v("bias")) || m.attr("bias") != nil },
		"the bias is not a constant")
)

// row builds a constant as a vector, unless it is a scalar.
func (m match) row(label string) *ir.Value {
	if m.typeOf(label).Rank() <= 1 {
		return m.v(label)
	}
	return m.constant(rules.Flattened(m.attr(label)))
}

// alongChannels builds a constant so that it broadcasts along the output channels of a layer's filter.
func (m match) alongChannels(label string, layer *ir.Op) *ir.Value {
	shape := slices.Repeat([]int64{1}, max(m.typeOf("filter").Rank(), channelAxis(layer)+1))
	shape[channelAxis(layer)] = m.typeOf(label).NumElements()
	return m.constant(m.attr(label).Reshaped(m.typeOf(label).WithShape(shape...)))
}

// absorb replaces the root by a layer with a new filter and bias, which takes over the root's activation.
func (m match) absorb(layer *ir.Op, filter, bias *ir.Value) bool {
	operands := withOperand(layer, 1, filter)
	operands[len(operands)-1] = bias
	return m.Replace(m.like(layer, m.resultType(), operands, activationLike(m.Root)))
}

// biasOrZeros returns the bias of a layer, or zeros if it has none.
func (m match) biasOrZeros(shape ...int64) *ir.Value {
	if isNone(m.v("bias")) {
		return m.constant(ir.Dense(m.resultType().WithShape(shape...), 0))
	}
	return m.v("bias")
}

// forBias builds the constant for the bias: TensorFlow flattens it unless the convolution is transposed.
func (m match) forBias() *ir.Value {
	if m.op("conv").Is("tfl.transpose_conv") {
		return m.v("value")
	}
	return m.row("value")
}

func shiftBias(m match) bool {
	if t := m.typeOf("value"); isNone(m.v("bias")) && t.Elem().Width() == 16 {
		m.Warn("the bias of a transpose_conv in 16-bit floats is left at zero")
		return m.absorb(m.op("conv"), m.v("filter"), m.biasOrZeros(t.Shape()...))
	}
	value := m.forBias()
	return m.absorb(m.op("conv"), m.v("filter"), m.binary(m.Root.Name(), m.biasOrZeros(), value))
}

// scaledBias applies the root's operation with a constant to the bias, if there is one.
func (m match) scaledBias(factor *ir.Value) *ir.Value {
	if isNone(m.v("bias")) {
		return m.v("bias")
	}
	return m.binary(m.Root.Name(), m.v("bias"), factor)
}

func scaleFilter(m match) bool {
	filter := m.binary(m.Root.Name(), m.v("filter"), m.alongChannels("value", m.op("conv")))
	return m.absorb(m.op("conv"), filter, m.scaledBias(m.forBias()))
}

func scaleQuantizedFilter(m match) bool {
	q, factors := *m.typeOf("q").Quant(), m.attr("factor").Floats()
	if !m.take(constantBias) {
		return false
	}
	if q.Scheme != ir.PerAxis || q.Axis != channelAxis(m.op("conv")) || m.typeOf("factor").Rank() != 1 ||
		len(factors) != len(q.Scales) || slices.Contains(factors, 0) {
		return m.Decline("there is not one scale, and one factor other than zero, for each channel")
	}
	q.Scales = slices.Clone(q.Scales)
	for i, factor := range factors {
		q.Scales[i] *= max(factor, -factor)
	}
	if rules.ActivationOf(m.Root) != rules.NoActivation {
		m.Warn("the activation of the mul is dropped")
	}
	filter := m.binary("tfl.mul", m.v("filter"), m.alongChannels("factor", m.op("conv")))
	filter = roundTrip(m.Builder, filter, m.typeOf("q").WithElem(ir.QuantType(q)))
	return m.Replace(m.like(m.op("conv"), m.resultType(), ir.Values(m.v("x"), filter, m.scaledBias(m.v("factor")))))
}

func padInConvolution(m match) bool {
	axes, first := "hw", 1
	if m.Root.Is("tfl.conv_3d") {
		axes, first = "dhw", 0
	}
	want := []int64{0, 0}
	for i, axis := range axes {
		size, width := m.typeOf("x").Dim(i+1), m.typeOf("filter").Dim(i+first)
		stride := m.Root.Attr("stride_" + string(axis)).Int()
		dilation := m.Root.Attr("dilation_" + string(axis) + "_factor").IntOr(1)
		if size == ir.Dynamic || stride < 1 {
			return m.Decline("the size of the image or the stride is not known")
		}
		want = append(want, samePadding(size, width, stride, dilation)...)
	}
	if m.Root.Attr("padding").Str() != "VALID" || !slices.Equal(m.ints("paddings"), append(want, 0, 0)) {
		return m.Decline("the paddings do not come to SAME")
	}
	return m.Replace(m.like(m.Root, m.resultType(), withOperand(m.Root, 0, m.v("x")),
		ir.Named("padding", ir.String("SAME"))))
}

// followingLayerRules fold arithmetic with one number into the layer that takes its result.
var followingLayerRules = []rewrite.Pattern{
	late("fold into the next layer",
		"conv_2d|depthwise_conv_2d|fully_connected:*(op=add|sub|mul|div(x, #value), filter, bias)",
		floats("value"), constantBias, do(foldIntoNextLayer)),
}

func foldIntoNextLayer(m match) bool {
	weights, op := beforeRoundTrip(m.v("filter")), m.op("op")
	switch filter := opspec.Constant(weights); {
	case m.attr("value").Len() != 1 || filter.Kind() != ir.DenseAttr:
		return m.Decline("the operand is not one number, or the filter no constant")
	case op.Is("tfl.mul", "tfl.div"):
		scaled := m.binary(op.Name(), weights, m.constant(m.attr("value").Reshaped(m.typeOf("value").WithShape())))
		if weights != m.v("filter") {
			scaled = roundTrip(m.Builder, scaled, m.op("filter").Input("input").Type())
		}
		m.Root.SetOperands(m.v("x"), scaled, m.v("bias"))
	case m.Root.HasAttr("padding") && m.Root.Attr("padding").Str() != "VALID":
		return m.Decline("the padding would not be shifted")
	default:
		bias := shiftedBias(m.attr("bias"), filter, channelAxis(m.Root),
			m.attr("value").FloatAt(0)*map[string]float64{"tfl.add": 1, "tfl.sub": -1}[op.Name()])
		if bias == nil {
			return m.Decline("the bias does not fit the filter")
		}
		m.Root.SetOperands(m.v("x"), m.v("filter"), m.constant(bias))
	}
	return true
}

// shiftedBias returns the bias that makes up for an input that is no longer shifted, or nil.
func shiftedBias(bias, filter *ir.Attr, axis int, shift float64) *ir.Attr {
	channels := int(filter.Type().Dim(axis))
	if channels < 1 || bias != ir.Unit && bias.Len() != 1 && bias.Len() != channels {
		return nil
	}
	sums, channelOf := make([]float32, channels), quant.Channels(axis, filter.Type().Shape())
	for i := 0; i < channels && bias.Len() > 0; i++ {
		sums[i] = float32(bias.FloatAt(i % bias.Len()))
	}
	for i := range filter.Len() {
		sums[channelOf(i)] += float32(filter.FloatAt(i) * shift)
	}
	return ir.DenseVector(filter.Type().Elem(), sums...)
}
