package display

import (
	"math/bits"
	"strings"
)

// markSigns tell the marks apart without colour.
var markSigns = [markCount]string{"+", "−", "~", "↕", "…"}

var blockStyles = [...]styleID{Usual: blockStyle, Listing: listingStyle, LoopFrame: loopStyle}

func (m Mark) first() styleID { return styleID(bits.TrailingZeros8(uint8(m))) }

// Sign returns the character of the first mark.
func (m Mark) Sign() string { return markSigns[m.first()] }

func (f *frame) drawRegions(area Rect) {
	for i, box := range f.boxes(area) {
		if box.Kind != Open && box.Kind != Block || max(box.W, box.H)*f.zoom < 12 {
			continue
		}
		r, style := f.onScreen(i), regionStyle+styleID(f.depth(box)%2)
		if box.Kind == Block {
			style = blockStyles[box.Variant]
		}
		f.list.rect(style, r, f.radius(box))
		f.list.flush(style)
		bar := Rect{r.X, r.Y, r.W, HeaderHeight * f.zoom}
		if box.Mark != 0 {
			f.list.rect(markStyles+box.Mark.first(), bar, f.radius(box))
			f.list.flush(markStyles + box.Mark.first())
		} else if box.Color != 0 {
			f.list.rect(colorStyles+styleID(box.Color-1), bar, f.radius(box))
			f.list.flush(colorStyles + styleID(box.Color-1))
		}
	}
}

func (p *Picture) depth(box *Box) (depth int) {
	for ; box.Parent >= 0; box = &p.Boxes[box.Parent] {
		if p.Boxes[box.Parent].Kind == Open {
			depth++
		}
	}
	return depth
}

func (f *frame) drawBoxes(area Rect) {
	for i, box := range f.boxes(area) {
		switch {
		case box.Kind == Open || box.Kind == Block:
			f.drawHeader(box, f.onScreen(i))
		case box.Kind == Chip && f.zoom >= nameZoom:
			f.drawChip(i)
		case box.Kind == Line && f.zoom >= shapeZoom:
			f.drawLine(box, f.onScreen(i))
		case f.zoom >= shapeZoom:
			f.drawBox(box, f.onScreen(i))
		case box.Mark != 0:
			f.list.rect(badgeStyles+box.Mark.first(), f.view.ToScreen(box.Rect).grown(1), 0)
		default:
			f.drawDust(box, f.view.ToScreen(box.Rect))
		}
	}
	f.list.flush(dustStyle, boxStyle, argumentStyle, chipStyle, holeStyle)
	f.list.flushRange(tintStyles, ColorCount)
	f.list.flushRange(colorStyles, ColorCount)
	f.list.flushRange(markStyles, markCount)
}

// flushCaptions paints the texts and badges of drawBoxes, which no highlight may cover.
func (f *frame) flushCaptions() {
	f.list.flushRange(badgeStyles, markCount)
	f.list.flush(tagStyle, portStyle, arrowStyle, titleStyle, headingStyle, noteStyle, centeredNoteStyle, lineStyle, badgeTextStyle)
}

func (f *frame) drawDust(box *Box, r Rect) {
	style := dustStyle
	if box.Color != 0 {
		style = tintStyles + styleID(box.Color-1)
	}
	f.list.rect(style, Rect{r.X, r.Y, max(r.W, 2), max(r.H, 2)}, 0)
}

func chipStyleOf(box *Box) styleID {
	if box.Variant == Hole {
		return holeStyle
	}
	return chipStyle
}

func (f *frame) drawBox(box *Box, r Rect) {
	z, style, radius := f.zoom, boxStyle, f.radius(box)
	switch box.Kind {
	case Argument:
		style = argumentStyle
	case Chip:
		style = chipStyleOf(box)
	}
	if box.Variant == Part {
		f.drawPile(r, radius)
	}
	f.list.rect(style, r, radius)
	if box.Color != 0 {
		f.list.rect(colorStyles+styleID(box.Color-1), r, radius)
	}
	if box.Mark != 0 && box.Color == 0 { // a coloured box has its badge for that
		f.list.rect(markStyles+box.Mark.first(), r, radius)
	}
	if z < nameZoom {
		return
	}
	if z >= titleZoom {
		f.drawBadges(box, r)
	}
	if box.Kind == Folded {
		f.drawToggle(Point{r.X + 14*z, r.Center().Y}, false)
		r.X, r.W = r.X+16*z, r.W-16*z
	}
	f.drawCaption(box, r)
}

