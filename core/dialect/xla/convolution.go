package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// patchElements is about how many elements of the input's windows are unrolled into a matrix at a time.
const patchElements = 1 << 16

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
	// The filter becomes [output feature, spatial..., input feature].
	filter = tensor.NeedRank(filter, rank)
	filter = c.Transpose(filter, c.convolutionOrder("kernel", "output_feature", "input_feature", rank)...)
	for axis, isReversed := range c.perAxis("window_reversal", rank-2, 0) {
		if isReversed != 0 {
			filter = c.Reverse(filter, int64(axis)+1)
		}
	}
	around := func(list []int64, ends ...int64) []int64 { return slices.Concat(ends, list, ends) }
	edges = needLength("padding", edges, 2*(rank-2))
	x = c.padded(x, c.Zeros(x.Elem), paddingOf(around(edges, 0, 0), around(c.steps("lhs_dilation", rank-2), 1)))
	w := window{
		sizes:     tensor.WithDim(filter.Shape, 0, 1),
		strides:   around(c.steps("window_strides", rank-2), 1),
		dilations: around(c.steps("rhs_dilation", rank-2), 1),
	}
	result := c.converted(c.convolveGroups(x, filter, w), c.elem(0))
	return c.Transpose(result, tensor.Inverse(c.convolutionOrder("output", "batch", "feature", rank))...)
}

// convolveGroups multiplies the windows of each group, of features or of the batch, with its share of the filter.
func (c *call) convolveGroups(x, filter *tensor.Tensor, w window) *tensor.Tensor {
	ofFeatures, ofBatch := c.Attrs.Get("feature_group_count").IntOr(1), c.Attrs.Get("batch_group_count").IntOr(1)
	groups, features, last := max(ofFeatures, ofBatch), filter.Dim(0), x.Rank()-1
	if min(ofFeatures, ofBatch) != 1 || features%groups != 0 || x.Dim(0)%ofBatch != 0 ||
		x.Dim(last) != filter.Dim(last)*ofFeatures {
		const message = "has a shape mismatch: a batch of %d with %d features does not fit a kernel from %d to %d features"
		tensor.Failf(message+" in %d groups", x.Dim(0), x.Dim(last), filter.Dim(last), features, groups)
	}
	// The windows are those of the first group, and the others lie at even distances from them.
	distance := filter.Dim(last)
	if ofBatch > 1 {
		distance = x.Len() / ofBatch
	}
	w.strides[last] = max(1, x.Dim(last))
	counts, starts, offsets := c.slide(w, tensor.WithDim(x.Shape, 0, x.Dim(0)/ofBatch))
	result := c.Zeros(x.Elem, tensor.WithDim(counts, last, features)...)
	if result.Len() == 0 || len(offsets) == 0 {
		return result
	}
	weights := filter.WithShape(groups, features/groups, int64(len(offsets)))
	products := c.products()
	var done int64
	for some := range slices.Chunk(starts, max(1, patchElements/len(offsets)/int(groups), 16/int(groups))) {
		var inGroups []int64
		for group := range groups {
			for _, start := range some {
				inGroups = append(inGroups, start+group*distance)
			}
		}
		patches := c.Take(x, inGroups, offsets).WithShape(groups, int64(len(some)), int64(len(offsets)))
		sums := c.Transpose(products.MatMul(patches, weights, false, true), 1, 0, 2)
		result.CopySpan(done, sums, 0, sums.Len())
		done += sums.Len()
	}
	return result
}

func convolutionWork(in *Instruction, inputs []*ir.Type, result *ir.Type) opspec.Matmul {
	filter := inputs[1]
	features := filter.Shape()[in.number("kernel_output_feature_dimension")]
	return opspec.Matmul{Batch: 1, M: result.NumElements() / features, K: filter.NumElements() / features, N: features}
}
