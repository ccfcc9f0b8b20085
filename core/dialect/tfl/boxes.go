package tfl

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// suppress picks the box with the best score again and again, and drops those that overlap it too much. With a sigma,
// the others lose some of their score. It gives the indexes and scores, both padded with zeros, and their count.
func suppress(c *call, sigma float64) []*tensor.Tensor {
	scores, most := tensor.NeedFloats(c.Input("scores")).Floats(), c.Int("max_output_size")
	corners := tensor.NeedShape(c.Input("boxes"), int64(len(scores)), 4).Floats()
	overlapLimit, leastScore := c.Float("iou_threshold"), c.Float("score_threshold")
	indexes, kept := c.Zeros(ir.I32, most), c.Zeros(ir.F32, most)
	var count int64
	for ; count < most && len(scores) > 0; count++ {
		c.Tick(count)
		best := slices.Index(scores, slices.Max(scores))
		if best < 0 || scores[best] <= leastScore {
			break
		}
		indexes.SetInt(count, int64(best))
		kept.SetFloat(count, scores[best])
		for i := range scores {
			shared := overlap(corners[4*best:], corners[4*i:])
			if i == best || shared >= overlapLimit {
				scores[i] = math.Inf(-1)
			} else if sigma > 0 && scores[i] > leastScore {
				scores[i] *= math.Exp(-shared * shared / (2 * sigma))
			}
		}
	}
	return []*tensor.Tensor{indexes, kept, tensor.Scalar(ir.I32, count)}
}

// overlap returns the intersection over the union of two boxes, each given by two opposite corners.
func overlap(a, b []float64) float64 {
	areaA, areaB, shared := 1.0, 1.0, 1.0
	for axis := range 2 {
		lowA, highA := min(a[axis], a[axis+2]), max(a[axis], a[axis+2])
		lowB, highB := min(b[axis], b[axis+2]), max(b[axis], b[axis+2])
		areaA *= highA - lowA
		areaB *= highB - lowB
		shared *= max(0, min(highA, highB)-max(lowA, lowB))
	}
	if shared == 0 {
		return 0
	}
	return shared / (areaA + areaB - shared)
}
