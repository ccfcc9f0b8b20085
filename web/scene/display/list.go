package display

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The opcodes of a List; the package comment gives their arguments.
const (
	OpStyle = iota
	OpRect
	OpMove
	OpLine
	OpCurve
	OpPaint
	OpText
	OpAlpha
)

// List is what to paint for one frame. Drawing adds to it.
type List struct {
	Codes   []float32
	Strings []string
	// layers collects shapes by style, so that a painter changes its state seldom.
	layers [styleCount][]float32
}

// Reset empties the list and keeps its memory.
func (l *List) Reset() {
	l.Codes, l.Strings = l.Codes[:0], l.Strings[:0]
	for style := range l.layers {
		l.layers[style] = l.layers[style][:0] // a drawing that failed has left its shapes here
	}
}

var argumentCounts = [...]int{OpStyle: 1, OpRect: 5, OpMove: 2, OpLine: 2, OpCurve: 6, OpPaint: 0, OpText: 5, OpAlpha: 1}

// Instructions yields each opcode with its arguments.
func (l *List) Instructions() iter.Seq2[int, []float32] {
	return func(yield func(int, []float32) bool) {
		for rest := l.Codes; len(rest) > 0; {
			end := 1 + argumentCounts[int(rest[0])]
			if !yield(int(rest[0]), rest[1:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

func (l *List) add(style styleID, codes ...float32) {
	l.layers[style] = append(l.layers[style], codes...)
}

// flush paints what was added in the given styles, in that order.
func (l *List) flush(styles ...styleID) {
	for _, style := range styles {
		if len(l.layers[style]) > 0 {
			l.Codes = append(append(append(l.Codes, OpStyle, float32(style)), l.layers[style]...), OpPaint)
			l.layers[style] = l.layers[style][:0]
		}
	}
}

func (l *List) flushRange(first, count styleID) {
	for style := range count {
		l.flush(first + style)
	}
}

// rect leaves out a rectangle that has no area, as a part of a box has when the box is cut off or still growing.
func (l *List) rect(style styleID, r Rect, radius float32) {
	if r.W > 0 && r.H > 0 {
		l.add(style, OpRect, r.X, r.Y, r.W, r.H, max(min(radius, r.W/2, r.H/2), 0))
	}
}

func (l *List) triangle(style styleID, a, b, c Point) {
	l.add(style, OpMove, a.X, a.Y, OpLine, b.X, b.Y, OpLine, c.X, c.Y)
}

// How wide a character is taken to be, as a part of the font's size. The painter squeezes a text that turns out wider.
const sansAdvance, monoAdvance = 0.58, 0.61

// TitleSize and NoteSize are font sizes at zoom 1.
const TitleSize, NoteSize = 13, 9.5

// TitleWidth returns the room that a title needs at zoom 1.
func TitleWidth(text string) float32 {
	return float32(utf8.RuneCountInString(text)) * sansAdvance * TitleSize
}

// NoteWidth returns the room that a subtitle, a chip's text or a label needs at zoom 1.
func NoteWidth(text string) float32 {
	return float32(utf8.RuneCountInString(text)) * monoAdvance * NoteSize
}

// lineSize is the font size of a Line at zoom 1.
const lineSize = 11.5

// LineWidth returns the room that the text of a Line needs at zoom 1.
func LineWidth(text string) float32 { return NoteWidth(text) * lineSize / NoteSize }

// Number writes a count with commas.
func Number(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Shorten cuts text to at most limit characters, of which one is then an ellipsis. Paths, such as the names of devices,
// begin alike, so one loses its start and anything else its end.
func Shorten(text string, limit int) string {
	const longestPath = 200
	label, _, isPath := strings.Cut(text[:min(len(text), longestPath)], "/")
	if isPath && len(text) <= longestPath && len(label) < limit/2 && utf8.RuneCountInString(text) > limit {
		letters := []rune(text)
		tail := limit - 1 - utf8.RuneCountInString(label)
		return label + "…" + string(letters[len(letters)-tail:])
	}
	count, cut := 0, 0
	for i := range text {
		if count++; count > limit {
			return text[:cut] + "…"
		}
		cut = i
	}
	return text
}

func (l *List) text(style styleID, text string, at Point, size, room float32) {
	advance := float32(sansAdvance)
	if style >= noteStyle && style <= writeLabelStyle {
		advance = monoAdvance
	}
	if limit := int(room/(size*advance) + 0.5); text != "" && limit > 0 {
		// Browsers cache glyphs by size, so zooming should meet few sizes.
		l.add(style, OpText, at.X, at.Y, float32(int(size*2+0.5))/2, room, float32(len(l.Strings)))
		l.Strings = append(l.Strings, Shorten(text, limit))
	}
}
