package tpu

import (
	"hash/fnv"
	"io"
	"math"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// The sizes of a Summary.
const (
	HistogramBins = 16
	HeatMapSide   = 16
)

// Summary describes a tensor in a few hundred numbers at most. All of its floats are finite, except in Heat.
type Summary struct {
	// Holder is like "replica 1", or like "cores 0–3" for a value that each partition has for itself.
	Holder string
	Type   *ir.Type
	// Parts describe the tensors of a tuple.
	Parts []Summary
	// Min, Max and Mean are those of the finite elements.
	Min, Max, Mean   float64
	NaNs, Infinities int64
	// FirstNaN is the index of the first NaN, with an entry for each dimension.
	FirstNaN []int64
	// Histogram counts the finite elements in equal bins from Min to Max.
	Histogram [HistogramBins]int32
	// Heat is a picture of Rows × Columns cells. The last dimension runs across and all others down. A cell is the mean of the
	// elements that it covers, so for a small tensor these are the elements themselves.
	Heat          []float32
	Rows, Columns int
	// Unwritten counts the elements of a memref that were never written, which no other figure includes. If the cells are
	// the elements, Holes marks those.
	Unwritten int64
	Holes     []bool
	// Place tells where a memref starts. Text spells a value that is no array, or says why there are no numbers.
	Place, Text string

	// party orders the holders, and content is a hash of the elements.
	party   int
	content uint64
}

// Summarize describes a tensor, or the value of the variable to which it is a handle.
func Summarize(t *tensor.Tensor) Summary {
	t = t.Content()
	s := Summary{Type: t.Type()}
	if t.HasNumbers() && !s.survey(t) {
		s.measure(t)
		s.draw(t)
	}
	return s
}

func (s Summary) hasNaN() bool { return s.NaNs > 0 || slices.ContainsFunc(s.Parts, Summary.hasNaN) }

func (s *Summary) isHole(i int64) bool { return s.Holes != nil && s.Holes[i] }

func (s *Summary) measure(t *tensor.Tensor) {
	finite := 0.0
	for i := range t.Len() {
		switch x := t.At(i); {
		case s.isHole(i):
			s.Unwritten++
		case math.IsNaN(x):
			if s.NaNs++; s.NaNs == 1 {
				s.FirstNaN = tensor.Unravel(i, t.Shape)
			}
		case math.IsInf(x, 0):
			s.Infinities++
		case finite == 0:
			s.Min, s.Max, s.Mean, finite = x, x, x, 1
		default:
			finite++
			s.Min, s.Max, s.Mean = min(s.Min, x), max(s.Max, x), s.Mean+x/finite-s.Mean/finite
		}
	}
}

// binOf returns the place of a number in the histogram, or -1 if it is not finite.
func (s *Summary) binOf(x float64) int {
	if x == s.Max {
		return HistogramBins - 1
	}
	if share := (x/2 - s.Min/2) / (s.Max/2 - s.Min/2); share >= 0 && share <= 1 {
		return min(int(share*HistogramBins), HistogramBins-1)
	}
	return -1
}

func (s *Summary) count(x float64) {
	if bin := s.binOf(x); bin >= 0 {
		s.Histogram[bin]++
	}
}

func (s *Summary) draw(t *tensor.Tensor) {
	width := ir.Product(t.Shape[max(0, len(t.Shape)-1):])
	height := t.Len() / width
	rows, columns := min(height, HeatMapSide), min(width, HeatMapSide)
	sums, counts := make([]float64, rows*columns), make([]float64, rows*columns)
	for row := range height {
		for column := range width {
			if s.isHole(row*width + column) {
				continue
			}
			x, cell := t.At(row*width+column), row*rows/height*columns+column*columns/width
			sums[cell], counts[cell] = sums[cell]+x, counts[cell]+1
			s.count(x)
		}
	}
	s.Rows, s.Columns, s.Heat = int(rows), int(columns), make([]float32, len(sums))
	for cell := range sums {
		s.Heat[cell] = float32(sums[cell] / max(counts[cell], 1))
	}
}

// summarize records a value that was just defined.
func (t thread) summarize(name *ir.Value, v interp.Value) {
	lanes := lanesOf(v)
	for lane, value := range lanes {
		own := interp.TensorOf(name.Type(), value)
		if own == nil || name.Type().IsMemRef() {
			continue
		}
		s := t.memory.summaryOf(own)
		s.party, s.Holder = t.holderOf(lane, len(lanes))
		if s.hasNaN() && t.report.FirstNaN == 0 && !name.IsArg() {
			t.report.FirstNaN = t.code.Blame(name.Def()).ID()
		}
		if t.holder != nil {
			continue
		}
		list := t.report.Values[name.ID()]
		at, found := slices.BinarySearchFunc(list, s.party, func(s Summary, party int) int { return s.party - party })
		if found {
			list[at] = s
		} else {
			t.report.Values[name.ID()] = slices.Insert(list, at, s)
		}
	}
}

// summaryOf saves the work for a tensor that is only passed on, as by an island, a launch or a tuple.
func (m *memory) summaryOf(t *tensor.Tensor) Summary {
	if t.IsTuple() {
		s := Summary{Type: t.Type(), Parts: ir.Map(t.Parts, m.summaryOf)}
		for _, part := range s.Parts {
			s.content = s.content*31 + part.content
		}
		return s
	}
	if isToken(t.Elem) {
		return Summary{Type: t.Elem}
	}
	if h := m.held[t]; h != nil && t.Variable == nil {
		if h.summary == nil {
			h.summary = new(m.lastSummary(t))
		}
		return *h.summary
	}
	return m.lastSummary(t)
}

func (m *memory) lastSummary(t *tensor.Tensor) Summary {
	if t != m.summarized || t.Variable != nil {
		m.summarized, m.summary = t, Summarize(t)
		if m.hashesContent && t.HasNumbers() {
			hash := fnv.New64a()
			_, _ = io.WriteString(hash, t.Bytes())
			m.summary.content = hash.Sum64()
		}
	}
	return m.summary
}
