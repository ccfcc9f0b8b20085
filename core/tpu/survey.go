package tpu

import (
	"math"

	"github.com/passlens/passlens/core/tensor"
)

// mostUnsurveyed is the number of elements beyond which a tensor is summarized with vector code.
const mostUnsurveyed = HeatMapSide * HeatMapSide

// survey does the work of measure and draw for a large tensor of finite numbers, and returns false for any other.
func (s *Summary) survey(t *tensor.Tensor) bool {
	if t.Len() <= mostUnsurveyed {
		return false
	}
	survey := tensor.SurveyOf(t)
	if survey == nil || !s.drawSurvey(survey, t.Len()/t.Dim(-1), t.Dim(-1)) {
		return false
	}
	thresholds := make([]float32, HistogramBins-1)
	for i := range thresholds {
		thresholds[i] = s.startOf(i + 1)
	}
	left := t.Len()
	for bin, above := range append(survey.CountFrom(thresholds), 0) {
		s.Histogram[bin], left = int32(left-above), above
	}
	return true
}

// drawSurvey fills in the picture, the range and the mean, unless some number is not finite.
func (s *Summary) drawSurvey(survey *tensor.Survey, height, width int64) bool {
	rows, columns := edgesOfCells(height), edgesOfCells(width)
	heat, sums, total := make([]float32, 0, len(rows)*len(columns)), make([]float64, len(columns)), 0.0
	var top int64
	for _, bottom := range rows {
		clear(sums)
		if !survey.AddRows(sums, columns, top, bottom) {
			return false
		}
		var left int64
		for i, right := range columns {
			heat = append(heat, float32(sums[i]/float64((right-left)*(bottom-top))))
			total, left = total+sums[i], right
		}
		top = bottom
	}
	s.Rows, s.Columns, s.Heat = len(rows), len(columns), heat
	s.Min, s.Max = survey.Range()
	s.Mean = min(max(total/float64(height*width), s.Min), s.Max)
	return true
}

// edgesOfCells tells where each cell of a picture ends, along a side of some elements.
func edgesOfCells(elements int64) []int64 {
	edges := make([]int64, min(elements, HeatMapSide))
	cells := int64(len(edges))
	for cell := range cells {
		edges[cell] = ((cell+1)*elements + cells - 1) / cells
	}
	return edges
}

// startOf returns the smallest f32 from Min on that lies in a bin of the histogram, or beyond.
func (s *Summary) startOf(bin int) float32 {
	// A rank has the sign of its float, and the size of that one's other bits.
	rankOf := func(x float64) int64 {
		size := math.Float32bits(float32(math.Abs(x)))
		return int64(math.Copysign(float64(size), x))
	}
	floatOf := func(rank int64) float64 {
		size := math.Float32frombits(uint32(max(rank, -rank)))
		return math.Copysign(float64(size), float64(rank))
	}
	low, high := rankOf(s.Min), rankOf(s.Max)
	const slack = 2 // The even share is nearly always that close.
	guess := rankOf(s.Min + (s.Max-s.Min)/HistogramBins*float64(bin))
	if s.binOf(floatOf(max(low, guess-slack))) < bin && s.binOf(floatOf(min(high, guess+slack))) >= bin {
		low, high = max(low, guess-slack), min(high, guess+slack)
	}
	for low < high {
		if middle := (low + high) >> 1; s.binOf(floatOf(middle)) >= bin {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return float32(floatOf(low))
}
