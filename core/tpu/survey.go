package tpu

import (
	"math"

	"github.com/passlens/passlens/core/tensor"
)

// leastSurveyed is the number of elements from which a tensor is summarized with vector code.
const leastSurveyed = 1 << 10

// survey does the work of measure and draw for a large tensor of finite numbers, and returns false for any other.
func (s *Summary) survey(t *tensor.Tensor) bool {
	if t.Len() < leastSurveyed {
		return false
	}
	survey, isFinite := tensor.SurveyOf(t)
	if !isFinite {
		return false
	}
	s.Min, s.Max = survey.Min, survey.Max
	s.drawSurvey(survey, t.Len()/t.Dim(-1), t.Dim(-1))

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

// drawSurvey fills in the picture and the mean.
func (s *Summary) drawSurvey(survey tensor.Survey, height, width int64) {
	rows, columns := min(height, HeatMapSide), min(width, HeatMapSide)
	// edge returns the first of some things that falls into one of so many cells.
	edge := func(cell, cells, things int64) int64 { return (cell*things + cells - 1) / cells }
	s.Rows, s.Columns, s.Heat = int(rows), int(columns), make([]float32, 0, rows*columns)
	sums, total := make([]float64, width), 0.0
	for row := range rows {
		top, bottom := edge(row, rows, height), edge(row+1, rows, height)
		clear(sums)
		survey.AddRows(sums, top, bottom)
		for column := range columns {
			covered, sum := sums[edge(column, columns, width):edge(column+1, columns, width)], 0.0
			for _, x := range covered {
				sum += x
			}
			s.Heat = append(s.Heat, float32(sum/float64(int64(len(covered))*(bottom-top))))
			total += sum
		}
	}
	s.Mean = min(max(total/float64(height*width), s.Min), s.Max)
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
	for low < high {
		if middle := (low + high) >> 1; s.binOf(floatOf(middle)) >= bin {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return float32(floatOf(low))
}
