package lite

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// xlaRules restate the ops that jax2tf emits in plain TensorFlow ops.
var xlaRules = rewrite.Index([]rewrite.Pattern{
	rule("use a plain convolution", "XlaConvV2(x, filter, #strides, #paddings, 1, #dilations, 1)",
		static("x filter"), do(usePlainConvolution)),
	rule("slice instead of gathering", "XlaGather(x, #starts, #sizes)", static("x"), do(sliceInsteadOfGathering)),
})

func convertXlaOps(trace *rewrite.Trace, fn *ir.Op) error {
	for _, op := range fn.Find("tf.XlaConvV2", "tf.XlaGather") {
		if _, err := xlaRules.Try(trace, op); err != nil {
			return err
		}
	}
	return nil
}

// imageLayout has the fields of XLA's ConvolutionDimensionNumbers for NHWC images and an HWIO filter. The batch is 0.
var imageLayout = map[protowire.Number][]int64{3: {2}, 4: {3}, 6: {0, 1}, 8: {3}, 10: {3}, 11: {1, 2}, 12: {1, 2}}

func usePlainConvolution(m match) bool {
	numbers, _ := tpu.ParseMessage(m.Root.Attr("dimension_numbers").Str())
	for field, axes := range imageLayout {
		if !slices.Equal(numbers.Ints(field), axes) {
			return m.Decline("it is not a convolution of NHWC images with an HWIO filter")
		}
	}
	strides, paddings, dilations := m.ints("strides"), m.ints("paddings"), m.ints("dilations")
	hasTwoAxes := len(strides) == 2 && len(dilations) == 2 && len(paddings) == 4
	if !hasTwoAxes || slices.Min(paddings) < 0 || slices.Min(strides) < 1 {
		return m.Decline("it crops its input, or has not one stride, dilation and padding for each of two axes")
	}
	if m.Root.Attr("batch_group_count").IntOr(1) != 1 {
		return m.Decline("it has groups of batches")
	}
	var same, explicit []int64
	for i := range strides {
		same = append(same, samePadding(m.typeOf("x").Dim(i+1), m.typeOf("filter").Dim(i), strides[i], dilations[i])...)
	}
	padding := "SAME"
	switch {
	case slices.Max(paddings) == 0:
		padding = "VALID"
	case !slices.Equal(paddings, same):
		padding, explicit = "EXPLICIT", slices.Concat([]int64{0, 0}, paddings, []int64{0, 0})
	}
	return m.replaceBy("tf.Conv2D", ir.Values(m.v("x"), m.v("filter")),
		ir.Named("data_format", ir.String("NHWC")),
		ir.Named("strides", ir.IntArray(1, strides[0], strides[1], 1)),
		ir.Named("dilations", ir.IntArray(1, dilations[0], dilations[1], 1)),
		ir.Named("padding", ir.String(padding)),
		ir.Named("explicit_paddings", ir.IntArray(explicit...)),
		boolAttr("use_cudnn_on_gpu", true))
}

// samePadding returns what SAME adds before and after one axis.
func samePadding(size, width, stride, dilation int64) []int64 {
	steps := (size + stride - 1) / stride
	total := max(0, (steps-1)*stride+(width-1)*dilation+1-size)
	return []int64{total / 2, total - total/2}
}

func sliceInsteadOfGathering(m match) bool {
	const offsetAxes, startAxes, indexAxis = 1, 3, 4 // fields of XLA's GatherDimensionNumbers
	numbers, _ := tpu.ParseMessage(m.Root.Attr("dimension_numbers").Str())
	shape, starts, sizes, axes := m.typeOf("x").Shape(), m.ints("starts"), m.ints("sizes"), numbers.Ints(startAxes)
	isOneSlice := m.typeOf("starts").Rank() == 1 && numbers.Int(indexAxis) == 0 && len(axes) == len(starts)
	if !isOneSlice || len(sizes) != len(shape) || !slices.Equal(numbers.Ints(offsetAxes), rules.Count(len(shape))) {
		return m.Decline("it does not take one slice with all dimensions")
	}
	begin, end := make([]int64, len(shape)), slices.Clone(sizes)
	for i, axis := range axes {
		if axis < 0 || axis >= int64(len(shape)) {
			return m.Decline("it indexes a dimension that %s lacks", m.typeOf("x"))
		}
		begin[axis] = max(0, min(starts[i], shape[axis]-sizes[axis]))
		end[axis] += begin[axis]
	}
	operands := ir.Values(m.v("x"))
	for _, indexes := range [][]int64{begin, end, slices.Repeat([]int64{1}, len(shape))} {
		operands = append(operands, m.constant(ir.DenseVector(ir.I64, indexes...)))
	}
	masks := ir.Map(maskNames, func(name string) ir.NamedAttr { return ir.Named(name, ir.Int64(0)) })
	return m.replaceBy("tf.StridedSlice", operands, masks...)
}
