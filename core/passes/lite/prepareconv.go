package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

func convolutionRules(halfFloats bool) []rewrite.Pattern {
	conditions := []pattern.Step{
		every("x", func(t *ir.Type) bool {
			return t.Elem() == ir.F32 || halfFloats && (t.Elem() == ir.BF16 || t.Elem() == ir.F16)
		}, "does not hold f32"),
		channelsLast, spatialWindow, static("filter"),
		when(func(m match) bool {
			channels, depth := m.typeOf("x").Dim(3), m.typeOf("filter").Dim(2)
			return m.typeOf("filter").Rank() == 4 && channels > 0 && depth > 0 && channels%depth == 0
		}, "the input's channels are not known to fit the filter"),
	}
	return []rewrite.Pattern{
		rule("use tfl.conv_2d", "Conv2D(x, filter)", append(slices.Clip(conditions), do(func(m match) bool {
			x := m.padded()
			return m.convolution("tfl.conv_2d", x, m.transposed("tf.Transpose", m.v("filter"), 3, 0, 1, 2),
				m.typeOf("filter").Dim(3))
		}))...),
		rule("use tfl.depthwise_conv_2d", "DepthwiseConv2dNative(x, filter)",
			append(slices.Clip(conditions), do(func(m match) bool {
				x, shape := m.padded(), m.typeOf("filter").Shape()
				filter := m.reshaped("tf.Reshape", m.v("filter"), 1, shape[0], shape[1], shape[2]*shape[3])
				return m.convolution("tfl.depthwise_conv_2d", x, filter, shape[2]*shape[3],
					i32Attr("depth_multiplier", shape[3]))
			}))...),
	}
}

// padded returns the input of a convolution with its explicit padding, if it has one.
func (m match) padded() *ir.Value {
	paddings := m.Root.Attr("explicit_paddings").Ints()
	if m.Root.Attr("padding").Str() != "EXPLICIT" || len(paddings) != 8 {
		return m.v("x")
	}
	return m.build("tf.Pad", ir.Unranked(m.typeOf("x").Elem()),
		ir.Values(m.v("x"), m.constant(ir.Dense(ir.Tensor(ir.I32, 4, 2), paddings...))))
}

func (m match) convolution(name string, x, filter *ir.Value, channels int64, extra ...ir.NamedAttr) bool {
	attrs := ir.MakeAttrs(append(windowAttrs(m.Root, "hw", true), extra...)...)
	if attrs.Get("padding").Str() == "EXPLICIT" {
		attrs = attrs.With("padding", ir.String("VALID"))
	}
	return m.replaceBy(name, ir.Values(x, filter, m.constant(ir.Dense(filter.Type().WithShape(channels), 0))), attrs...)
}

// padsEvenly reports whether what is padded and not cropped again is what SAME would add, as far as the filter's type
// tells.
func padsEvenly(filter *ir.Type, blocks, paddings, crops []int64) bool {
	for axis, block := range blocks {
		total := (filter.Dim(axis) - 1) * block
		if total >= 0 && (paddings[2*axis]-crops[2*axis] != total/2 ||
			paddings[2*axis+1]-crops[2*axis+1] != total-total/2) {
			return false
		}
	}
	return true
}

// dilationRules undo how TensorFlow's Python spells a dilated convolution.
var dilationRules = []rewrite.Pattern{
	rule("dilate the convolution",
		"BatchToSpaceND(conv=Conv2D|DepthwiseConv2dNative(SpaceToBatchND(x, #blocks, #paddings)!, filter)!, #again, #crops)",
		do(func(m match) bool {
			conv, blocks, paddings, crops := m.op("conv"), m.ints("blocks"), m.ints("paddings"), m.ints("crops")
			if len(blocks) != 2 || len(paddings) != 4 || len(crops) != 4 || !slices.Equal(blocks, m.ints("again")) {
				return m.Decline("the two ops do not cut the same two dimensions into the same blocks")
			}
			if isChannelsFirst(conv) || conv.Attr("padding").Str() != "VALID" ||
				product(dilations(conv))*product(windowList(conv, "strides")) != 1 {
				return m.Decline("the convolution has a padding, strides or dilations of its own")
			}
			padding := "SAME"
			if slices.Equal(paddings, crops) {
				padding = "VALID"
			} else if !padsEvenly(m.typeOf("filter"), blocks, paddings, crops) {
				m.Warn("SAME is not the padding that the convolution had")
			}
			return m.Replace(m.like(conv, m.resultType(), ir.Values(m.v("x"), m.v("filter")),
				ir.Named("padding", ir.String(padding)), ir.Named("dilations",
					ir.IntArray(1, blocks[0], blocks[1], 1))))
		})),
}

