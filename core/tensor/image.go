package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Sampling says where the pixels of a resized image come from.
type Sampling struct {
	// Nearest takes one pixel, and does not blend four.
	Nearest bool
	// AlignCorners maps the corner pixels onto each other, and HalfPixel measures from the centers of pixels.
	AlignCorners, HalfPixel bool
}

// sample tells between which two of size pixels the one at an index of a resized axis lies, and how near to the second.
func (s Sampling) sample(index, size, resized int64) (pixels [2]int64, share float64) {
	scale := float32(size) / float32(resized)
	if s.AlignCorners && resized > 1 {
		scale = float32(size-1) / float32(resized-1)
	}
	var center float32
	if s.HalfPixel {
		center = 0.5
	}
	at := float64((float32(index) + center) * scale)
	if s.Nearest {
		if s.AlignCorners {
			at += 0.5
		}
		nearest := min(int64(at), size-1)
		return [2]int64{nearest, nearest}, 0
	}
	at -= float64(center)
	low, high := math.Floor(at), math.Ceil(at)
	return [2]int64{max(int64(low), 0), min(int64(high), size-1)}, at - low
}

// each visits each pair of an element of some images and one of their resized form, with the weight that joins them.
func (s Sampling) each(image, resized []int64, visit func(from, to int64, weight float64)) {
	channels := image[3]
	for pixel := range ir.Product(resized[:3]) {
		batch := pixel / resized[2] / resized[1]
		rows, down := s.sample(pixel/resized[2]%resized[1], image[1], resized[1])
		columns, across := s.sample(pixel%resized[2], image[2], resized[2])
		weights := [4]float64{(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across}
		for corner, weight := range weights {
			if weight == 0 {
				continue
			}
			from := (batch*image[1]+rows[corner/2])*image[2] + columns[corner%2]
			for channel := range channels {
				visit(from*channels+channel, pixel*channels+channel, weight)
			}
		}
	}
}

func resizedShape(x *Tensor, size []int64) []int64 {
	if len(size) != 2 {
		Failf("needs a height and a width, but got %v", size)
	}
	return []int64{NeedRank(x, 4).Shape[0], size[0], size[1], x.Shape[3]}
}

// Resize gives images another height and width, and another element type.
func (m *Math) Resize(x *Tensor, size []int64, s Sampling, elem *ir.Type) *Tensor {
	shape := resizedShape(x, size)
	if s.Nearest {
		result := m.Zeros(x.Elem, shape...)
		s.each(x.Shape, shape, func(from, to int64, _ float64) { result.CopySpan(to, x, from, 1) })
		return m.Cast(result, elem)
	}
	result := m.Zeros(ir.F64, shape...)
	sums := elements[float64](result)
	s.each(x.Shape, shape, func(from, to int64, weight float64) { sums[to] += weight * x.At(from) })
	return m.Cast(result, elem)
}

// ResizeGradient returns the gradient of Resize by images of some height and width, given that by its result.
func (m *Math) ResizeGradient(gradient *Tensor, size []int64, s Sampling, elem *ir.Type) *Tensor {
	shape := resizedShape(NeedFloats(gradient), size)
	sums := m.scratch(shape...)
	s.each(shape, gradient.Shape, func(from, to int64, weight float64) { sums[from] += weight * gradient.At(to) })
	return m.Rounded(elem, shape, sums)
}

// regrouped views x in a finer shape, and transposes that.
func (m *Math) regrouped(x *Tensor, shape []int64, order ...int64) *Tensor {
	if ir.Product(shape) != x.Len() {
		Failf("has a shape mismatch: %s cannot be cut into whole blocks", x.Type())
	}
	return m.Transpose(x.WithShape(shape...), order...)
}

// SpaceToDepth moves each square block of pixels into the channels of one pixel.
func (m *Math) SpaceToDepth(x *Tensor, block int64) *Tensor {
	images, depth := NeedRank(x, 4).Shape[0], x.Shape[3]
	height, width := x.Shape[1]/block, x.Shape[2]/block
	moved := m.regrouped(x, []int64{images, height, block, width, block, depth}, 0, 1, 3, 2, 4, 5)
	return moved.WithShape(images, height, width, block*block*depth)
}

// DepthToSpace undoes SpaceToDepth.
func (m *Math) DepthToSpace(x *Tensor, block int64) *Tensor {
	images, depth := NeedRank(x, 4).Shape[0], x.Shape[3]/block/block
	height, width := x.Shape[1], x.Shape[2]
	moved := m.regrouped(x, []int64{images, height, width, block, block, depth}, 0, 1, 3, 2, 4, 5)
	return moved.WithShape(images, height*block, width*block, depth)
}

// blockLayout relates padded images to their batched form, which they are when cut into the shape fine and transposed
// by order.
func blockLayout(padded, blocks []int64) (fine, order, batched []int64) {
	fine = []int64{padded[0]}
	batched = WithDim(padded, 0, padded[0]*ir.Product(blocks))
	var inner, outer []int64
	for i, block := range blocks {
		batched[i+1] /= block
		fine = append(fine, batched[i+1], block)
		outer = append(outer, int64(2*i+1))
		inner = append(inner, int64(2*i+2))
	}
	order = slices.Concat(inner, []int64{0}, outer, []int64{int64(len(fine))})
	fine = append(fine, ir.Product(padded[len(blocks)+1:]))
	return fine, order, batched
}

// spatialMargins adds empty margins for the batch and for the dimensions after the spatial ones.
func spatialMargins(margins []Margin, rank int64) []Margin {
	all := make([]Margin, rank)
	copy(all[1:], margins)
	return all
}

// SpaceToBatch pads the spatial dimensions, and makes an image of each place within a block.
func (m *Math) SpaceToBatch(x *Tensor, blocks []int64, margins []Margin) *Tensor {
	padded := m.Pad(x, spatialMargins(margins, x.Rank()), nil)
	fine, order, batched := blockLayout(padded.Shape, blocks)
	return m.regrouped(padded, fine, order...).WithShape(batched...)
}

// BatchToSpace undoes SpaceToBatch.
func (m *Math) BatchToSpace(x *Tensor, blocks []int64, margins []Margin) *Tensor {
	shape := WithDim(x.Shape, 0, x.Shape[0]/ir.Product(blocks))
	for i, block := range blocks {
		shape[i+1] *= block
	}
	fine, order, _ := blockLayout(shape, blocks)
	padded := m.regrouped(x, pick(fine, order), Inverse(order)...).WithShape(shape...)
	return m.Crop(padded, spatialMargins(margins, x.Rank()))
}
