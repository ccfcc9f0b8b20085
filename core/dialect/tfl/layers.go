package tfl

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// layerOps are those that multiply by weights. A filter has its output channels first, except in three dimensions.
func layerOps(s *specs) {
	s.add("conv_2d", spec{
		Infer: tensorop.Infer(inferConv),
		Eval:  weighted(conv, "input", "filter", byImage),
		Cost:  unrolled(0),
	})
	s.add("depthwise_conv_2d", spec{Eval: weighted(depthwiseConv, "input", "filter", byImage)})
	s.add("transpose_conv", spec{Eval: weighted(transposeConv, "input", "weights", byImage)})
	s.add("conv_3d", spec{Cost: unrolled(4), Eval: eval(func(c *call) *tensor.Tensor {
		return biased(c, c.Convolve(c.Input("input"), c.Input("filter"), sweepsInSpace(c.Op)))
	})})
	s.add("conv_3d_transpose", spec{Eval: eval(func(c *call) *tensor.Tensor {
		return biased(c, c.ConvolveToInput(c.Ints("output_shape"), c.Input("filter"), c.Input("input"), sweepsInSpace(c.Op)))
	})})
	s.add("fully_connected", spec{
		Verify: checks(tensorop.Rank("filter", 2), checkFullyConnected),
		Fold:   computes(),
		Eval:   weighted(fullyConnected, "input", "filter", byRow),
		Cost:   unrolled(0),
	})
	s.add("batch_matmul", spec{Eval: weighted(ops.BatchMatMul, "x", "y", byMatrixRow), Cost: ops.BatchMatMulCost})
}

func unrolled(featureAxis int) opspec.Coster {
	return tensorop.Multiplies(func(r tensorop.Ran) opspec.Matmul {
		return tensorop.Unrolled(r.Type("filter"), featureAxis, r.Out)
	})
}

func sweep(op *ir.Op, width, stride, dilation string) tensor.Sweep {
	return tensor.Sweep{
		Width:    op.Attr(width).IntOr(1),
		Stride:   op.Attr(stride).IntOr(1),
		Dilation: op.Attr(dilation).IntOr(1),
		Same:     op.Attr("padding").Str() == "SAME",
	}
}

// sweeps returns how the window of a convolution or a pooling moves down and across.
func sweeps(op *ir.Op) []tensor.Sweep {
	return []tensor.Sweep{
		sweep(op, "filter_height", "stride_h", "dilation_h_factor"),
		sweep(op, "filter_width", "stride_w", "dilation_w_factor"),
	}
}

func sweepsInSpace(op *ir.Op) []tensor.Sweep {
	return slices.Insert(sweeps(op), 0, sweep(op, "filter_depth", "stride_d", "dilation_d_factor"))
}

func inferConv(q query) *ir.Type {
	input, filter := q.Type("input"), q.Type("filter")
	window := []string{"padding", "stride_h", "stride_w", "dilation_h_factor", "dilation_w_factor"}
	isMissing := func(name string) bool { return !q.HasAttr(name) }
	if input.Rank() != 4 || filter.Rank() != 4 || slices.ContainsFunc(window, isMissing) {
		return nil
	}
	sizes := []int64{input.Dim(0), 0, 0, filter.Dim(0)}
	for i, sweep := range sweeps(q.Op) {
		sweep.Width = filter.Dim(i + 1)
		sizes[i+1], _, _ = sweep.Over(input.Dim(i + 1))
	}
	return dim.Join(sizes)
}

// biased adds the operand bias, if there is one, to x.
func biased(c *call, x *tensor.Tensor) *tensor.Tensor {
	if bias := c.Optional("bias"); bias != nil {
		return c.Combine(tensor.Add, x, bias)
	}
	return x
}

func conv(c *call) *tensor.Tensor {
	filter := c.Transpose(tensor.NeedRank(c.Input("filter"), 4), 1, 2, 3, 0)
	return biased(c, c.Convolve(c.Input("input"), filter, sweeps(c.Op)))
}

// depthwiseConv has a filter of shape [1, height, width, output channels].
func depthwiseConv(c *call) *tensor.Tensor {
	filter := tensor.NeedRank(c.Input("filter"), 4)
	filter = filter.Reshape(filter.Shape[1], filter.Shape[2], 1, filter.Shape[3])
	return biased(c, c.Convolve(c.Input("input"), filter, sweeps(c.Op)))
}

func transposeConv(c *call) *tensor.Tensor {
	filter := c.Transpose(tensor.NeedRank(c.Input("weights"), 4), 1, 2, 0, 3)
	return biased(c, c.ConvolveToInput(c.Ints("output_shape"), filter, c.Input("input"), sweeps(c.Op)))
}

func hasPlainWeights(op *ir.Op) bool {
	return cmp.Or(op.Attr("weights_format").Str(), "DEFAULT") == "DEFAULT"
}

func checkFullyConnected(q query) error {
	input, filter := q.Type("input"), q.Type("filter")
	if !input.IsStatic() || !filter.IsStatic() || filter.NumElements() == 0 {
		return nil
	}
	features, depth := filter.Dim(0), filter.Dim(1)
	if input.NumElements()%depth != 0 {
		return q.Errorf("cannot cut %s into the rows of %d elements that the filter takes", input, depth)
	}
	count := input.NumElements() / depth * features
	if hasPlainWeights(q.Op) && q.NumResults() > 0 && dim.Differ(count, q.Out().NumElements()) {
		return q.Errorf("gives %d elements, but its result is declared as %s", count, q.Out())
	}
	return nil
}

func fullyConnected(c *call) *tensor.Tensor {
	if !hasPlainWeights(c.Op) {
		tensor.Unsupportedf("has no kernel for shuffled weights")
	}
	x, weights := c.Input("input"), tensor.NeedRank(c.Input("filter"), 2)
	result := biased(c, c.MatMul(x.Reshape(-1, weights.Shape[1]), weights, false, true))
	if c.Flag("keep_num_dims") {
		return result.Reshape(tensor.WithDim(x.Shape, x.Rank()-1, weights.Shape[0])...)
	}
	return result
}
