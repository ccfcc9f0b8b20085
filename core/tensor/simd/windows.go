package simd

import (
	"slices"
	"unsafe"

	"github.com/passlens/passlens/core/tensor/simd/code"
)

// Windows is a convolution of one image, in which each channel has a filter of its own. No size is 0.
type Windows struct {
	// OfInts says that the words are integers, which wrap.
	OfInts bool
	// Out has a row of channels for each window, Image one for each pixel, and Weights one for each tap.
	Out, Image, Weights []Word
	// Pixels lists the one under each tap of each window. A negative one lies in the padding, and is left out.
	Pixels         []int32
	Taps, Channels int64
}

// Compute writes the sums to Out.
func (w *Windows) Compute() {
	u, done := share(w.Channels, code.WindowVectors, int64(len(w.Pixels)))
	hasNaN := done > 0 && w.computeOn(u, done)
	switch {
	case done == w.Channels:
	case w.OfInts:
		sumWindows[int32](w, done)
	default:
		sumWindows[float32](w, done)
		hasNaN = true // It may have.
	}
	if hasNaN {
		w.rows(w.Out).unifyNaNs(w.count(), w.Channels)
	}
}

func (w *Windows) count() int64 { return int64(len(w.Pixels)) / w.Taps }

func (w *Windows) rows(words []Word) Rows { return Rows{words, w.Channels} }

func (w *Windows) computeOn(u *unit, channels int64) (hasNaN bool) {
	arguments := code.Arguments{
		Out:   w.rows(w.Out).start(w.count(), channels),
		A:     w.rows(w.Image).start(int64(max(0, slices.Max(w.Pixels)))+1, channels),
		B:     w.rows(w.Weights).start(w.Taps, channels),
		Table: unsafe.Pointer(&w.Pixels[0]),
		AStep: w.Channels * wordBytes,
		Rows:  w.count(), Columns: channels, Depth: w.Taps,
	}
	if w.OfInts {
		return u.run(code.IntWindows, arguments)
	}
	return u.run(code.FloatWindows, arguments)
}

// sumWindows computes the channels from first on.
func sumWindows[N number](w *Windows, first int64) {
	rest := func(words []Word, row int64) []N { return as[N](words[row*w.Channels+first : (row+1)*w.Channels]) }
	for window := range w.count() {
		sums := rest(w.Out, window)
		clear(sums)
		for tap, pixel := range w.Pixels[window*w.Taps:][:w.Taps] {
			if pixel < 0 {
				continue
			}
			values, weights := rest(w.Image, int64(pixel)), rest(w.Weights, int64(tap))
			for i := range sums {
				sums[i] += unfused(values[i], weights[i])
			}
		}
	}
}