const pileDepth = 6

// drawPile lets further cards show under a box that stands for many.
func (f *frame) drawPile(r Rect, radius float32) {
	for _, depth := range [...]float32{pileDepth * f.zoom, pileDepth / 2 * f.zoom} {
		f.list.rect(boxStyle, Rect{r.X + 1.5*depth, r.Y + depth, r.W - 3*depth, r.H}, radius)
		f.list.flush(boxStyle)
	}
}

// drawPartFromAfar fills the box with letters, since an overview is mostly seen whole.
func (f *frame) drawPartFromAfar(title, subtitle string, r Rect) {
	middle, room := r.Center(), r.W-4
	size := max(min(TitleSize*room/TitleWidth(title), 0.5*r.H, TitleSize), smallestText)
	noteSize := min(NoteSize*room/NoteWidth(subtitle), 0.34*r.H)
	if noteSize >= smallestText {
		size = min(size, 0.42*r.H)
		f.list.text(centeredNoteStyle, subtitle, Point{middle.X, r.Y + 0.74*r.H}, noteSize, room)
		middle.Y = r.Y + 0.32*r.H
	}
	f.list.text(titleStyle, title, middle, size, room)
}

func (f *frame) drawCaption(box *Box, r Rect) {
	z, middle, room := f.zoom, r.Center(), r.W-8*f.zoom
	title, subtitle := f.Texts[box.Title], f.Texts[box.Subtitle]
	switch {
	case z >= detailZoom && box.Detail != 0 && box.Kind != Argument:
		f.drawDetail(box, r)
	case box.Variant == Part && z < noteZoom:
		f.drawPartFromAfar(title, subtitle, r)
	case z >= noteZoom && subtitle != "":
		f.list.text(titleStyle, title, Point{middle.X, middle.Y - 6*z}, f.titleSize(), room)
		f.list.text(centeredNoteStyle, subtitle, Point{middle.X, middle.Y + 9*z}, min(NoteSize*z, largestNote), room)
	case z >= noteZoom || box.Kind == Argument && z >= titleZoom:
		f.list.text(titleStyle, title, middle, f.titleSize(), room)
	case box.Kind != Argument:
		// From afar the name does without its dialect, and so can have larger letters.
		name := title[strings.IndexByte(title, '.')+1:]
		if box.Variant == Constant {
			name = subtitle
		}
		size := min(TitleSize*(r.W-2)/TitleWidth(name), TitleSize*noteZoom, 0.7*r.H)
		f.list.text(titleStyle, name, middle, max(size, smallestText), r.W-2)
	}
}

// The bounds of a font's size in pixels.
const smallestText, largestNote, largestTitle = 6.5, 13, 18

func (f *frame) titleSize() float32 { return min(TitleSize*f.zoom, largestTitle) }

// drawDetail lists attributes under the title. The letters stop growing, so that zooming in shows more of them.
func (f *frame) drawDetail(box *Box, r Rect) {
	size, titleSize := min(5.6*f.zoom, largestNote), min(9.5*f.zoom, largestTitle)
	f.list.text(titleStyle, f.Texts[box.Title], Point{r.Center().X, r.Y + titleSize*0.85}, titleSize, r.W-8)
	at, leading := Point{r.X + 4*f.zoom, r.Y + titleSize*1.5 + size*0.6}, size*1.2
	for rest := f.Texts[box.Detail]; rest != "" && at.Y+size*0.6 < r.Y+r.H; at.Y += leading {
		var line string
		if line, rest, _ = strings.Cut(rest, "\n"); rest != "" && at.Y+leading+size*0.6 >= r.Y+r.H {
			line += " …"
		}
		f.list.text(noteStyle, line, at, size, r.W-8*f.zoom)
	}
}

