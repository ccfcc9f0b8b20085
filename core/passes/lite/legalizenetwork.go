package lite

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

var networkLegalizations = []rewrite.Pattern{
	rule("use tfl.add for a bias", "BiasAdd(x, bias)", channelsLast, f32("x"), becomes("add(x, bias)")),
	rule("use tfl.fully_connected", "MatMul(x, w)", do(func(m match) bool {
		return m.fullyConnected(m.Root.Attr("transpose_a").Bool(), !m.Root.Attr("transpose_b").Bool(), false)
	})),
	rule("use tfl.fully_connected for constant weights", "BatchMatMul|BatchMatMulV2|BatchMatMulV3(x, w)",
		when(func(m match) bool {
			return m.attr("w") != nil && m.typeOf("w").Rank() == 2
		}, "the weights are not a constant matrix"), do(func(m match) bool {
			return m.fullyConnected(m.Root.Attr("adj_x").Bool(), !m.Root.Attr("adj_y").Bool(), true)
		})),
	rule("use tfl.batch_matmul", "BatchMatMul|BatchMatMulV2|BatchMatMulV3()",
		counterpart("tfl.batch_matmul", keeping("adj_x", "false"), keeping("adj_y", "false"))),
	rule("use tfl.max_pool_2d", "MaxPool(x)", pool("tfl.max_pool_2d")),
	rule("use tfl.average_pool_2d", "AvgPool(x)", pool("tfl.average_pool_2d")),
	rule("use tfl.transpose_conv", "Conv2DBackpropInput(shape, filter, x)", channelsLast, namedPadding, spatialWindow,
		when(func(m match) bool {
			return slices.Max(dilations(m.Root)) == 1
		}, "it is dilated"), do(func(m match) bool {
			filter := m.transposed("tfl.transpose", m.v("filter"), 2, 0, 1, 3)
			return m.replaceBy("tfl.transpose_conv", ir.Values(m.v("shape"), filter, m.v("x"), m.none()),
				windowAttrs(m.Root, "hw", false)...)
		})),
	rule("use tfl.conv_3d", "Conv3D(x, filter)", channelsLast, spatialWindow, do(func(m match) bool {
		return m.replaceBy("tfl.conv_3d", ir.Values(m.v("x"), m.v("filter"), m.none()),
			windowAttrs(m.Root, "dhw", true)...)
	})),
	rule("use tfl.conv_3d_transpose", "Conv3DBackpropInputV2(shape, filter, x)", channelsLast, spatialWindow,
		when(func(m match) bool {
			have, want := m.typeOf("x").Dim(4), m.typeOf("filter").Dim(4)
			return have == want || min(have, want) == ir.Dynamic
		}, "the filter is for another number of channels"), do(func(m match) bool {
			none := m.none()
			return m.replaceBy("tfl.conv_3d_transpose", ir.Values(m.asI32(m.v("shape")), m.v("filter"), m.v("x"), none),
				windowAttrs(m.Root, "dhw", true)...)
		})),
	rule("use tfl.local_response_normalization", "LRN()", do(func(m match) bool {
		keep := func(name, fallback string) ir.NamedAttr { return ir.Named(name, attrOr(m.Root, name, fallback)) }
		return m.replaceBy("tfl.local_response_normalization", m.Root.Operands(),
			i32Attr("radius", m.Root.Attr("depth_radius").IntOr(5)),
			keep("bias", "1.0:f32"), keep("alpha", "1.0:f32"), keep("beta", "0.5:f32"))
	})),
	rule("quantize and dequantize", "FakeQuantWithMinMaxArgs|FakeQuantWithMinMaxVars(x)", do(quantizeAndDequantize)),
	rule("quantize and dequantize", "QuantizeAndDequantizeV4(x)",
		warn("it gets an unsigned grid over the given range, whatever its attributes say"), do(quantizeAndDequantize)),
	rule("use tfl.unidirectional_sequence_lstm", "UnidirectionalSequenceLstm()",
		hintedCell("tfl.unidirectional_sequence_lstm", 24,
			ir.Named("cell_clip", ir.Float(ir.F32, 0)), ir.Named("proj_clip", ir.Float(ir.F32, 0)))),
	rule("use tfl.unidirectional_sequence_rnn", "UnidirectionalSequenceRnn()",
		hintedCell("tfl.unidirectional_sequence_rnn", 5)),
}

func quantizeAndDequantize(m match) bool {
	t, reason := fakeQuantType(m.Root, false)
	if t == nil {
		return m.Decline("%s", reason)
	}
	return m.Replace(roundTrip(m.Builder, m.v("x"), t))
}

func isChannelsFirst(op *ir.Op) bool { return strings.HasPrefix(op.Attr("data_format").Str(), "NC") }

