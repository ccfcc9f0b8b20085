package tensor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Sweep is how a window moves along one spatial axis of an image. Images have the batch first and the channels last.
type Sweep struct {
	Width, Stride, Dilation int64
	// Padding is the margin around the image, unless Same asks for just enough to put a window at every stride.
	Padding Margin
	Same    bool
}

// Over returns how many windows fit along an axis of some size, and how far before its start the first one lies. The
// count is dynamic if what it depends on is.
func (s Sweep) Over(size int64) (count, before int64, err error) {
	reach := (s.Width-1)*s.Dilation + 1
	switch {
	case s.Stride <= 0 || s.Dilation <= 0:
		return ir.Dynamic, 0, errors.New("needs a positive stride and dilation for each spatial dimension")
	case size == ir.Dynamic || s.Width == ir.Dynamic && !s.Same:
		return ir.Dynamic, 0, nil
	case s.Same:
		count = (size + s.Stride - 1) / s.Stride
		return count, max(0, (count-1)*s.Stride+reach-size) / 2, nil
	}
	padded := s.Padding.Before + size + s.Padding.After
	count = (padded - reach + s.Stride) / s.Stride
	if count < 0 {
		const message = "has a shape mismatch: a window of %d does not fit a dimension of %d"
		return ir.Dynamic, 0, fmt.Errorf(message, reach, padded)
	}
	return count, s.Padding.Before, nil
}

// windows lists which pixels of an image each position of a window covers. Convolutions and poolings of any number of
// dimensions are loops over it.
type windows struct {
	// pixels has taps entries for each position: the index of a pixel, or -1 in the padding.
	pixels          []int32
	positions, taps int64
	// images, area and channels are the sizes of the input, and grid is the spatial shape of the output.
	images, area, channels int64
	grid                   []int64
}

func (m *Math) windowsOf(shape []int64, sweeps []Sweep) windows {
	rank := len(shape)
	if rank != len(sweeps)+2 {
		Failf("needs rank %d, but got shape %v", len(sweeps)+2, shape)
	}
	w := windows{pixels: []int32{0}, positions: 1, taps: 1}
	w.images, w.area, w.channels = shape[0], ir.Product(shape[1:rank-1]), shape[rank-1]
	for i, sweep := range sweeps {
		count, before, err := sweep.Over(shape[i+1])
		if err != nil {
			Fail(err)
		}
		m.Reserve(w.positions, count, w.taps, sweep.Width)
		w.addAxis(sweep, shape[i+1], count, before)
	}
	return w
}

func (w *windows) addAxis(s Sweep, size, count, before int64) {
	pixels := make([]int32, 0, w.positions*count*w.taps*s.Width)
	for position := range w.positions {
		outers := w.pixels[position*w.taps:][:w.taps]
		for i := range count {
			for _, outer := range outers {
				at := i*s.Stride - before
				for range s.Width {
					pixel := int64(outer)*size + at
					if outer < 0 || at < 0 || at >= size {
						pixel = -1
					}
					pixels = append(pixels, int32(pixel))
					at += s.Dilation
				}
			}
		}
	}
	w.pixels = pixels
	w.positions *= count
	w.taps *= s.Width
	w.grid = append(w.grid, count)
}

func (w windows) outputShape(channels int64) []int64 {
	return slices.Concat([]int64{w.images}, w.grid, []int64{channels})
}

// each visits the taps that fall inside the images, for count windows from first on. Windows and pixels are numbered
// through all images.
func (w windows) each(first, count int64, visit func(window, tap, pixel int64)) {
	for window := first; window < first+count; window++ {
		image := window / w.positions * w.area
		for tap, pixel := range w.pixelsOf(window) {
			if pixel >= 0 {
				visit(window, int64(tap), image+int64(pixel))
			}
		}
	}
}

func (w windows) count() int64 { return w.images * w.positions }

func (w windows) pixelsOf(window int64) []int32 { return w.pixels[window%w.positions*w.taps:][:w.taps] }

// arePixels reports whether the windows are just the pixels, in their order.
func (w windows) arePixels() bool {
	for i, pixel := range w.pixels {
		if int(pixel) != i {
			return false
		}
	}
	return w.taps == 1 && w.positions == w.area
}
