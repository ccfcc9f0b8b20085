package chip

import "image/color"

// Ink is a colour by its meaning.
type Ink uint8

// The inks.
const (
	Paper Ink = iota
	Empty
	Outline
	Weight
	Input
	Product
	Sum
)

var palette = [...][2]uint32{
	Paper: {0xffffff, 0x1b1f26}, Empty: {0xedf0f5, 0x2a313c}, Outline: {0xaab3c0, 0x566172}, Weight: {0xb5cdf2, 0x38568a},
	Input: {0x1fa294, 0x45cfc2}, Product: {0xe8860c, 0xffb443}, Sum: {0x8a4fd6, 0xbb93f5},
}

// Color returns the ink in the light or the dark theme.
func (i Ink) Color(dark bool) color.RGBA {
	rgb := palette[i][0]
	if dark {
		rgb = palette[i][1]
	}
	return color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
}

// Frame is one picture, in CSS pixels. Grids lie under boxes, which are painted in order.
type Frame struct {
	Grids  []Grid
	Boxes  []Box
	Labels []Label

	width, height float32
}

// Box is a filled rectangle. Thin ones serve as lines.
type Box struct {
	X, Y, W, H float32
	Ink        Ink
}

// Grid is a square of Side by Side cells, row by row, each Cell pixels wide.
type Grid struct {
	X, Y, Cell float32
	Side       int
	Cells      []Ink
}

// Label is a line of text whose top middle is at X and Y, or with Left its top left.
type Label struct {
	X, Y float32
	Text string
	Left bool
}

const lineHeight = 16

func (f *Frame) box(x, y, w, h float32, ink Ink) { f.Boxes = append(f.Boxes, Box{x, y, w, h, ink}) }

func (f *Frame) label(x, y float32, text string) {
	f.Labels = append(f.Labels, Label{X: x, Y: y, Text: text})
}

func (f *Frame) outline(x, y, w, h float32, ink Ink) {
	f.box(x-1, y-1, w+2, 1, ink)
	f.box(x-1, y+h, w+2, 1, ink)
	f.box(x-1, y, 1, h, ink)
	f.box(x+w, y, 1, h, ink)
}

type meaning struct {
	ink  Ink
	text string
}

// legend takes the last line of the frame.
func (f *Frame) legend(meanings ...meaning) {
	const letter, swatch, gap = 6, 14, 18
	f.height -= lineHeight + 6
	x := (f.width + gap) / 2
	for _, m := range meanings {
		x -= (swatch + letter*float32(len(m.text)) + gap) / 2
	}
	for _, m := range meanings {
		f.box(x, f.height+7, 10, 10, m.ink)
		f.Labels = append(f.Labels, Label{x + swatch, f.height + 4, m.text, true})
		x += swatch + letter*float32(len(m.text)) + gap
	}
}