var (
	channelsLast = when(func(m match) bool { return !isChannelsFirst(m.Root) }, "the channels are not last")
	namedPadding = when(func(m match) bool { return m.Root.Attr("padding").Str() != "EXPLICIT" },
		"the padding is neither SAME nor VALID")
	// spatialWindow holds for a window that only covers, and only moves along, the spatial axes.
	spatialWindow = when(func(m match) bool {
		strides := windowList(m.Root, "strides")
		return len(strides) >= 4 &&
			!slices.ContainsFunc([]string{"strides", "dilations", "ksize"}, func(name string) bool {
				list := windowList(m.Root, name)
				return m.Root.HasAttr(name) && (len(list) != len(strides) || list[0] != 1 || list[len(list)-1] != 1)
			})
	}, "the window reaches across the batch or the channels")
)

// windowList returns an attribute that has an entry for each dimension, with that of the channels last.
func windowList(op *ir.Op, name string) []int64 {
	list := op.Attr(name).Ints()
	if isChannelsFirst(op) && len(list) > 2 {
		return slices.Concat(list[:1], list[2:], list[1:2])
	}
	return list
}

func dilations(op *ir.Op) []int64 {
	if !op.HasAttr("dilations") {
		return []int64{1, 1, 1, 1, 1}
	}
	return windowList(op, "dilations")
}

// windowAttrs spells op's window as TensorFlow Lite does, with a letter for each spatial axis.
func windowAttrs(op *ir.Op, axes string, dilated bool) []ir.NamedAttr {
	attrs := []ir.NamedAttr{ir.Named("padding", op.Attr("padding"))}
	for i, axis := range axes {
		if attrs = append(attrs, i32Attr("stride_"+string(axis), windowList(op, "strides")[i+1])); dilated {
			attrs = append(attrs, i32Attr("dilation_"+string(axis)+"_factor", dilations(op)[i+1]))
		}
	}
	return attrs
}

func pool(name string) pattern.Step {
	return do(func(m match) bool {
		if !m.take(namedPadding) || !m.take(spatialWindow) {
			return false
		}
		size := windowList(m.Root, "ksize")
		if len(size) != 4 {
			return m.Decline("the window has no size")
		}
		attrs := append(windowAttrs(m.Root, "hw", false), i32Attr("filter_height", size[1]),
			i32Attr("filter_width", size[2]))
		if !isChannelsFirst(m.Root) {
			return m.replaceBy(name, m.Root.Operands(), attrs...)
		}
		order := []int64{0, 2, 3, 1}
		pooled := m.build(name, rules.PermutedType(m.resultType(), order),
			ir.Values(m.transposed("tfl.transpose", m.v("x"), order...)), attrs...)
		return m.replaceBy("tfl.transpose", ir.Values(pooled, m.vector(0, 3, 1, 2)))
	})
}

// lastTwoSwapped returns the order that transposes the matrices in a tensor of this rank.
func lastTwoSwapped(rank int) []int64 {
	return append(rules.Count(rank-2), int64(rank-1), int64(rank-2))
}

func (m match) fullyConnected(transposeInput, transposeWeights, keepDims bool) bool {
	operands := slices.Clone(m.Root.Operands())
	for i, transpose := range []bool{transposeInput, transposeWeights} {
		if rank := operands[i].Type().Rank(); transpose && rank < 2 {
			return m.Decline("operand #%d has to be transposed, but has no known rank", i)
		} else if transpose {
			operands[i] = m.transposed("tfl.transpose", operands[i], lastTwoSwapped(rank)...)
		}
	}
	return m.replaceBy("tfl.fully_connected", append(operands, m.none()), denseAttrs(keepDims)...)
}

func denseAttrs(keepDims bool) []ir.NamedAttr {
	return []ir.NamedAttr{boolAttr("keep_num_dims", keepDims), ir.Named("weights_format", ir.String("DEFAULT"))}
}

// hintedCell is the action for a recurrent layer that a model marks with hints. They say which operands it really has.
func hintedCell(name string, operandCount int, attrs ...ir.NamedAttr) pattern.Step {
	return do(func(m match) bool {
		given, last := m.Root.Attr("_tflite_input_indices").Ints(), m.Root.NumResults()-1
		if len(given) == 0 || slices.Min(given) < 0 ||
			slices.Max(given) >= int64(min(operandCount, m.Root.NumOperands())) || last < 0 {
			return m.Decline("_tflite_input_indices does not name its operands")
		}
		operands := make([]*ir.Value, operandCount)
		if len(given) < operandCount {
			operands = slices.Repeat(ir.Values(m.none()), operandCount)
		}
		for _, i := range given {
			operands[i] = m.Root.Operand(int(i))
		}
		if slices.Contains(operands, nil) {
			return m.Decline("_tflite_input_indices names an operand twice")
		}
		output := m.build(name, m.Root.Result(last).Type(), operands,
			append(attrs, ir.Named(rules.ActivationAttr, ir.String("TANH")), boolAttr("time_major", true))...)
		return m.Replace(slices.Repeat(ir.Values(output), last+1)...)
	})
}
