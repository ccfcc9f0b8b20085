package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// ChannelAxis returns the axis of the features in a tensor of this rank, by the data_format among attrs.
func ChannelAxis(attrs ir.Attrs, rank int) int {
	if strings.HasPrefix(attrs.Get("data_format").Str(), "NC") && rank > 2 {
		return 1
	}
	return rank - 1
}

// Sweep is how a window moves along one spatial axis.
type Sweep struct{ Stride, Dilation, Before, Count int64 }

// SweepOf reads from the attributes of a convolution or pooling how a window of some width moves along an axis of some size.
func SweepOf(attrs ir.Attrs, axis int, size, width int64) (Sweep, error) {
	entry := func(name string, i int, fallback int64) int64 { return attrs.Get(name).At(i).IntOr(fallback) }
	s := Sweep{Stride: entry("strides", axis, 0), Dilation: entry("dilations", axis, 1), Count: ir.Dynamic}
	if s.Stride <= 0 || s.Dilation <= 0 {
		return s, fmt.Errorf("needs a positive stride and dilation for dimension %d", axis)
	}
	reach := (width-1)*s.Dilation + 1
	switch padding := attrs.Get("padding").Str(); {
	case size == ir.Dynamic:
	case padding == "SAME":
		s.Count = (size + s.Stride - 1) / s.Stride
		s.Before = max(0, (s.Count-1)*s.Stride+reach-size) / 2
	case width != ir.Dynamic:
		if padding == "EXPLICIT" {
			s.Before = entry("explicit_paddings", 2*axis, 0)
			size += s.Before + entry("explicit_paddings", 2*axis+1, 0)
		}
		if s.Count = (size - reach + s.Stride) / s.Stride; s.Count < 0 {
			return s, fmt.Errorf("has a shape mismatch: a window of %d does not fit a dimension of %d", reach, size)
		}
	}
	return s, nil
}

// windows lists which pixels of an image each position of a window covers. Convolutions and poolings of any number of
// dimensions are loops over it. They work with the channels last.
type windows struct {
	// pixels has taps entries for each position: the index of a pixel, or -1 in the padding.
	pixels          []int32
	positions, taps int64
	// images, area and channels are the sizes of the input, and grid is the spatial shape of the output.
	images, area, channels int64
	grid                   []int64
}

// windowsOf slides a window of some widths over an input whose shape has the channels last.
func (c *Call) windowsOf(shape, widths []int64) windows {
	rank := len(shape)
	if rank != len(widths)+2 {
		fail("needs rank %d, but got shape %v", len(widths)+2, shape)
	}
	w := windows{pixels: []int32{0}, positions: 1, taps: 1, images: shape[0], area: ir.Product(shape[1 : rank-1]), channels: shape[rank-1]}
	for i, width := range widths {
		size := shape[i+1]
		s, err := SweepOf(c.Attrs, i+1+int(truth(ChannelAxis(c.Attrs, rank) == 1)), size, width)
		if err == nil {
			err = Fits([]int64{w.positions, s.Count, w.taps, width}, c.MaxElements)
		}
		if err != nil {
			panic(failure{err})
		}
		var pixels []int32
		for position := range w.positions * s.Count {
			for tap := range w.taps * width {
				outer, at := int64(w.pixels[position/s.Count*w.taps+tap/width]), position%s.Count*s.Stride+tap%width*s.Dilation-s.Before
				if outer < 0 || at < 0 || at >= size {
					pixels = append(pixels, -1)
				} else {
					pixels = append(pixels, int32(outer*size+at))
				}
			}
		}
		w.pixels, w.positions, w.taps, w.grid = pixels, w.positions*s.Count, w.taps*width, append(w.grid, s.Count)
	}
	return w
}

func (w windows) outputShape(channels int64) []int64 {
	return slices.Concat([]int64{w.images}, w.grid, []int64{channels})
}

// each visits the taps that fall inside the images, for count windows from first on. Windows and pixels are numbered
// through all images.
func (w windows) each(first, count int64, visit func(window, tap, pixel int64)) {
	for window := first; window < first+count; window++ {
		for tap, pixel := range w.pixels[window%w.positions*w.taps:][:w.taps] {
			if pixel >= 0 {
				visit(window, int64(tap), window/w.positions*w.area+int64(pixel))
			}
		}
	}
}

func (w windows) count() int64 { return w.images * w.positions }

// channelOrder returns the axes of the op's data format in the order that puts the channels last.
func (c *Call) channelOrder(rank int) []int64 {
	var order []int64
	channel := ChannelAxis(c.Attrs, rank)
	for axis := range rank {
		if axis != channel {
			order = append(order, int64(axis))
		}
	}
	return append(order, int64(channel))
}

// shapeChannelsLast reorders a list that has an entry for each dimension.
func (c *Call) shapeChannelsLast(shape []int64) []int64 {
	return ir.Map(c.channelOrder(len(shape)), func(axis int64) int64 { return shape[axis] })
}

func (c *Call) channelsLast(i int) *Tensor {
	t := c.floats(i)
	if order := c.channelOrder(len(t.Shape)); !slices.IsSorted(order) {
		return c.transpose(t, order...)
	}
	return t
}

// inDataFormat undoes channelsLast.
func (c *Call) inDataFormat(t *Tensor) *Tensor {
	if order := c.channelOrder(len(t.Shape)); !slices.IsSorted(order) {
		return c.transpose(t, inverse(order)...)
	}
	return t
}
