package tfl

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// suppress picks the box with the best score again and again, and drops those that overlap it too much. With a sigma,
// the others lose some of their score. It gives the indexes and scores, both padded with zeros, and their count.
func suppress(c *call, sigma float64) []*tensor.Tensor {
	scores, most := tensor.NeedFloats(c.Input("scores")).Floats(), c.Int("max_output_size")
	boxes := tensor.NeedShape(c.Input("boxes"), int64(len(scores)), 4)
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
			shared := ops.Overlap(boxes, int64(best), int64(i))
			if i == best || shared >= overlapLimit {
				scores[i] = math.Inf(-1)
			} else if sigma > 0 && scores[i] > leastScore {
				scores[i] *= math.Exp(-shared * shared / (2 * sigma))
			}
		}
	}
	return []*tensor.Tensor{indexes, kept, tensor.Scalar(ir.I32, count)}
}
