package ops

import (
	"cmp"
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// visionOps are those that models for images have around their networks.
func visionOps(s *specs) {
	s.addUnregistered("ResizeBicubic", "images; size", spec{Infer: resized("images"), Eval: eval(resizeBicubic)})
	s.add("ExtractImagePatches", spec{Eval: eval(imagePatches)})
	s.add("NonMaxSuppressionV3", spec{Eval: eval(suppressOverlaps)})
	s.add("NonMaxSuppressionV4", spec{Eval: evalAll(func(c *call) []*tensor.Tensor {
		picked := suppressOverlaps(c)
		count := tensor.Scalar(ir.I32, picked.Len())
		if c.Flag("pad_to_max_output_size") {
			picked = c.Pad(picked, []tensor.Margin{{After: c.Int("max_output_size") - picked.Len()}}, nil)
		}
		return []*tensor.Tensor{picked, count}
	})})
}

func resizeBicubic(c *call) *tensor.Tensor {
	x, size := c.Cast(tensor.NeedRank(c.Input("images"), 4), ir.F32), tensor.NeedShape(c.Input("size"), 2)
	for _, axis := range []int64{1, 2} {
		count := size.Int(axis - 1)
		sum := c.Zeros(ir.F32, tensor.WithDim(x.Shape, axis, count)...)
		for tap := range 4 {
			pixels, weights := c.Zeros(ir.I64, count), c.Zeros(ir.F32, count)
			for i := range count {
				at, shares := cubicTaps(sampling(c, false), i, x.Shape[axis], count)
				pixels.SetInt(i, at[tap])
				weights.SetFloat(i, shares[tap])
			}
			weighted := c.Combine(tensor.Multiply, c.Gather(x, pixels, axis, 0), weights.AlongAxis(axis, 4))
			sum = c.Combine(tensor.Add, sum, weighted)
		}
		x = sum
	}
	return x
}

// cubicTaps returns the four pixels of which one of a resized axis is made, and their weights.
func cubicTaps(s tensor.Sampling, index, size, resized int64) (pixels [4]int64, weights [4]float64) {
	const tableSteps = 1024 // TensorFlow looks its weights up
	scale, sharpness := float32(size)/float32(resized), -0.75
	if s.AlignCorners && resized > 1 {
		scale = float32(size-1) / float32(resized-1)
	}
	at := float64(float32(index) * scale)
	if s.HalfPixel {
		at, sharpness = float64(float32((float32(index)+0.5)*scale)-0.5), -0.5
	}
	share, total := math.RoundToEven((at-math.Floor(at))*tableSteps)/tableSteps, 0.0
	for tap := range pixels {
		pixel, d := int64(math.Floor(at))+int64(tap)-1, math.Abs(float64(tap)-1-share)
		pixels[tap] = min(max(pixel, 0), size-1)
		switch {
		case s.HalfPixel && pixels[tap] != pixel:
		case d <= 1:
			weights[tap] = ((sharpness+2)*d-sharpness-3)*d*d + 1
		default:
			weights[tap] = sharpness * (((d-5)*d+8)*d - 4)
		}
		total += weights[tap]
	}
	for tap := range weights {
		weights[tap] /= total
	}
	return pixels, weights
}

// imagePatches puts the pixels of each window into the channels of one.
func imagePatches(c *call) *tensor.Tensor {
	x := tensor.NeedRank(c.Input("images"), 4)
	margins, picks := make([]tensor.Margin, 4), make([]*tensor.Tensor, 4)
	for _, axis := range []int{1, 2} {
		window, stride, rate := c.Attr("ksizes").IntAt(axis), c.Attr("strides").IntAt(axis), c.Attr("rates").IntAt(axis)
		size, span := x.Shape[axis], (window-1)*rate+1
		count := (size - span + stride) / stride
		if c.Attr("padding").Str() == "SAME" {
			count = (size + stride - 1) / stride
			padding := max(0, (count-1)*stride+span-size)
			margins[axis] = tensor.Margin{Before: padding / 2, After: padding - padding/2}
		}
		picks[axis] = c.Zeros(ir.I64, count, window)
		for i := range count * window {
			picks[axis].SetInt(i, i/window*stride+i%window*rate)
		}
	}
	windows := c.Gather(c.Gather(c.Pad(x, margins, nil), picks[2], 2, 0), picks[1], 1, 0)
	patches := c.Transpose(windows, 0, 1, 3, 2, 4, 5)
	return patches.WithShape(patches.Shape[0], patches.Shape[1], patches.Shape[2], ir.Product(patches.Shape[3:]))
}

// suppressOverlaps picks boxes by their scores, and passes over those that overlap one that it has picked.
func suppressOverlaps(c *call) *tensor.Tensor {
	scores := tensor.NeedRank(c.Input("scores"), 1)
	boxes := tensor.NeedShape(c.Input("boxes"), scores.Len(), 4)
	order := tensor.Count(scores.Len())
	slices.SortStableFunc(order, func(a, b int64) int { return cmp.Compare(scores.At(b), scores.At(a)) })
	var picked []int64
	for _, box := range order {
		if int64(len(picked)) >= c.Int("max_output_size") || scores.At(box) <= c.Float("score_threshold") {
			break
		}
		overlaps := func(other int64) bool { return Overlap(boxes, box, other) > c.Float("iou_threshold") }
		if !slices.ContainsFunc(picked, overlaps) {
			picked = append(picked, box)
		}
	}
	return tensor.Vector(ir.I32, picked...)
}

// Overlap returns the intersection over the union of two boxes. Each is a row that has two opposite corners.
func Overlap(boxes *tensor.Tensor, a, b int64) float64 {
	extent := func(box, axis int64) (low, high float64) {
		first, second := boxes.At(4*box+axis), boxes.At(4*box+axis+2)
		return min(first, second), max(first, second)
	}
	areaA, areaB, shared := 1.0, 1.0, 1.0
	for axis := range int64(2) {
		lowA, highA := extent(a, axis)
		lowB, highB := extent(b, axis)
		areaA *= highA - lowA
		areaB *= highB - lowB
		shared *= max(0, min(highA, highB)-max(lowA, lowB))
	}
	if shared == 0 {
		return 0
	}
	return shared / (areaA + areaB - shared)
}
