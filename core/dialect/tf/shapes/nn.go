package shapes

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
)

func init() {
	define("BiasAdd BiasAddV1", func(q query) *ir.Type {
		return Meet(q.in(0), withDim(q.in(0), int64(channelAxis(q, q.in(0).Rank())), q.in(1).Dim(0)))
	})
	define("BiasAddGrad", func(q query) *ir.Type { return sized(q.in(0).Dim(channelAxis(q, q.in(0).Rank()))) })
	define("Conv2D Conv3D", func(q query) *ir.Type { return convolution(q, q.in(1).Dim(-1)) })
	define("DepthwiseConv2dNative", func(q query) *ir.Type { return convolution(q, times(q.in(1).Dim(-2), q.in(1).Dim(-1))) })
	define("Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput AvgPoolGrad AvgPool3DGrad", func(q query) *ir.Type {
		t := meetAll(ofRank(imageRank(q)), q.asShape(0))
		if q.Is("tf.Conv2DBackpropInput") {
			t = Meet(t, withDim(t, 0, q.in(2).Dim(0)))
		}
		return t
	})
	define("Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter", func(q query) *ir.Type {
		return meetAll(ofRank(imageRank(q)), q.asShape(1))
	})
	define("MaxPool MaxPool3D AvgPool AvgPool3D", func(q query) *ir.Type { return pooling(q, q.Attrs()) })
	define("MaxPoolV2", func(q query) *ir.Type {
		widths, _ := q.ints(1)
		strides, _ := q.ints(2)
		return pooling(q, q.Attrs().With("ksize", ir.IntArray(widths...)).With("strides", ir.IntArray(strides...)))
	})
	define("MaxPoolGrad MaxPoolGradV2 MaxPool3DGrad", func(q query) *ir.Type { return of(dimsOf(q.in(0), imageRank(q))) })
	defineMany("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", func(q query) []*ir.Type {
		y, channels := normalized(q, 1)
		return ir.Types(y, channels, channels, channels, channels)
	})
	defineMany("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", func(q query) []*ir.Type {
		dx, channels := normalized(q, 2)
		return ir.Types(dx, channels, channels, sized(0), sized(0))
	})
	defineMany("SoftmaxCrossEntropyWithLogits", func(q query) []*ir.Type {
		dims := dimsOf(meetAll(broadcast(q), q.in(0), q.in(1)), 2)
		return ir.Types(of(dims[:1]), of(dims))
	})
	defineMany("SparseSoftmaxCrossEntropyWithLogits", func(q query) []*ir.Type {
		batch := max(q.in(0).Dim(0), q.in(1).Dim(0))
		return ir.Types(sized(batch), sized(batch, q.in(0).Dim(1)))
	})
	define("ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeNearestNeighborGrad", func(q query) *ir.Type {
		return sized(q.in(0).Dim(0), q.asShape(1).Dim(0), q.asShape(1).Dim(1), q.in(0).Dim(3))
	})
	define("ResizeBilinearGrad", like(1))
	define("SpaceToDepth", func(q query) *ir.Type { return blocked(q, over, times) })
	define("DepthToSpace", func(q query) *ir.Type { return blocked(q, times, over) })
	define("SpaceToBatchND", func(q query) *ir.Type {
		return batched(q, times, func(size, block, margin int64) int64 { return over(plus(size, margin), block) })
	})
	define("BatchToSpaceND", func(q query) *ir.Type {
		return batched(q, over, func(size, block, margin int64) int64 { return times(size, block) - margin })
	})
}

func channelAxis(q query, rank int) int { return kernel.ChannelAxis(q.Attrs(), rank) }

func imageRank(q query) int {
	if strings.Contains(q.Name(), "3D") || len(q.Attr("data_format").Str()) == len("NDHWC") {
		return 5
	}
	return 4
}

// slide returns the shape of operand 0 after a window has moved along its spatial axes.
func slide(q query, attrs ir.Attrs, channels int64, width func(axis, spatial int) int64) *ir.Type {
	dims, spatial := dimsOf(q.in(0), imageRank(q)), 0
	for axis := 1; axis < len(dims); axis++ {
		if axis == channelAxis(q, len(dims)) {
			dims[axis] = channels
			continue
		}
		sweep, _ := kernel.SweepOf(attrs, axis, dims[axis], width(axis, spatial))
		dims[axis], spatial = sweep.Count, spatial+1
	}
	return of(dims)
}

func convolution(q query, channels int64) *ir.Type {
	if !q.in(1).HasRank() {
		return withDim(ofRank(imageRank(q)), 0, q.in(0).Dim(0))
	}
	return slide(q, q.Attrs(), channels, func(_, spatial int) int64 { return q.in(1).Dim(spatial) })
}

func pooling(q query, attrs ir.Attrs) *ir.Type {
	channels := q.in(0).Dim(channelAxis(q, imageRank(q)))
	return slide(q, attrs, channels, func(axis, _ int) int64 { return attrs.Get("ksize").At(axis).IntOr(dynamic) })
}

// normalized returns the shape of operand 0, and that of a vector over its channels, of which the scale is one.
func normalized(q query, scale int) (whole, channels *ir.Type) {
	dims := dimsOf(q.in(0), imageRank(q))
	axis := channelAxis(q, len(dims))
	dims[axis] = max(dims[axis], q.in(scale).Dim(0))
	return of(dims), sized(dims[axis])
}

// blocked trades the spatial dimensions against the channels.
func blocked(q query, space, depth func(size, block int64) int64) *ir.Type {
	dims, block := dimsOf(q.in(0), 4), q.Attr("block_size").Int()
	for axis := 1; axis < len(dims); axis++ {
		if axis == channelAxis(q, len(dims)) {
			dims[axis] = depth(dims[axis], block*block)
		} else {
			dims[axis] = space(dims[axis], block)
		}
	}
	return of(dims)
}

// batched trades the spatial dimensions against the batch.
func batched(q query, batch func(size, block int64) int64, space func(size, block, margin int64) int64) *ir.Type {
	blocks, _ := q.ints(1)
	margins, _ := q.ints(2)
	dims := slices.Clone(q.in(0).Shape())
	if blocks == nil || len(margins) != 2*len(blocks) || len(dims) <= len(blocks) {
		return ofRank(q.in(0).Rank())
	}
	for i, block := range blocks {
		dims[0], dims[i+1] = batch(dims[0], block), space(dims[i+1], block, margins[2*i]+margins[2*i+1])
	}
	return of(dims)
}