func (f *frame) drawHeader(box *Box, r Rect) {
	z, title := f.zoom, f.Texts[box.Title]
	if z < titleZoom {
		if box.Kind == Open && box.Parent >= 0 && r.W > 90 && r.H > 40 && r.Y > -20 {
			f.nameRegion(title, r)
		}
		return
	}
	// The title slides along its bar to stay in view.
	at := Point{max(r.X, min(0, r.X+r.W-(TitleWidth(title)+40)*z)) + 10*z, r.Y + HeaderHeight/2*z}
	if box.Kind == Block {
		f.list.text(noteStyle, title, at, min(lineSize*z, largestTitle), r.W-12*z)
		return
	}
	f.drawToggle(Point{r.X + 14*z, at.Y}, true)
	f.drawBadges(box, r)
	at.X += 16 * z
	size := f.titleSize()
	width := headingWidth(title, size)
	if box.Mark == 0 && box.Color == 0 {
		f.list.rect(tagStyle, Rect{at.X - 3, at.Y - 0.7*size, min(width, r.X+r.W-at.X) + 3, 1.4 * size}, 3) // edges pass under it
	}
	f.list.text(headingStyle, title, at, size, r.X+r.W-at.X)
	if at.X += width + size; z >= noteZoom {
		note := f.Texts[box.Subtitle]
		if z >= detailZoom {
			note = strings.TrimSpace(note + "  " + strings.ReplaceAll(f.Texts[box.Detail], "\n", ", "))
		}
		size, room := min(NoteSize*z, largestNote), r.X+r.W-at.X-8*z
		if box.Mark == 0 && box.Color == 0 {
			f.list.rect(tagStyle, Rect{at.X - 2, at.Y - 0.7*size, min(NoteWidth(note)*size/NoteSize+4, room), 1.4 * size}, 3)
		}
		f.list.text(noteStyle, note, at, size, room)
	}
}

// headingWidth allows for the widest letters, since a note follows the heading.
func headingWidth(title string, size float32) float32 {
	wide := 0
	for _, letter := range title {
		if strings.ContainsRune("@mwMW", letter) {
			wide++
		}
	}
	return (TitleWidth(title)/TitleSize + 0.4*float32(wide)) * size
}

// nameRegion labels a region from afar, in letters that stay readable. The labels of nested regions form a column.
func (f *frame) nameRegion(title string, r Rect) {
	const size, height = 11, 16
	tag := Rect{max(r.X, 0) + 2, r.Y + 2, min(headingWidth(title, size)+8, r.W-4), height - 1}
	for _, other := range f.names {
		if other.meets(tag) {
			tag.Y = other.Y + height
		}
	}
	if tag.Y+height < r.Y+r.H {
		f.names = append(f.names, tag)
		f.list.rect(tagStyle, tag, 3)
		f.list.text(headingStyle, title, Point{tag.X + 4, tag.Center().Y}, size, tag.W-4)
	}
}

func (f *frame) drawToggle(at Point, open bool) {
	long, short := 4.5*f.zoom, 3*f.zoom
	if open {
		f.list.triangle(arrowStyle, Point{at.X - long, at.Y - short}, Point{at.X + long, at.Y - short}, Point{at.X, at.Y + short})
	} else {
		f.list.triangle(arrowStyle, Point{at.X - short, at.Y - long}, Point{at.X - short, at.Y + long}, Point{at.X + short, at.Y})
	}
}

func (f *frame) drawBadges(box *Box, r Rect) {
	radius := min(max(7*f.zoom, 5), 11)
	if box.Kind == Chip {
		radius *= 0.7
	}
	at := Point{r.X + r.W - radius/3, r.Y + radius/3}
	for mark := box.Mark; mark != 0; mark &= mark - 1 {
		f.list.rect(badgeStyles+mark.first(), Rect{X: at.X, Y: at.Y}.grown(radius), radius)
		f.list.text(badgeTextStyle, markSigns[mark.first()], at, radius*1.6, 2*radius)
		at.X -= 2*radius + 1
	}
}
