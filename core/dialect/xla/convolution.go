package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// convolutionOrder returns the axes of "input", "kernel" or "output": the spatial ones between two that have names.
func (in *Instruction) convolutionOrder(side, first, last string, rank int64) []int64 {
	order := []int64{in.number(side + "_" + first + "_dimension")}
	order = append(order, in.list(side+"_spatial_dimensions")...)
	order = append(order, in.number(side+"_"+last+"_dimension"))
	name := "the dimensions of its " + side
	return needAxes(name, needLength(name, order, rank), rank)
}

func staticConvolution(c *call) *tensor.Tensor {
	return c.convolve(c.perAxis("padding", 2*max(0, c.operand(0).Rank()-2), 0))
}

func dynamicConvolution(c *call) *tensor.Tensor { return c.convolve(c.sizes(2)) }

func (c *call) convolve(edges []int64) *tensor.Tensor {
	x, filter := c.factors()
	rank := x.Rank()
	x = c.Transpose(x, c.convolutionOrder("input", "batch", "feature", rank)...)
	// The filter becomes [spatial..., input feature, output feature].
	order := c.convolutionOrder("kernel", "output_feature", "input_feature", rank)
	filter = c.Transpose(tensor.NeedRank(filter, rank), append(order[1:], order[0])...)
	for axis, isReversed := range c.perAxis("window_reversal", rank-2, 0) {
		if isReversed != 0 {
			filter = c.Reverse(filter, int64(axis))
		}
	}
	around := func(list []int64, ends ...int64) []int64 { return slices.Concat(ends, list, ends) }
	edges = needLength("padding", edges, 2*(rank-2))
	x = c.padded(x, c.Zeros(x.Elem), paddingOf(around(edges, 0, 0), around(c.steps("lhs_dilation", rank-2), 1)))
	w := window{
		sizes:     filter.Shape[:rank-2],
		strides:   c.steps("window_strides", rank-2),
		dilations: c.steps("rhs_dilation", rank-2),
	}
	result := c.converted(c.convolveGroups(x, filter, w), c.elem(0))
	return c.Transpose(result, tensor.Inverse(c.convolutionOrder("output", "batch", "feature", rank))...)
}

// convolveGroups convolves each group, of features or of the batch, with its share of the filter.
func (c *call) convolveGroups(x, filter *tensor.Tensor, w window) *tensor.Tensor {
	ofFeatures, ofBatch := c.Attrs.Get("feature_group_count").IntOr(1), c.Attrs.Get("batch_group_count").IntOr(1)
	groups, inputs, features := max(ofFeatures, ofBatch), filter.Dim(-2), filter.Dim(-1)
	if min(ofFeatures, ofBatch) != 1 || features%groups != 0 || x.Dim(0)%ofBatch != 0 || x.Dim(-1) != inputs*ofFeatures {
		const message = "has a shape mismatch: a batch of %d with %d features does not fit a kernel from %d to %d features"
		tensor.Failf(message+" in %d groups", x.Dim(0), x.Dim(-1), inputs, features, groups)
	}
	shape := slices.Concat([]int64{x.Dim(0) / ofBatch}, w.counts(x.Shape[1:x.Rank()-1]), []int64{features})
	if slices.Contains(shape, 0) || filter.Len() == 0 {
		return c.Zeros(x.Elem, shape...)
	}
	if ofBatch > 1 {
		x = c.Concat(c.SplitEvenly(x, 0, int(ofBatch)), -1) // Its groups become groups of features.
	}
	sweeps := make([]tensor.Sweep, len(w.sizes))
	for axis := range sweeps {
		sweeps[axis] = tensor.Sweep{Stride: w.strides[axis], Dilation: w.dilations[axis]}
	}
	return c.products().Convolve(x, filter, sweeps)
}

func convolutionWork(in *Instruction, inputs []*ir.Type, result *ir.Type) opspec.Matmul {
	filter := inputs[1]
	features := filter.Shape()[in.number("kernel_output_feature_dimension")]
	return opspec.Matmul{Batch: 1, M: result.NumElements() / features, K: filter.NumElements() / features, N: features}
}
