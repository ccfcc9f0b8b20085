package ops

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func imageOps(s *specs) {
	s.add("ResizeBilinear", spec{Infer: resized("images"), Eval: eval(Resize("images", false))})
	s.add("ResizeNearestNeighbor", spec{Infer: resized("images"), Eval: eval(Resize("images", true))})
	s.add("ResizeBilinearGrad", spec{Infer: like("original_image"), Eval: eval(func(c *call) *tensor.Tensor {
		size := tensor.NeedRank(c.Input("original_image"), 4).Shape[1:3]
		return c.ResizeGradient(c.Input("grads"), size, sampling(c, false), c.Elem(0))
	})})
	s.add("ResizeNearestNeighborGrad", spec{Infer: resized("grads"), Eval: eval(func(c *call) *tensor.Tensor {
		return c.ResizeGradient(c.Input("grads"), c.Ints("size"), sampling(c, true), c.Elem(0))
	})})

	s.add("SpaceToDepth", blocked(dim.Over, dim.Times, (*tensor.Math).SpaceToDepth))
	s.add("DepthToSpace", blocked(dim.Times, dim.Over, (*tensor.Math).DepthToSpace))
	s.add("SpaceToBatchND", spec{
		Infer: batched("paddings", dim.Times, func(size, block, margin int64) int64 {
			return dim.Over(dim.Plus(size, margin), block)
		}),
		Eval: eval(InBlocks("paddings", (*tensor.Math).SpaceToBatch)),
	})
	s.add("BatchToSpaceND", spec{
		Infer: batched("crops", dim.Over, func(size, block, margin int64) int64 {
			return dim.Times(size, block) - margin
		}),
		Eval: eval(InBlocks("crops", (*tensor.Math).BatchToSpace)),
	})
}

func resized(input string) opspec.Inferrer {
	return infer(func(q query) *ir.Type {
		t, size := q.Type(input), q.AsShape("size")
		return dim.Of(t.Dim(0), size.Dim(0), size.Dim(1), t.Dim(3))
	})
}

func sampling(c *call, nearest bool) tensor.Sampling {
	return tensor.Sampling{
		Nearest:      nearest,
		AlignCorners: c.Flag("align_corners"),
		HalfPixel:    c.Flag("half_pixel_centers"),
	}
}

// Resize is the kernel that gives the images in an operand the height and width in the operand size.
func Resize(input string, nearest bool) tensorop.Kernel {
	return func(c *call) *tensor.Tensor {
		return c.Resize(c.Input(input), c.Ints("size"), sampling(c, nearest), c.Elem(0))
	}
}

// scaling changes a size by a factor.
type scaling func(size, factor int64) int64

// blocked is the spec of an op that trades the spatial dimensions against the channels.
func blocked(space, depth scaling, move func(*tensor.Math, *tensor.Tensor, int64) *tensor.Tensor) spec {
	return spec{
		InferNeeds: "data_format",
		Infer: infer(func(q query) *ir.Type {
			sizes, block := dim.List(q.Type("input"), 4), q.Attr("block_size").Int()
			for _, axis := range spatialAxes(q.Op, len(sizes)) {
				sizes[axis] = space(sizes[axis], block)
			}
			channels := ChannelAxis(q.Op, len(sizes))
			sizes[channels] = depth(sizes[channels], block*block)
			return dim.Join(sizes)
		}),
		Eval: eval(func(c *call) *tensor.Tensor {
			return inDataFormat(c, move(c.Math, image(c, "input"), c.Attr("block_size").Int()))
		}),
	}
}

// batched is the rule of an op that trades the spatial dimensions against the batch.
func batched(marginOperand string, batch scaling, space func(size, block, margin int64) int64) opspec.Inferrer {
	return infer(func(q query) *ir.Type {
		blocks, _ := q.Ints("block_shape")
		margins, _ := q.Ints(marginOperand)
		sizes := slices.Clone(q.Type("input").Shape())
		if blocks == nil || len(margins) != 2*len(blocks) || len(sizes) <= len(blocks) {
			return dim.OfRank(q.Type("input").Rank())
		}
		for i, block := range blocks {
			sizes[0] = batch(sizes[0], block)
			sizes[i+1] = space(sizes[i+1], block, margins[2*i]+margins[2*i+1])
		}
		return dim.Join(sizes)
	})
}

// BlockMove moves blocks of pixels to or from the batch.
type BlockMove func(m *tensor.Math, x *tensor.Tensor, blocks []int64, margins []tensor.Margin) *tensor.Tensor

// InBlocks is the kernel that moves blocks of block_shape in the operand input, with the margins in another.
func InBlocks(marginOperand string, move BlockMove) tensorop.Kernel {
	return func(c *call) *tensor.Tensor {
		blocks := c.Ints("block_shape")
		return move(c.Math, c.Input("input"), blocks, tensor.Margins(c.Input(marginOperand), int64(len(blocks))))
	}
}