var normalizationRules = []rewrite.Pattern{
	rule("spell out the batch norm", "FusedBatchNormV3(x, scale, offset, mean, variance)", f32("x"), channelsLast,
		do(spellOutBatchNorm)),
	rule("spell out the batch norm", "BatchNormWithGlobalNormalization(x, mean, variance, offset, scale)",
		do(func(m match) bool {
			factor := m.inverseDeviation(m.Root.Attr("variance_epsilon"))
			if m.Root.Attr("scale_after_normalization").Bool() {
				factor = m.binary("tf.Mul", factor, m.v("scale"))
			}
			return m.Replace(m.normalized(factor))
		})),
}

// scaleRules move the factor of a batch norm into the filter of the convolution before it.
var scaleRules = []rewrite.Pattern{
	rule("scale the filter", "Mul(conv=Conv2D(x, #filter)!, #factor)", f32("factor"), when(func(m match) bool {
		return !isChannelsFirst(m.op("conv")) && isRow(m.typeOf("factor")) &&
			rules.BroadcastType(m.typeOf("factor"), m.typeOf("filter")) == m.typeOf("filter")
	}, "the factor is not one for each channel"), do(func(m match) bool {
		return m.Replace(m.like(m.op("conv"), m.resultType(),
			ir.Values(m.v("x"), m.binary("tf.Mul", m.v("filter"), m.v("factor")))))
	})),
	rule("scale before adding the bias", "Mul(sum=BiasAdd|AddV2(conv=Conv2D(), #bias)!, #factor)", f32("factor"),
		when(func(m match) bool { return !isChannelsFirst(m.op("sum")) }, "the channels are not last"),
		becomes("AddV2(Mul(conv, factor), Mul(bias, factor))")),
}

func spellOutBatchNorm(m match) bool {
	if slices.ContainsFunc(m.Root.Results()[1:], func(v *ir.Value) bool { return !v.Unused() }) {
		return m.Decline("its statistics have users")
	}
	for _, parameter := range m.Root.OperandTypes()[1:] {
		if rules.BroadcastType(m.typeOf("x"), parameter) == nil || m.typeOf("x").Dim(-1) == 1 && parameter.Dim(0) > 1 {
			return m.Decline("%s does not fit the channels of %s", parameter, m.typeOf("x"))
		}
	}
	if m.Root.Attr("is_training") != ir.Bool(false) {
		if m.typeOf("x").Rank() < 1 {
			return m.Decline("it computes its own statistics, on an input of unknown rank")
		}
		mean := func(of *ir.Value) *ir.Value {
			return m.build("tf.Mean", of.Type().WithShape(of.Type().Dim(-1)),
				ir.Values(of, m.vector(rules.Count(of.Type().Rank()-1)...)), boolAttr("keep_dims", false))
		}
		m.Bind("mean", mean(m.v("x")))
		m.Bind("variance", mean(m.binary("tf.SquaredDifference", m.v("x"), m.v("mean"))))
	}
	factor := m.inverseDeviation(attrOr(m.Root, "epsilon", "0.0001"))
	m.Root.Result(0).ReplaceUses(m.normalized(m.binary("tf.Mul", m.v("scale"), factor)))
	return m.Erase()
}

func (m match) inverseDeviation(epsilon *ir.Attr) *ir.Value {
	sum := m.binary("tf.Add", m.v("variance"),
		m.constant(ir.Dense(ir.Tensor(m.typeOf("variance").Elem()), epsilon.Float())))
	return m.build("tf.Rsqrt", sum.Type(), ir.Values(sum))
}

func (m match) normalized(factor *ir.Value) *ir.Value {
	scaled := m.binary("tf.Mul", m.v("x"), factor)
	return m.build("tf.Add", m.resultType(),
		ir.Values(scaled, m.binary("tf.Sub", m.v("offset"), m.binary("tf.Mul", m.v("mean"), factor))))
}
